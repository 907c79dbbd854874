/* teffcc in the place of cc. */
#include "shell.h"

#include <stdio.h>

static void start_with_orbits(void) {
    need_teffcc();
    succeeds("rm -rf ./*; cp \"$SOURCE\"/examples/orbits/*.[ch] "
             "\"$SOURCE/examples/orbits/Makefile\" .; mkdir 'temporary files'");
    setenv("TMPDIR", "temporary files", 1);
}

static void assert_works(const char *program) {
    assert_contains(succeeds("TEFF_SPACE=threads %s", program), "2000 of 2000 orbits closed");
    succeeds("grep -q '.entry teff_go_round' %s; ! grep -q teff.units %s; test -z \"$(ls -A "
             "'temporary files')\"",
             program, program);
}

TEST(make_builds_in_parallel_and_tracks_headers) {
    start_with_orbits();
    assert_string_equal(succeeds("make -s -j4 CC=teffcc"), "");
    assert_works("./orbits");
    assert_string_equal(
        succeeds("make -q CC=teffcc; ls | xargs; cat gravity.d"),
        "Makefile gravity.c gravity.d gravity.h gravity.o libgravity.a main.c main.d main.o orbits "
        "step.c step.d step.h step.o temporary files\ngravity.o: gravity.c "
        "gravity.h\ngravity.h:\n");
    assert_contains(succeeds("touch -d '1 minute' step.h; make -n CC=teffcc"), "step.c");
}

TEST(cmake_takes_it_as_its_compiler) {
    start_with_orbits();
    put_file(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 4.4)\nproject(app C)\nadd_library(gravity STATIC "
        "gravity.c)\nadd_executable(app main.c step.c)\ntarget_link_libraries(app gravity m)\n");
    succeeds("export TMPDIR=\"$PWD/$TMPDIR\"; CC=teffcc cmake -S . -B out; cmake --build out");
    assert_works("out/app");
}

TEST(mpicc_takes_it_as_its_compiler) {
    start_with_orbits();
    if (!*succeeds("command -v mpicc || true"))
        skip();
    put_file(
        "rank.c",
        "#include <mpi.h>\nint started(void) { int flag; MPI_Initialized(&flag); return flag; }\n");
    succeeds("OMPI_CC=teffcc MPICH_CC=teffcc mpicc -O2 main.c step.c gravity.c rank.c -lm -o app");
    assert_works("./app");
}

TEST(code_generation_options_do_no_harm) {
    const char *options[] = {
        "-O0 -g",
        "-O3 -march=native -ffast-math",
        "-Os -flto -s -ffunction-sections -Wl,--gc-sections",
        "-O1 -g3 -fsanitize=address,undefined",
        "-O2 -D_FORTIFY_SOURCE=2 -fstack-protector-all -fPIC -fvisibility=hidden -std=c17 -Werror",
        "-O2 -fno-pie -no-pie -fno-math-errno -fno-strict-aliasing -fopenmp-simd"};
    start_with_orbits();
    for (int k = 0; k < LENGTH(options); k++) {
        assert_string_equal(succeeds("teffcc %s --teff-keep-ptx main.c step.c gravity.c -lm -o "
                                     "app; \"$PTXAS\" -arch=sm_75 app.sm_75.ptx -o /dev/null",
                                     options[k]),
                            "");
        assert_works("./app");
    }
}

TEST(every_way_of_naming_inputs) {
    start_with_orbits();
    put_file("inner", "\xef\xbb\xbf-lm\r\n\r\n-o \"the app\"\r\n");
    put_file("outer", "-O1 'sub dir/main.c'  step\\ two.o\ngravity.o @inner");
    succeeds("mkdir 'sub dir'; mv main.c 'sub dir'; teffcc -x c -c - -o 'step two.o' <step.c; "
             "teffcc -c gravity.c step.c; teffcc -I. @outer");
    assert_works("'./the app'");
    succeeds("teffcc -S gravity.c; teffcc -r step.o gravity.s -o both.o; teffcc -I . -MD 'sub "
             "dir/main.c' both.o -lm; grep -q '^a.out:' a.d");
    assert_works("./a.out");
    assert_contains(succeeds("teffcc -E step.c | grep -c go_round_teff_body; teffcc -MM gravity.c"),
                    "gravity.o: gravity.c gravity.h");
    succeeds("teffcc -I. 'sub dir/main.c' both.o -lm -o /dev/null; test -c /dev/null");
}

TEST(objects_from_other_compilers_link_in) {
    start_with_orbits();
    put_file("other.c", "int other(void) { return 1; }\n");
    succeeds("'%s' -c other.c; teffcc main.c other.o step.c gravity.c -lm -o app", compilers()[0]);
    assert_works("./app");
    assert_contains(
        succeeds(
            "teffcc -c main.c step.c gravity.c; '%s' main.o step.o gravity.o -lm " PKG_CONFIG_FLAGS
            " -o plain; ./plain",
            compilers()[0]),
        "threads: 2000 of 2000");
    assert_contains(fails("TEFF_SPACE=cuda ./plain"), "the program was not built with teffcc");
    put_file("hello.c", "int main(void) { return 0; }\n");
    succeeds("teffcc hello.c -o hello; ./hello; ! ldd hello | grep libteff");
}

