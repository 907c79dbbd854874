/* What teff-info prints. */
#include "core/ranks.h"
#include "core/settings.h"
#include "tools/tool.h"
#include <stdlib.h>
#include <teff/runtime.h>

teff_status teff_print_configuration(FILE *file) {
    if (!teff_is_initialized())
        return teff_space_refuse(nullptr, __func__);
    fputs("teff " TEFF_VERSION "\nspaces\n", file);
    for (int k = 0; teff_known_space(k); k++) {
        const char *const name = teff_known_space(k), *const missing = teff_space_missing(name);
        fprintf(file, "  %-8s %s%s%s\n", name, k == teff_default_index() ? "(default) " : "",
                missing ? "missing: " : "", missing ? missing : teff_get_space(name)->description);
    }
    const teff_ranks ranks = teff_ranks_find();
    if (ranks.world >= 0)
        fprintf(file, "rank %d, which is %d of %d on this machine\n", ranks.world, ranks.local,
                ranks.locals);
    fputs("settings in the environment\n", file);
    for (int k = 0; teff_settings_variable(k); k++) {
        const char *const value = getenv(teff_settings_variable(k));
        fprintf(file, "  %-18s %s", teff_settings_variable(k), value ? "\"" : "not set");
        teff_write_escaped(file, value ? value : "");
        fputs(value ? "\"\n" : "\n", file);
    }
    return TEFF_OK;
}
