/* Each allocation, thread creation and driver call fails in turn. */
#include "shell.h"

TEST(memory_and_threads_run_out) {
    succeeds("'%s' -D_GNU_SOURCE \"$SOURCE/tests/programs/starved.c\" " PKG_CONFIG_FLAGS
             " -o starved",
             compilers()[0]);
    assert_string_equal(succeeds("TEFF_SPACE=serial timeout 100 ./starved"), "done\n");
    assert_string_equal(succeeds("TEFF_SPACE=threads TEFF_THREADS=4 timeout 100 ./starved"),
                        "done\n");
}

TEST(the_driver_refuses) {
    need_teffcc();
    succeeds("'%s' -shared -fPIC -I\"${PTXAS%%/*}/../include\" "
             "\"$SOURCE/tests/programs/fake_driver.c\" -Wl,-soname,libcuda.so.1 -o libcuda.so.1; "
             "teffcc \"$SOURCE/tests/programs/refused.c\" libcuda.so.1 -o refused",
             compilers()[0]);
    assert_string_equal(succeeds("LD_LIBRARY_PATH=. TEFF_SPACE=cuda timeout 100 ./refused"),
                        "done\n");
}

TEST_MAIN(run_in_a_folder, memory_and_threads_run_out, the_driver_refuses)
