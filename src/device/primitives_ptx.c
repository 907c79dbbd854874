/* The primitives on NVIDIA hardware. The one file that is compiled for the nvptx64 target. */
#include "device/primitives.h"

extern __attribute__((address_space(3))) alignas(16) char teff_gpu_dynamic_shared[];

__attribute__((address_space(4))) void *teff_gpu_globals_of_module[2];

const struct teff_gpu_globals *teff_gpu_globals_address(void) {
    return (const void *)teff_gpu_globals_of_module;
}

int teff_gpu_thread(void) { return __nvvm_read_ptx_sreg_tid_x(); }
int teff_gpu_threads(void) { return __nvvm_read_ptx_sreg_ntid_x(); }
int teff_gpu_block(void) { return __nvvm_read_ptx_sreg_ctaid_x(); }
int teff_gpu_blocks(void) { return __nvvm_read_ptx_sreg_nctaid_x(); }
char *teff_gpu_shared(void) { return (char *)teff_gpu_dynamic_shared; }
bool teff_gpu_is_private(const void *address) { return __nvvm_isspacep_local(address); }

/* Not bar.sync, which is undefined unless a warp's lanes arrive together. */
void teff_gpu_barrier(void) { __nvvm_barrier_sync(0); }
void teff_gpu_sync_lanes(uint32_t lanes) { __nvvm_bar_warp_sync(lanes); }

uint32_t teff_gpu_shuffle(uint32_t lanes, uint32_t word, int from) {
    return (uint32_t)__nvvm_shfl_sync_idx_i32(lanes, (int)word, from, 31);
}
uint32_t teff_gpu_ballot(uint32_t lanes, bool vote) { return __nvvm_vote_ballot_sync(lanes, vote); }

static uint32_t match_bit(uint32_t word, uint32_t bit) {
    uint32_t lanes;
    __asm__ volatile("{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0; "
                     "vote.sync.ballot.b32 %0, set, -1; @!set not.b32 %0, %0; }"
                     : "=&r"(lanes)
                     : "r"(word), "r"(bit));
    return lanes;
}

/* The match instruction takes a step for each distinct value, and this takes eight. */
uint32_t teff_gpu_match_byte(uint32_t word) {
    uint32_t lanes = TEFF_ALL_LANES;
#pragma unroll
    for (uint32_t bit = 1; bit < 256; bit *= 4) /* an `and` of three */
        __asm__("lop3.b32 %0, %0, %1, %2, 0x80;"
                : "+r"(lanes)
                : "r"(match_bit(word, bit)), "r"(match_bit(word, 2 * bit)));
    return lanes;
}

void teff_gpu_fence(void) { __asm__ volatile("fence.acq_rel.gpu;" ::: "memory"); }
void teff_gpu_fence_system(void) { __asm__ volatile("fence.acq_rel.sys;" ::: "memory"); }

uint64_t teff_gpu_load(const uint64_t *from) {
    uint64_t word;
    __asm__ volatile("ld.relaxed.gpu.u64 %0, [%1];" : "=l"(word) : "l"(from) : "memory");
    return word;
}
uint32_t teff_gpu_acquire32(const uint32_t *from) {
    uint32_t word;
    __asm__ volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(word) : "l"(from) : "memory");
    return word;
}

uint64_t teff_gpu_acquire64(const uint64_t *from) {
    uint64_t word;
    __asm__ volatile("ld.acquire.gpu.u64 %0, [%1];" : "=l"(word) : "l"(from) : "memory");
    return word;
}

void teff_gpu_store(uint64_t *to, uint64_t word) {
    __asm__ volatile("st.relaxed.gpu.u64 [%0], %1;" ::"l"(to), "l"(word) : "memory");
}
void teff_gpu_store_system(uint64_t *to, uint64_t word) {
    __asm__ volatile("st.relaxed.sys.u64 [%0], %1;" ::"l"(to), "l"(word) : "memory");
}

