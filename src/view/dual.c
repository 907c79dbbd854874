/* A typed dual view is two views, and then the side that has changed or 0. */
#include "view/view.h"

#include <teff/dual_view.h>

static void *side_of(teff_dual dual, teff_side side) {
    return (char *)dual.typed + (side == TEFF_HOST_SIDE ? 0 : teff_view_bytes_(dual.rank));
}

static teff_view view_of(teff_dual dual, teff_side side) {
    return teff_view_erase_(side_of(dual, side), dual.rank, dual.element_size);
}

static int *modified_of(teff_dual dual) {
    return (void *)((char *)dual.typed + 2 * teff_view_bytes_(dual.rank));
}

static teff_side opposite(teff_side side) {
    return side == TEFF_HOST_SIDE ? TEFF_DEVICE_SIDE : TEFF_HOST_SIDE;
}

static teff_status check_side(teff_side side, const char *caller) {
    if (side == TEFF_HOST_SIDE || side == TEFF_DEVICE_SIDE)
        return TEFF_OK;
    return teff_fail(TEFF_ERROR_ARGUMENT,
                     "%s: the side, %d, is neither TEFF_HOST_SIDE nor TEFF_DEVICE_SIDE", caller,
                     (int)side);
}

void *teff_dual_pair(teff_dual dual, teff_view device) {
    if (!device.head.space)
        return dual.typed;
    teff_space on_host =
        device.head.space->backend->is_host ? device.head.space : teff_host_space();
    const teff_view host =
        on_host ? teff_view_reflect(on_host, device, false) : (teff_view){.data = nullptr};
    if (host.head.space) {
        teff_view_restore_(side_of(dual, TEFF_HOST_SIDE), dual.rank, host);
        teff_view_restore_(side_of(dual, TEFF_DEVICE_SIDE), dual.rank, device);
    } else {
        teff_owner_release(device.head.owner);
    }
    return dual.typed;
}

teff_status teff_dual_mark(teff_dual dual, teff_side side) {
    TEFF_TRY(check_side(side, "teff_dual_modify"));
    if (teff_dual_is_stale(*modified_of(dual), side)) {
        const teff_view view = view_of(dual, side);
        return teff_fail(TEFF_ERROR_STATE,
                         "teff_dual_modify: the %s side of '%s' lacks changes that the other has; "
                         "call teff_dual_sync first",
                         side == TEFF_HOST_SIDE ? "host" : "device", teff_view_name(&view));
    }
    *modified_of(dual) = (int)side;
    return TEFF_OK;
}

teff_status teff_dual_update(teff_dual dual, teff_side side) {
    TEFF_TRY(check_side(side, "teff_dual_sync"));
    if (!teff_dual_is_stale(*modified_of(dual), side))
        return TEFF_OK;
    TEFF_TRY(teff_view_transfer(view_of(dual, side), view_of(dual, opposite(side))));
    *modified_of(dual) = 0;
    return TEFF_OK;
}

void teff_dual_drop(teff_dual dual) {
    teff_view_release_(side_of(dual, TEFF_HOST_SIDE), dual.rank);
    teff_view_release_(side_of(dual, TEFF_DEVICE_SIDE), dual.rank);
    *modified_of(dual) = 0;
}
