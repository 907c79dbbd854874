/* Scatter views: the choice of strategy, and the private copies on the CPU.
 *
 * Updates mark nothing as dirty. A copy is anonymous memory in which zero means "no update", so the
 * pages that a thread never writes stay the kernel's one shared zero page: they take no memory, and
 * the merge passes over them at the speed of the cache. */
#include "core/arithmetic.h"
#include "core/graph.h"
#include "core/owner.h"
#include "core/seat.h"
#include "view/view.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <teff/kernel.h>
#include <teff/scatter.h>

enum {
    MOST_COPY_BYTES = 1 << 30, /* for all the copies of one scatter view */
    HEAP_BYTES = 128 << 10,    /* copies up to this size are cheaper to zero than to map */
    BLOCK = 256,               /* bytes that are checked for updates together */
    STRIP = 16 << 10 /* of the target, which stays in cache while each copy is joined into it */
};

typedef struct teff_scatter_state {
    teff_scatter_head head;
    teff_view target;
    teff_space root;
    unsigned lifetime;
    char *copies;
    size_t stride;
    int copy_count;
    bool is_dense;
    bool used[]; /* for each copy: since the last merge */
} state;

static char *copy_of(const state *s, int k) {
    return s->copies + (size_t)k * s->stride + (uintptr_t)s->head.start % 2;
}

static uint64_t seal_of(const state *s) { return (uintptr_t)s ^ 0xd6e8feb86659fd93U; }

/* Thread 0 updates the target itself. Copy 0 is shared by every thread that has none of its own. */
ptrdiff_t teff_scatter_distance(state *s, uint64_t seal) {
    if (seal != seal_of(s))
        return TEFF_SCATTER_SHARED;
    const int rank = teff_rank_in(s->target.head.space);
    if (rank == 0 && (s->copy_count || s->head.strategy == TEFF_SCATTER_PLAIN))
        return 0;
    if (!s->copy_count)
        return TEFF_SCATTER_SHARED;
    const int k = rank > 0 && rank < s->copy_count ? rank : 0;
    if (!__atomic_load_n(&s->used[k], __ATOMIC_RELAXED))
        __atomic_store_n(&s->used[k], true, __ATOMIC_RELAXED);
    return (ptrdiff_t)((uintptr_t)copy_of(s, k) - (uintptr_t)s->head.start) +
           (k ? 0 : TEFF_SCATTER_SHARED);
}

TEFF_INLINE bool is_zero(const char *bytes, size_t size) {
    uint64_t any = 0;
    for (size_t at = 0; at < size; at += 8)
        any |= teff_bits_of(bytes + at, size < 8 ? size : 8).low;
    return !any;
}

/* With vectors. It computes t - (0 - c), which keeps a -0 that t + 0 would not. */
TEFF_INLINE void add_block(char *restrict target, const char *restrict copy, size_t size,
                           teff_arithmetic *operate, void *work) {
    for (size_t at = 0; at < BLOCK; at += size) {
        memset(work, 0, size);
        operate(work, copy + at, TEFF_OP_SUB);
        operate(target + at, work, TEFF_OP_SUB);
    }
}

/* Joins the updated elements of a copy into the target, and empties them. Nothing else of the
 * target is written unless it is to be added by blocks, so gaps in it are safe. The copy is padded
 * to whole blocks. */
TEFF_INLINE void merge_run(char *target, char *copy, size_t bytes, bool by_blocks, size_t size,
                           teff_arithmetic *operate, teff_operation op, const void *identity,
                           void *work) {
    for (size_t block = 0; block < bytes; block += BLOCK) {
        if (is_zero(copy + block, BLOCK))
            continue;
        const bool whole = by_blocks && block + BLOCK <= bytes;
        if (whole)
            add_block(target + block, copy + block, size, operate, work);
        for (size_t at = block; !whole && at < block + BLOCK; at += size)
            if (!is_zero(copy + at, size)) {
                memcpy(work, copy + at, size);
                if (op != TEFF_OP_ADD)
                    teff_scatter_recode(work, identity, size);
                operate(target + at, work, op);
            }
        memset(copy + block, 0, BLOCK);
    }
}