void teff_gpu_release_system(uint64_t *to, uint64_t word) {
    __asm__ volatile("st.release.sys.u64 [%0], %1;" ::"l"(to), "l"(word) : "memory");
}

/* Sleepers wake on multiples of their period, so after one long sleep they would all retry at the
 * same instant and only one would win. A long wait is therefore a random number of short ones. */
void teff_gpu_yield(uint32_t nanoseconds) {
    enum { NAP_NS = 128 };
    uint32_t naps = nanoseconds != 0;
    if (nanoseconds > NAP_NS)
        naps +=
            ((uint32_t)__nvvm_read_ptx_sreg_clock() * 0x9e3779b9U >> 24) * (nanoseconds / NAP_NS) >>
            8;
#pragma nounroll
    for (; naps; naps--)
        __asm__ volatile("nanosleep.u32 %0;" ::"r"(nanoseconds < NAP_NS ? nanoseconds : NAP_NS));
}

void teff_gpu_fence_sequential(void) { __asm__ volatile("fence.sc.gpu;" ::: "memory"); }
void teff_gpu_compiler_barrier(void) { __asm__ volatile("" ::: "memory"); }

/* The driver supplies these two. */
int driver_print(const char *format, const void *values) __asm__("vprintf");
void driver_abort(const char *message, const char *file, unsigned line, const char *function,
                  unsigned long char_size) __asm__("__assertfail");

void teff_gpu_print(const char *format, const void *values) { driver_print(format, values); }

void teff_gpu_abort(const char *message, const char *file, unsigned line, const char *function) {
    driver_abort(message, file, line, function, 1);
    __builtin_trap();
}

uint32_t teff_gpu_active(void) { return __nvvm_activemask(); }
uint32_t teff_gpu_match(uint32_t lanes, uint64_t key) {
    return __nvvm_match_any_sync_i64(lanes, (int64_t)key);
}

uint64_t teff_gpu_identity(void) {
    uint64_t launch;
    __asm__("mov.u64 %0, %%gridid;" : "=l"(launch));
    return launch << 42 | 1UL << 41 | (uint64_t)(uint32_t)teff_gpu_block() << 10 |
           (uint32_t)teff_gpu_thread();
}

uint32_t teff_gpu_place(void) {
    const int warp = __nvvm_read_ptx_sreg_smid() * __nvvm_read_ptx_sreg_nwarpid() +
                     __nvvm_read_ptx_sreg_warpid();
    return (uint32_t)(warp * 32 + __nvvm_read_ptx_sreg_laneid());
}

bool teff_gpu_claim(uint32_t *word, uint32_t holder) {
    uint32_t seen;
    __asm__ volatile("atom.acquire.gpu.cas.b32 %0, [%1], 0, %2;"
                     : "=r"(seen)
                     : "l"(word), "r"(holder)
                     : "memory");
    return !seen;
}

void teff_gpu_unclaim(uint32_t *word) {
    __asm__ volatile("st.release.gpu.u32 [%0], 0;" ::"l"(word) : "memory");
}

void teff_gpu_load16(const void *from, uint64_t *low, uint64_t *high) {
    __asm__ volatile(
        "{ .reg .b128 found; ld.relaxed.gpu.b128 found, [%2]; mov.b128 {%0, %1}, found; }"
        : "=l"(*low), "=l"(*high)
        : "l"(from)
        : "memory");
}

void teff_gpu_swap16_if(void *object, uint64_t *low, uint64_t *high, uint64_t new_low,
                        uint64_t new_high) {
    __asm__ volatile(
        "{ .reg .b128 expected, desired, found; mov.b128 expected, {%0, %1}; mov.b128 desired, "
        "{%3, %4};"
        "  atom.relaxed.gpu.cas.b128 found, [%2], expected, desired; mov.b128 {%0, %1}, found; }"
        : "+l"(*low), "+l"(*high)
        : "l"(object), "l"(new_low), "l"(new_high)
        : "memory");
}
