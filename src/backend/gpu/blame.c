/* Naming the cause when a GPU launch goes wrong, or would. */
#include "backend/gpu/gpu.h"
#include "core/ledger.h"
#include "core/misuse.h"

#include <stdio.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

void teff_gpu_suspect(teff_gpu *gpu, const char *name) {
    for (int k = 0; k < gpu->suspect_count; k++)
        if (gpu->suspects[k] == name)
            return;
    if (gpu->suspect_count < TEFF_GPU_SUSPECTS)
        gpu->suspects[gpu->suspect_count++] = name;
    else
        gpu->more_suspects = true;
}

void teff_gpu_acquit(teff_gpu *gpu) {
    gpu->suspect_count = 0;
    gpu->more_suspects = false;
}

void teff_gpu_record_fault(teff_gpu *gpu, const char *where, const char *cause) {
    char *const text = gpu->fault;
    const size_t capacity = sizeof gpu->fault;
    snprintf(text, capacity, "%s: GPU fault in %s", gpu->space->backend->name,
             gpu->suspect_count == 0   ? "a copy, or work outside teff"
             : gpu->suspect_count == 1 ? "the kernel"
                                       : "one of the kernels");
    for (int k = 0; k < gpu->suspect_count; k++)
        snprintf(text + strlen(text), capacity - strlen(text), "%s '%s'", k ? "," : "",
                 gpu->suspects[k]);
    if (gpu->more_suspects)
        snprintf(text + strlen(text), capacity - strlen(text), " or a later one");
    snprintf(text + strlen(text), capacity - strlen(text), "%s: ", where);
    teff_gpu_report *const report = (teff_gpu_report *)teff_gpu_root(gpu)->report.start;
    if (report && report->misuse.kind) {
        report->misuse.file = report->file;
        teff_describe_misuse(&report->misuse, text + strlen(text), capacity - strlen(text));
    } else {
        snprintf(text + strlen(text), capacity - strlen(text), "%s", cause);
    }
}

teff_status teff_gpu_wait(teff_gpu *gpu) {
    TEFF_TRY(gpu->driver->wait(gpu));
    teff_gpu_acquit(gpu);
    return TEFF_OK;
}

bool teff_is_host_readable(const void *address) {
    char byte;
    struct iovec local = {&byte, 1}, remote = {nullptr, 1};
    memcpy((void *)&remote.iov_base, (const void *)&address, sizeof address);
    return process_vm_readv(getpid(), &local, 1, &remote, 1, 0) == 1;
}

/* A pointer that is the same as at the last launch costs one comparison. */
teff_status teff_gpu_check_pointers(teff_gpu *gpu, const teff_job *job) {
    const teff_entry *const entry = job->kernel->entry;
    for (teff_entry_pointer *p = entry->pointers; p < entry->pointers + entry->pointer_count; p++) {
        const void *pointer;
        memcpy((void *)&pointer, (const char *)job->args + p->offset, sizeof pointer);
        if (pointer == __atomic_load_n(&p->accepted, __ATOMIC_RELAXED))
            continue;
        if (pointer && gpu->driver->is_unreachable(gpu, pointer)) {
            const teff_argument *argument = job->kernel->arguments;
            while (argument[1].name && argument[1].offset <= p->offset)
                argument++;
            teff_ledger_entry known;
            const bool labelled = teff_ledger_find(pointer, &known);
            return teff_fail(
                TEFF_ERROR_ARGUMENT,
                "%s: the argument '%s' points to host memory (%p%s%s), which the space '%s' cannot "
                "reach; allocate it on that space and copy the data there",
                job->kernel->name, argument->name, pointer, labelled ? ", labelled " : "",
                labelled ? known.label : "", gpu->space->backend->name);
        }
        __atomic_store_n(&p->accepted, pointer, __ATOMIC_RELAXED);
    }
    return TEFF_OK;
}