#define DEFINE_TYPED(c, tag, T, ...)                                                            \
    TEFF_CALLER void merge_##tag(char *target, char *copy, size_t bytes, bool is_dense,         \
                                 teff_operation op) {                                           \
        T identity = teff_identity_##tag(op), work;                                             \
        if (op == TEFF_OP_ADD)                                                                  \
            merge_run(target, copy, bytes, is_dense && teff_type_##tag != teff_type_of_bool,    \
                      sizeof(T), teff_operate_##tag, TEFF_OP_ADD, &identity, &work);            \
        else if (op <= TEFF_OP_MAX)                                                             \
            merge_run(target, copy, bytes, false, sizeof(T), teff_operate_##tag, op, &identity, \
                      &work);                                                                   \
    }                                                                                           \
    TEFF_CALLEE void step_copy_##tag(void *value, const void *operand, teff_operation op) {     \
        teff_scatter_step(                                                                      \
            &(teff_atomic_job){.size = sizeof(T), .op = op, .arithmetic = teff_operate_##tag},  \
            value, operand, &(T){teff_identity_##tag(op)});                                     \
    }                                                                                           \
    TEFF_CALLER void apply_##tag(void *element, const void *operand, teff_operation op,         \
                                 bool in_copy) {                                                \
        static const teff_atomic_job add = {                                                    \
            sizeof(T),          alignof(T), TEFF_OP_ADD, teff_type_##tag,                       \
            teff_operate_##tag, nullptr,    false,       false};                                \
        const teff_atomic_job other = {sizeof(T),                                               \
                                       alignof(T),                                              \
                                       op,                                                      \
                                       teff_type_other,                                         \
                                       in_copy ? step_copy_##tag : teff_operate_##tag,          \
                                       nullptr,                                                 \
                                       false,                                                   \
                                       false};                                                  \
        T old, work;                                                                            \
        if (op == TEFF_OP_ADD)                                                                  \
            teff_atomic_apply(&add, element, operand, &old, &work);                             \
        else if (op <= TEFF_OP_MAX)                                                             \
            teff_atomic_apply(&other, element, operand, &old, &work);                           \
    }                                                                                           \
    static uint64_t identity_##tag(teff_operation op) {                                         \
        return teff_bits_of(&(T){teff_identity_##tag(op)}, sizeof(T)).low;                      \
    }
TEFF_ARITHMETIC_TYPES(DEFINE_TYPED, ~)

#define LIST_TYPED(c, tag, ...) {merge_##tag, apply_##tag, identity_##tag},
static const struct {
    void (*merge)(char *target, char *copy, size_t bytes, bool is_dense, teff_operation op);
    void (*apply)(void *element, const void *operand, teff_operation op, bool in_copy);
    uint64_t (*identity)(teff_operation op);
} typed[] = {TEFF_ARITHMETIC_TYPES(LIST_TYPED, ~)};

void teff_scatter_atomically(char *shared, const void *operand, teff_scatter_kind kind) {
    typed[kind.type].apply(shared - TEFF_SCATTER_SHARED, operand, kind.op, kind.in_copy);
}

void teff_scatter_word_atomically(char *shared, uint64_t operand, teff_scatter_kind kind) {
    const teff_word8 word = operand;
    typed[kind.type].apply(shared - TEFF_SCATTER_SHARED, &word, kind.op, kind.in_copy);
}

static int64_t bytes_of(const state *s) { return s->head.count * s->head.size; }

TEFF_FOR(TEFF_HOST_ONLY(merge_strips), strip, (const state *, s)) {
    const int64_t offset = strip * STRIP;
    for (int rank = 0; rank < s->copy_count; rank++)
        if (s->used[rank])
            typed[s->head.type].merge(s->head.start + offset, copy_of(s, rank) + offset,
                                      (size_t)min64(STRIP, bytes_of(s) - offset), s->is_dense,
                                      s->head.op);
}

TEFF_FOR(TEFF_HOST_ONLY(forget_uses), once, (state *, s)) {
    memset(s->used, 0, (size_t)s->copy_count);
}

/* As launches, so that it also works on an instance and in a graph. */
teff_status teff_scatter_merge(state *s) {
    if (!s)
        return teff_fail(TEFF_ERROR_ARGUMENT, "teff_scatter_contribute: the scatter view is null: "
                                              "it was never made, or has been released");
    teff_space space = s->target.head.space;
    TEFF_TRY(teff_space_check(space, "teff_scatter_contribute"));
    if (!s->copy_count)
        return TEFF_OK;
    TEFF_TRY(merge_strips(teff_range(space, 0, divide_up(bytes_of(s), STRIP)), s));
    return forget_uses(teff_range(space, 0, 1), s);
}

static char *new_copies(size_t bytes) {
    if (bytes <= HEAP_BYTES) {
        char *const copies = aligned_alloc(BLOCK, bytes);
        return copies ? memset(copies, 0, bytes) : nullptr;
    }
    char *const copies =
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (copies == MAP_FAILED)
        return nullptr;
    madvise(copies, bytes,
            MADV_NOHUGEPAGE); /* the huge zero page is too large for a core's own cache */
    return copies;
}

static void free_copies(char *copies, size_t bytes) {
    if (bytes <= HEAP_BYTES)
        free(copies);
    else if (copies)
        munmap(copies, bytes);
}

static void destroy(void *pointer, void *unused) {
    (void)unused;
    state *const s = pointer;
    const bool is_alive = s->lifetime == teff_lifetime();
    if (is_alive && teff_recording) {
        teff_scatter_merge(s);
        teff_graph_keep(destroy, s, nullptr);
        return;
    }
    if (is_alive && s->root->backend->is_host) /* kernels on an instance may still read the state */
        teff_instances_fence(s->root);
    if (is_alive && s->copy_count)
        merge_strips(teff_range(s->root, 0, divide_up(bytes_of(s), STRIP)), s);
    free_copies(s->copies, (size_t)s->copy_count * s->stride);
    teff_owner_release(s->target.head.owner);
    free(s);
}

static teff_scatter_strategy choose(const struct teff_instance *space, int affordable,
                                    size_t bytes) {
    if (space->concurrency == 1)
        return TEFF_SCATTER_PLAIN;
    if (space->backend->is_host)
        return affordable == space->concurrency ? TEFF_SCATTER_DUPLICATED : TEFF_SCATTER_ATOMIC;
    return bytes <= TEFF_SCATTER_BLOCK_BYTES ? TEFF_SCATTER_DUPLICATED : TEFF_SCATTER_DEFAULT;
}

static teff_status check_request(const teff_view *target, teff_scatter_strategy strategy) {
    TEFF_TRY(teff_view_check(target, "teff_scatter_new"));
    const struct teff_instance *const space = target->head.space;
    if ((unsigned)strategy > TEFF_SCATTER_PLAIN)
        return teff_fail(TEFF_ERROR_ARGUMENT, "teff_scatter_new: %d is no teff_scatter_strategy",
                         (int)strategy);
    if (strategy == TEFF_SCATTER_PLAIN && space->concurrency > 1)
        return teff_fail(TEFF_ERROR_ARGUMENT,
                         "teff_scatter_new: TEFF_SCATTER_PLAIN is for one thread, but '%s' is on "
                         "'%s', which has %d",
                         teff_view_name(target), space->backend->name, space->concurrency);
    return TEFF_OK;
}

static state *make_state(teff_scatter_head head, const teff_view *target, int copy_count,
                         size_t stride) {
    const size_t bytes = (size_t)copy_count * stride;
    char *const copies = bytes ? new_copies(bytes) : nullptr;
    state *const s = bytes && !copies ? nullptr : calloc(1, sizeof *s + (size_t)copy_count);
    if (!s) {
        free_copies(copies, bytes);
        teff_fail(TEFF_ERROR_MEMORY,
                  "teff_scatter_new: the host does not have %zu bytes for copies of '%s'", bytes,
                  teff_view_name(target));
        return nullptr;
    }
    *s = (state){head,
                 teff_view_retained(*target),
                 target->head.space->root,
                 teff_lifetime(),
                 copies,
                 stride,
                 copy_count,
                 teff_views_match(target, target)};
    return s;
}

teff_scatter_head teff_scatter_create(teff_view target, teff_type type, teff_operation op,
                                      teff_scatter_strategy strategy) {
    if (check_request(&target, strategy))
        return (teff_scatter_head){};
    const struct teff_instance *const space = target.head.space;
    const teff_footprint span = teff_view_elements(target) ? teff_view_footprint(&target)
                                                           : (teff_footprint){target.data, 0};
    const size_t stride = round_up(span.bytes, BLOCK) + BLOCK;
    /* If not every thread can have a copy, the rest share one atomically. */
    const int affordable = space->backend->is_host
                               ? (int)min64(space->concurrency, (int64_t)(MOST_COPY_BYTES / stride))
                               : 0;
    strategy = strategy ? strategy : choose(space, affordable, span.bytes);
    teff_scatter_head head = {.start = span.start,
                              .count = (int64_t)(span.bytes / target.element_size),
                              .identity = typed[type].identity(op),
                              .type = (uint8_t)type,
                              .op = (uint8_t)op,
                              .size = (uint8_t)target.element_size,
                              .strategy = (uint8_t)strategy};
    head.state =
        make_state(head, &target, strategy == TEFF_SCATTER_DUPLICATED ? affordable : 0, stride);
    head.seal = seal_of(head.state);
    head.owner = teff_shared_make(head.state, destroy, nullptr).owner;
    if (head.state && !head.owner)
        destroy(head.state, nullptr);
    return head.owner ? head : (teff_scatter_head){};
}

void teff_scatter_drop(teff_scatter_head *head, size_t bytes) {
    teff_owner_release(head->owner);
    memset(head, 0, bytes);
}
