/* Makes each call to fake_driver.c fail in turn. Every report must name the cause, and nothing may
 * stay open. A wait during clean-up may fail unreported. */
#include "scenario.h"
#include <stdio.h>
#include <string.h>

extern long fake_countdown, fake_open;

static void note(teff_status status, const char *message, void *context) {
    (void)context;
    failures++;
    if (!strstr(message, "injected (FAKE)"))
        printf("unclear, with status %d: %s\n", status, message);
}

int main(void) {
    teff_set_error_handler(note, NULL);
    for (long turn = 0, reported = 0;; turn++) {
        failures = 0;
        fake_countdown = turn;
        teff_init(NULL, NULL);
        scenario(false);
        teff_finalize();
        if (fake_open)
            printf("turn %ld: %ld things are open\n", turn, fake_open);
        fake_open = 0;
        reported += failures > 0;
        if (fake_countdown >= 0)
            return printf(reported > 80 && turn - reported < 10 ? "done\n"
                                                                : "%ld reports in %ld turns\n",
                          reported, turn) < 0;
    }
}