TEST(every_build_gives_the_same_bytes) {
    need_teffcc();
    put_file("names.c", "#include <teff/teff.h>\n"
                        "static const char *const names[] = {\"a\", \"b\", \"c\", \"d\", \"e\", "
                        "\"f\", \"g\", \"h\"};\n"
                        "TEFF_FOR(k, i, (char *, x)) { x[i] = *names[i % 8]; }\n"
                        "int f(teff_range r, char *x) { return k(r, x); }\n");
    succeeds("for n in 1 2 3 4; do teffcc -O2 -shared -fPIC names.c -o lib.so; mv lib.so $n.so; "
             "cmp 1.so $n.so; done");
}

TEST(random_kernels_assemble_and_agree_with_serial) {
    need_teffcc();
    need_command("python3 -c ''");
    assert_contains(
        succeeds(
            "\"$SOURCE/tests/random_kernels.py\" 2 12 >random.c; teffcc -O1 -w -ffp-contract=off "
            "-I\"$SOURCE/tests/programs\" --teff-keep-ptx random.c -lm -o random; "
            "\"$PTXAS\" -O0 -arch=sm_90 random.sm_75.ptx -o /dev/null; ./random"),
        "0 of 12 kernels differ");
}

TEST(one_source_can_be_compiled_twice) {
    start_with_orbits();
    put_file("twice.c", "#include <teff/teff.h>\nTEFF_FOR(k, i, (int *, x)) { *x = VALUE; }\nint "
                        "NAME(teff_range r, int *x) { return k(r, x); }\n");
    assert_string_equal(
        succeeds(
            "for n in 1 2; do teffcc -fPIC -c -DVALUE=$n -DNAME=f$n twice.c -o $n.o; done; teffcc "
            "-shared --teff-keep-ptx 1.o 2.o -o lib.so; grep -c '.entry teff_k_' lib.so.sm_75.ptx"),
        "2\n");
}

TEST(failures_are_explained_once_and_leave_nothing) {
    start_with_orbits();
    put_file("broken.c", "int f(void) { return undeclared; }\n");
    assert_string_equal(succeeds("teffcc -c broken.c 2>&1 | grep -c \"error: use of undeclared\""),
                        "1\n");
    assert_contains(fails("teffcc main.c -lm -o app"), "undefined reference to `go_round'");
    assert_contains(fails("teffcc absent.c"), "absent.c");
    assert_contains(fails("teffcc --teff-nonsense main.c"), "unknown option '--teff-nonsense'");
    assert_contains(fails("teffcc main.c -o"), "'-o' needs a value");
    assert_contains(fails("teffcc -c main.c step.c -o x.o"), "2 inputs");
    assert_contains(fails("teffcc @absent"), "cannot read 'absent'");
    assert_contains(fails("echo @loop >loop; teffcc @loop"), "includes itself");
    assert_contains(fails("teffcc -c step.c gravity.c; sed -i 's/teffcc [0-9]/teffcc X/' step.o; "
                          "teffcc main.c step.o gravity.o -lm -o app"),
                    "compile it again");
    succeeds("test ! -e app; test ! -e broken.o; test -z \"$(ls -A 'temporary files')\"");
}

TEST(help_and_version) {
    need_teffcc();
    assert_contains(succeeds("teffcc --help"), "make CC=teffcc");
    assert_contains(succeeds("teffcc --version"), "clang version");
}

TEST(an_old_driver_says_so) {
    start_with_orbits();
    put_file("driver.c", "int cuInit(unsigned flags) { return 0; }\nint cuDriverGetVersion(int "
                         "*version) { *version = 11080; return 0; }\n");
    succeeds(
        "'%s' -shared -fPIC driver.c -o libcuda.so.1; teffcc main.c step.c gravity.c -lm -o app",
        compilers()[0]);
    assert_contains(fails("LD_LIBRARY_PATH=. TEFF_SPACE= ./app"),
                    "driver is too old: it supports CUDA 11.8, and teff needs 12.3");
    assert_contains(succeeds("LD_LIBRARY_PATH=. TEFF_SPACE=threads ./app"), "2000 of 2000");
}

TEST_MAIN(run_in_a_folder, make_builds_in_parallel_and_tracks_headers,
          cmake_takes_it_as_its_compiler, mpicc_takes_it_as_its_compiler,
          code_generation_options_do_no_harm, every_way_of_naming_inputs,
          objects_from_other_compilers_link_in, one_source_can_be_compiled_twice,
          every_build_gives_the_same_bytes, random_kernels_assemble_and_agree_with_serial,
          failures_are_explained_once_and_leave_nothing, help_and_version, an_old_driver_says_so)
