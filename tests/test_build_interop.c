/* teff with C++, NumPy and MPI, as a static library, and as the manual shows it. */
#include "shell.h"
#include <stdio.h>

TEST(cpp_calls_kernels) {
    need_command("c++ --version");
    put_file("kernel.c", "#include <teff/teff.h>\nTEFF_FOR(TEFF_EXTERN(scale), i, (teff_double_1d, "
                         "x), (double, by)) { TEFF_AT(x, i) *= by; }\n");
    for (const char *const *cc = compilers(); *cc; cc++)
        assert_string_equal(
            succeeds("'%s' -c kernel.c $(pkg-config --cflags teff); case '%s' in *clang*) cxx='%s "
                     "-x c++';; *) cxx=c++;; esac; "
                     "$cxx -std=c++17 -Wall -Werror -c \"$SOURCE/tests/programs/caller.cpp\" "
                     "$(pkg-config --cflags teff); "
                     "'%s' caller.o kernel.o " PKG_CONFIG_FLAGS " -lstdc++ -o mixed; ./mixed",
                     *cc, *cc, *cc, *cc),
            "10 4 6\n");
}

TEST(numpy_shares_arrays) {
    need_command("test -e \"$BUILD/examples/libsmooth.so\" && /usr/bin/python3 -c 'import numpy; "
                 "numpy.from_dlpack'");
    assert_string_equal(succeeds("/usr/bin/python3 \"$SOURCE/examples/dlpack/share.py\" "
                                 "\"$BUILD/examples/libsmooth.so\""),
                        "numpy array of (800, 300), smoothed by teff: verified\n");
}

TEST(heat_is_the_same_on_any_number_of_ranks) {
    need_command("test -e \"$BUILD/examples/heat_mpi\"");
    succeeds("\"$BUILD/examples/heat\" 21 | grep checksum >one; for n in 1 2 4; do " MPIEXEC
             " -n $n \"$BUILD/examples/heat_mpi\" 21 | grep checksum | cmp one -; done");
}

TEST(the_static_library_stands_alone) {
    for (const char *const *cc = compilers(); *cc; cc++)
        assert_contains(succeeds("'%s' \"$SOURCE/examples/tour.c\" $(pkg-config --static --cflags "
                                 "--libs teff | sed s/-lteff/-l:libteff.a/) -o alone; if ldd alone "
                                 "| grep libteff; then false; fi; ./alone",
                                 *cc),
                        "total 249750.0");
    assert_string_equal(succeeds("lib=$(pkg-config --variable libdir teff); { nm -g --defined-only "
                                 "\"$lib/libteff.a\"; nm -D --defined-only \"$lib/libteff.so\"; } "
                                 "| awk 'NF == 3 && ($3 !~ /^teff_/ || $3 ~ /^teff_pool/)'"),
                        "");
}

/* Every block of C that has a main function is built, and must run without a warning. */
TEST(the_programs_in_the_manual_run) {
    succeeds("awk '/^```/ { if (text ~ /int main\\(/) printf \"%%s\", text > (\"doc\" ++n \".c\"); "
             "text = \"\"; inside = $0 == \"```c\"; next } inside { text = text $0 \"\\n\" }' "
             "\"$SOURCE/README.md\" \"$SOURCE\"/docs/*.md");
    const char *const *cc = compilers();
    while (cc[1])
        cc++;
    assert_string_equal(
        succeeds(
            "test $(ls doc*.c | wc -l) -gt 4; for file in doc*.c; do run=; cc='%s'; "
            "libraries=teff; "
            "if grep -q teff/mpi.h $file; then pkg-config --exists teff-mpi || continue; export "
            "OMPI_CC=\"$cc\" MPICH_CC=\"$cc\"; cc=mpicc libraries=teff-mpi run=\"" MPIEXEC
            " -n 2\"; fi; "
            "if grep -q teff/random.h $file; then [ -e \"$BUILD/tests/test_random\" ] || continue; "
            "fi; "
            "\"$cc\" -Wall -Wextra -Werror $file $(pkg-config --cflags --libs $libraries) -lm -o "
            "program; $run ./program >/dev/null; done",
            *cc),
        "");
}

TEST(the_reference_is_up_to_date) {
    succeeds("\"$SOURCE/cmake/reference.sh\" made; diff -r made \"$SOURCE/docs/reference\"");
}

TEST_MAIN(run_in_a_folder, cpp_calls_kernels, numpy_shares_arrays,
          heat_is_the_same_on_any_number_of_ranks, the_static_library_stands_alone,
          the_programs_in_the_manual_run, the_reference_is_up_to_date)
