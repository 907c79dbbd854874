/* A Kokkos Tools connector, and an NVTX listener, which print what they are told. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
    char name[64];
} place;

void kokkosp_init_library(int position, uint64_t version, uint32_t devices, void *descriptions) {
    printf("init %d %lu %u %d\n", position, version, devices, !descriptions);
}
void kokkosp_finalize_library(void) { puts("finalize"); }

#define PAIR(name, number)                                                        \
    void kokkosp_begin_##name(const char *label, uint32_t device, uint64_t *id) { \
        printf(#name " %s on %u\n", label, device >> 24);                         \
        *id = number;                                                             \
    }                                                                             \
    void kokkosp_end_##name(uint64_t id) { printf("end %d\n", id == number); }
PAIR(parallel_for, 11)
PAIR(parallel_reduce, 12)
PAIR(parallel_scan, 13)
PAIR(fence, 14)

void kokkosp_push_profile_region(const char *name) { printf("push %.5s\n", name); }
void kokkosp_pop_profile_region(void) { puts("pop"); }

void kokkosp_allocate_data(place where, const char *label, const void *start, uint64_t bytes) {
    printf("allocate %s %.1s %lu\n", where.name, start ? label : "", bytes);
}
void kokkosp_deallocate_data(place where, const char *label, const void *start, uint64_t bytes) {
    printf("free %s %.1s %lu\n", where.name, start ? label : "", bytes);
}

void kokkosp_begin_deep_copy(place to, const char *to_label, const void *target, place from,
                             const char *from_label, const void *source, uint64_t bytes) {
    printf("copy %s '%.1s' from %s '%.1s' %lu\n", to.name, to_label, from.name, from_label,
           target != source ? bytes : 0);
}
void kokkosp_end_deep_copy(void) { puts("copied"); }

#ifdef WITH_NVTX
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

static int push(const char *name) { return printf("[%.5s ", name); }
static int pop(void) { return printf("]"); }

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table) {
    const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
    NvtxFunctionTable table;
    unsigned size;
    callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size);
    *table[NVTX_CBID_CORE_RangePushA] = (NvtxFunctionPointer)push;
    *table[NVTX_CBID_CORE_RangePop] = (NvtxFunctionPointer)pop;
    return 1;
}
#endif
