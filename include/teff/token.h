/* Unique tokens: integers that no two iterations hold at the same time, for indexing work space. */
#pragma once

#include <teff/detail/token_table.h>

/* teff_tokens is a pool of the tokens 0 to .size - 1, to pass by value to kernels on its space. */

/* The space's own pool, with a token for each thread that can run. It lasts until teff_finalize. */
TEFF_API teff_tokens teff_tokens_global(teff_space space);

/* A pool of its own, of the default size if `size` is 0. */
TEFF_API teff_tokens teff_tokens_new(teff_space space, int size);

/* Frees a pool from teff_tokens_new after the work submitted so far. TEFF_SCOPED does so too. */
TEFF_API void teff_tokens_free(teff_tokens *tokens);

/* Waits until a token is free. The holder sees all that the token's last holder wrote. It is a
 * fatal error if every token is held by iterations that are waiting for another. */
#define teff_token_acquire(tokens) teff_token_take(tokens, __FILE__, __LINE__)

/* Must be called by the iteration that acquired the token. */
#define teff_token_release(tokens, token) teff_token_give(tokens, token, __FILE__, __LINE__)
