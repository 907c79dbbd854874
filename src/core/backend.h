/* What a back end provides. The core has checked every argument before it calls one. */
#pragma once

#include "core/fail.h"

#include <teff/detail/launch.h>
#include <teff/memory.h>

enum { TEFF_ALIGNMENT = 64 };

/* A launch, with its bounds listed from the fastest dimension to the slowest. */
typedef struct teff_job {
    const teff_kernel *kernel;
    const void *args;
    int64_t count; /* iterations in all */
    int64_t chunk;
    void *result;       /* nullptr if none is wanted */
    int64_t length;     /* elements in a value */
    size_t value_bytes; /* of all those elements */
    bool result_in_space, column_major;
    int64_t begin[TEFF_BOX_MAX_RANK], extent[TEFF_BOX_MAX_RANK], tile[TEFF_BOX_MAX_RANK];
    teff_league league; /* for teams, with scratch sizes rounded up */
} teff_job;

typedef struct teff_allocation {
    char *start;
    size_t bytes;
    teff_space space; /* that it is made on; in the ledger, that space's root */
    teff_memory memory;
    const char *label;
    bool unpooled;
} teff_allocation;

typedef enum teff_opening {
    TEFF_OPENED,
    TEFF_ABSENT, /* this machine or program has no such space */
    TEFF_BROKEN  /* it has, and it does not work */
} teff_opening;

typedef struct teff_part {
    int index, count;
} teff_part;

struct teff_graph;

typedef struct teff_backend {
    const char *name;
    bool is_host;
    /* Sets the space's state and concurrency, or writes to its `missing` why it cannot. */
    teff_opening (*open)(teff_space space);
    void (*close)(teff_space space);
    /* Runs in the child, where no other thread exists and any lock may be held. */
    void (*forked)(teff_space space);
    /* Sets allocation->start. */
    teff_status (*allocate)(teff_allocation *allocation, bool zero);
    teff_status (*release)(const teff_allocation *allocation);
    teff_status (*copy)(teff_space space, void *to, const void *from, size_t bytes, bool wait);
    teff_status (*launch)(teff_space space, const teff_job *job);
    teff_status (*fence)(teff_space space);
    /* The rest may be nullptr. The first is submitted as a kernel is, and is faster for few bytes.
     */
    teff_status (*set_bytes)(teff_space space, void *to, unsigned char value, size_t bytes);
    /* `how` is a teff_part, and `other` has the same back end. */
    teff_status (*split)(teff_space instance, teff_space parent, const void *how);
    teff_status (*follow)(teff_space waiter, teff_space other);
    teff_status (*build_graph)(struct teff_graph *graph);
    teff_status (*launch_graph)(struct teff_graph *graph);
    void (*free_graph)(struct teff_graph *graph);
} teff_backend;

struct teff_instance {
    const teff_backend *backend;
    void *state; /* nullptr unless open */
    int concurrency;
    int device;      /* a GPU's number */
    unsigned number; /* 0 for a root, and different for each instance */
    teff_team_limits limits;
    teff_space root, next; /* an instance's first ancestor, or the space itself; and their list */
    int instances;         /* of a root, that are open */
    struct teff_queue *queue;   /* of an instance on the host */
    struct teff_tokens *tokens; /* the global pool, once it has been asked for */
    bool tried;
    teff_opening opening;
    char description[256];
    char missing[TEFF_MESSAGE_BYTES / 2];
};

extern const teff_backend teff_serial_backend, teff_threads_backend, teff_cuda_backend,
    teff_check_backend;

/* Reports why a space cannot be used, naming the function or kernel `caller`. */
teff_status teff_space_refuse(const struct teff_instance *space, const char *caller);

static inline teff_status teff_space_check(const struct teff_instance *space, const char *caller) {
    return space && space->state ? TEFF_OK : teff_space_refuse(space, caller);
}

/* The bytes of a team's scratch memory at a level, and a check of both levels against the limits.
 */
size_t teff_scratch_bytes(const teff_league *league, teff_scratch_level level, int team_size);
teff_status teff_check_scratch(const teff_job *job, const teff_team_limits *limits, int team_size);

/* `open` completes a copy of the parent, and reports its own failure. */
teff_space teff_instance_create(teff_space parent,
                                teff_status (*open)(teff_space instance, teff_space parent,
                                                    const void *how),
                                const void *how);

/* Waits for the instances of one root, or of all for nullptr. */
teff_status teff_instances_fence(const struct teff_instance *root);

/* Whether teffcc linked GPU code into the program. */
bool teff_program_has_gpu_code(void);
bool teff_program_has_check_code(void);

/* The default space's index for teff_known_space, whether or not it works. */
int teff_default_index(void);

/* Waits for every space and instance that is open. */
teff_status teff_spaces_wait(void);

/* For teff_init and teff_finalize. */
teff_status teff_spaces_finish(void);
void teff_space_free_tokens(teff_space space);
void teff_instances_close(void);
void teff_instances_forked(void);
void teff_spaces_close(void);
void teff_spaces_forked(void);
