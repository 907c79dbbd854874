/* Users' programs build cleanly with each compiler, and misuse of a macro gets a plain sentence. */
#include "shell.h"

#include <stdio.h>

TEST(a_program_builds_without_warnings_at_every_level) {
    const char *levels[] = {"-O0 -std=c11", "-Og -std=c11", "-O2 -std=c11", "-Os -std=c11",
                            "-O2 -std=c23"};
    for (const char *const *cc = compilers(); *cc; cc++)
        for (int k = 0; k < LENGTH(levels); k++)
            assert_contains(
                succeeds(
                    "'%s' %s -Wall -Wextra -Wpedantic -Wshadow -Wconversion "
                    "-Wmissing-prototypes -Werror \"$SOURCE/examples/tour.c\" " PKG_CONFIG_FLAGS
                    " -o tour; ./tour",
                    *cc, levels[k]),
                "squares 83208375.0, total 249750.0");
}

TEST(every_header_compiles_alone) {
    succeeds("for header in \"$SOURCE\"/include/teff/*.h; do name=${header##*/} cc='%s'; case "
             "$name in mpi.h) cc=mpicc;; esac; "
             "case $name in mpi.h | random.h | dlpack.h) [ -e \"$BUILD/tests/test_${name%%.h}\" ] "
             "|| continue;; esac; "
             "echo \"#include <teff/$name>\" | \"$cc\" -std=gnu11 -Wall -Werror -fsyntax-only "
             "$(pkg-config "
             "--cflags teff) -x c -; done",
             compilers()[0]);
}

TEST(loops_and_reductions_vectorise) {
#ifndef __x86_64__
    skip();
#endif
    const char *kernels[] = {
        "TEFF_FOR(TEFF_EXTERN(f), i, (const double *, x), (double *, y)) { y[i] += x[i]; }",
        "TEFF_REDUCE(TEFF_EXTERN(f), i, TEFF_SUM(double), s, (const double *, x), (const double *, "
        "y)) { *s += x[i] * y[i]; }",
        "typedef struct { double x, y, xy; } sums; TEFF_REDUCER(add, sums, a, b, {0}) { a->x += "
        "b->x; a->y += b->y; a->xy += b->xy; } "
        "TEFF_REDUCE(TEFF_EXTERN(f), i, add, s, (const double *, x), (const double *, y)) { s->x "
        "+= x[i]; s->y += y[i]; s->xy += x[i] * y[i]; }",
        "TEFF_TEAM_FOR(TEFF_EXTERN(f), t, (int, n), (double *, x)) { double s = 0; "
        "TEFF_VECTOR_REDUCE(t, k, 0, n, TEFF_SUM(double), s) s += x[k]; *x = s; }",
    };
    for (int k = 0; k < LENGTH(kernels); k++) {
        put_file("loop.c", kernels[k]);
        for (const char *const *cc = compilers(); *cc; cc++)
            assert_contains(succeeds("'%s' -O2 $(pkg-config --cflags teff) -include teff/teff.h -S "
                                     "loop.c; grep -E '(mul|add)pd' loop.s",
                                     *cc),
                            k == 1 || k == 2 ? "mulpd" : "addpd");
    }
}

TEST(a_conditional_maximum_vectorises_without_masked_stores) {
#ifndef __x86_64__
    skip();
#endif
    put_file("loop.c", "TEFF_REDUCE(TEFF_EXTERN(f), i, TEFF_MAX(double), m, (const double *, x)) { "
                       "if (x[i] > *m) *m = x[i]; }");
    for (const char *const *cc = compilers(); *cc; cc++)
        succeeds(
            "'%s' -O3 -mavx2 $(pkg-config --cflags teff) -include teff/teff.h -S loop.c; "
            "sed -n '/^f_teff_run:/,/\\.size/p' loop.s >run; grep -E 'v(max|cmp..)pd.*ymm' run; "
            "! grep vmaskmov run",
            *cc);
}

TEST(a_long_helper_is_inlined_as_in_a_plain_loop) {
    put_file("helper.c",
             "#define TEN(x) x x x x x x x x x x\n"
             "static double helper(double x) { TEN(TEN(x = x * x / (x + 2);)) return x; }\n"
             "TEFF_REDUCE(TEFF_EXTERN(f), (i, j), TEFF_SUM(double), s) { *s += helper(i + j); }");
    for (const char *const *cc = compilers(); *cc; cc++)
        succeeds(
            "'%s' -O2 $(pkg-config --cflags teff) -include teff/teff.h -S helper.c; "
            "sed -n '/^f_teff_run:/,/\\.size/p' helper.s >run; grep -q div run; ! grep helper run",
            *cc);
}

static const struct {
    const char *source, *first_error;
} misuses[] = {
    {"TEFF_FOR(f, i, (double *x)) { }", "as (type, name), with the comma, not as (double *x)"},
    {"TEFF_FOR(f, i, double *x) { }", "as (type, name)"},
    {"TEFF_FOR(f, i, (int, a, b)) { }", "as (type, name)"},
    {"TEFF_FOR(f, (double, a), (double *, y)) { }", "write TEFF_FOR(name, index,"},
    {"TEFF_FOR(f, (double *, y)) { }", "write TEFF_FOR(name, index,"},
    {"TEFF_FOR(f, (a, b, c, d, e, g, h)) { }", "a list of 2 to 6"},
    {"TEFF_REDUCE(f, i, TEFF_SUM(double), (double *, x)) { }",
     "write TEFF_REDUCE(name, index, reducer, accumulator,"},
    {"TEFF_REDUCE(f, i, sum, (double *, x)) { }", "write TEFF_REDUCE("},
    {"TEFF_REDUCE(f, i) { }", "write TEFF_REDUCE("},
    {"TEFF_SCAN(f, i, TEFF_SUM(int), sum, (int *, x)) { }",
     "write TEFF_SCAN(name, index, reducer, accumulator, final,"},
    {"TEFF_SCAN(f, (i, j), TEFF_SUM(int), sum, final) { }", "with one index"},
    {"TEFF_SCAN(f, i, TEFF_ARRAY(TEFF_SUM(int)), sum, final) { }", "a scan cannot use TEFF_ARRAY"},
    {"TEFF_REDUCE(f, i, TEFF_SUM(int), sum) { sum += i; }", "sum"},
    {"#define A(p) (int, p##a), (int, p##b), (int, p##c), (int, p##d)\n"
     "TEFF_FOR(f, i, A(a), A(b), A(c), A(d), A(e), A(f), A(g), A(h), (int, z)) { }",
     "at most 32 arguments"},
    {"void f(teff_int_2d v) { TEFF_AT(v, 1); }", "one index for each dimension"},
    {"void f(teff_int_1d v) { TEFF_AT(v, 1.5); }", "invalid operands"},
    {"void f(teff_int_1d v) { TEFF_AT(v.as_const, 1) = 2; }", "read-only"},
    {"void f(teff_int_1d v) { teff_view_fill(v.as_const, 2); }",
     "a const view cannot be written to"},
    {"void f(teff_int_1d v) { teff_view_copy(v.as_const, v); }",
     "a const view cannot be written to"},
    {"void f(teff_int_1d v, teff_float_1d w) { teff_view_copy(v, w); }", "the same element type"},
    {"void f(teff_int_1d v, teff_int_2d w) { teff_view_copy(v, w); }", "the same rank"},
    {"void f(teff_space s) { teff_view_new(teff_int_2d, s, \"v\", (4)); }",
     "one number for each dimension"},
    {"void f(teff_int_2d v) { teff_view_slice(teff_int_1d, v, TEFF_ALL); }",
     "a span for each dimension"},
    {"void f(teff_int_2d v) { teff_view_slice(teff_int_1d, v, 1, 2); }", "its number of spans"},
    {"void f(teff_int_2d_const v) { teff_view_slice(teff_int_0d, v, 1, 2); }", "must be const"},
    {"#include <teff/sort.h>\nvoid f(teff_int_2d v) { teff_sort(v); }", "a view of rank 1"},
    {"#include <teff/algorithm.h>\nTEFF_PREDICATE(p, float, x) { return x > 0; }\nvoid "
     "f(teff_int_1d v) { teff_count_if(v, p()); }",
     "another type of element"},
    {"TEFF_VIEW_TYPE(v, int, 9);", "rank is 0 to 8"},
    {"void f(teff_space s) { teff_box(s, (0, 0), (1, 1, 1)); }", "as many ends as begins"},
};

TEST(the_first_error_says_what_to_write) {
    for (int k = 0; k < LENGTH(misuses); k++) {
        put_file("misuse.c", misuses[k].source);
        for (const char *const *cc = compilers(); *cc; cc++)
            assert_contains(succeeds("! '%s' $(pkg-config --cflags teff) -include teff/teff.h "
                                     "-fsyntax-only misuse.c 2>log; grep -m 1 error: log",
                                     *cc),
                            misuses[k].first_error);
    }
}

TEST(padding_never_tells_keys_apart) {
    put_file("keys.c", "#include <string.h>\n#include <teff/map.h>\n#include <teff/teff.h>\n"
                       "typedef struct { char c; int i; } gappy;\nTEFF_SET_TYPE(set, gappy);\n"
                       "int main(void) { teff_init(0, 0); set s = teff_map_new(set, "
                       "teff_host_space(), \"s\", 9);\n"
                       "for (int k = 0; k < 5; k++) { gappy g; memset(&g, k, sizeof g); g.c = 1, "
                       "g.i = 2; teff_set_insert(s, g); }\n"
                       "return teff_map_count(s) != 1; }\n");
    for (const char *const *cc = compilers(); *cc; cc++)
        succeeds("if '%s' keys.c " PKG_CONFIG_FLAGS
                 " -o keys 2>log; then ./keys; else grep 'no padding' log; fi",
                 *cc);
}

TEST(an_installation_works_after_it_is_moved) {
    succeeds("cmake --install \"$BUILD\" --prefix first; mv first moved; cp "
             "\"$SOURCE/examples/tour.c\" .");
    assert_contains(succeeds("export PKG_CONFIG_PATH=$(dirname $(find moved -name teff.pc)); '%s' "
                             "tour.c " PKG_CONFIG_FLAGS " -o plain; ./plain",
                             compilers()[0]),
                    "threads: squares");
    put_file("CMakeLists.txt",
             "cmake_minimum_required(VERSION 4.4)\nproject(app C)\nfind_package(teff REQUIRED)\n"
             "add_executable(app tour.c)\ntarget_link_libraries(app teff::teff)\n"
             "if(teff_HAS_GPU)\nteff_enable_gpu(app)\nendif()\n");
    assert_contains(
        succeeds(
            "cmake -S . -B app -DCMAKE_PREFIX_PATH=\"$PWD/moved\"; cmake --build app; app/app"),
        "total 249750.0");
    need_teffcc();
    succeeds("grep -q '.entry teff_norm2' app/app");
    assert_contains(succeeds("moved/bin/teffcc -O2 tour.c -o both; ./both; ldd both"),
                    "/moved/lib");
}

TEST(all_gpu_code_assembles) {
    need_teffcc();
    succeeds("ls \"$BUILD\"/tests/*.ptx; find \"$BUILD\" -name '*.ptx' -print0 | xargs -0 -P "
             "\"$(nproc)\" -n 1 sh -c 'arch=${0%%.ptx}; \"$PTXAS\" -O0 --warning-as-error "
             "-arch=${arch##*.} \"$0\" -o /dev/null'");
}

/* test_language has a row for each, but only a GPU can fail those. */
TEST(gpu_code_has_nothing_that_assembles_wrongly) {
    need_teffcc();
    succeeds("for mended in 'st.*%%low' 'not.b32.*%%less' 'abs.s32 %%wide' 'selp.b64.*%%below' "
             "'@%%same st.local'; do grep -q \"$mended\" \"$BUILD\"/tests/test_language.sm_75.ptx; "
             "done");
    succeeds("sed -n '/entry teff_signs_of_zeros/,/^}/p' \"$BUILD\"/tests/test_language.sm_75.ptx "
             ">zeros; grep -q selp zeros");
    fails("grep -E '(min|max)\\.f' zeros");
    assert_string_equal(
        fails("grep -rP --include='*.ptx' '\\t(st\\.\\S*((8|16) .*],.*%%r\\d|"
              "(8|16|32) .*],.*%%rd)|abs\\.s|neg\\.s(16|32)|(sub|min|max)\\.[su]16)' \"$BUILD\""),
        "");
}

TEST(gpu_atomics_and_results_move_whole_words) {
    need_teffcc();
    put_file(
        "pair.c",
        "#include <teff/teff.h>\n"
        "typedef struct { double x[3]; } trio;\n"
        "TEFF_REDUCER(add, trio, a, b, {{0}}) { for (int k = 0; k < 3; k++) a->x[k] += b->x[k]; }\n"
        "TEFF_REDUCE(both, i, add, sum, (trio *, t)) { *sum = teff_atomic_fetch_join(add, &t[i], "
        "*sum); }\n"
        "teff_status run(teff_range r, trio *t) { return both(r, t, t); }\n");
    succeeds("teffcc -O2 -shared -fPIC --teff-keep-ptx pair.c -o pair.so; grep -q '.entry "
             "teff_both' pair.so.sm_75.ptx");
    assert_string_equal(fails("grep -P '\\tst\\.\\S*8 ' pair.so.sm_75.ptx"), "");
}

TEST(small_local_arrays_leave_memory_unless_their_loop_is_to_stay) {
    need_teffcc();
    put_file("arrays.c",
             "#include <teff/teff.h>\n"
             "TEFF_FOR(k, i, (double *, x)) {\n"
             "    double f[19], sum = 0;\n"
             "    BEFORE for (int q = 0; q < 19; q++) sum += f[q] = __builtin_exp(x[19 * i + q]);\n"
             "    for (int q = 0; q < 19; q++) x[19 * i + q] = f[18 - q] / sum;\n"
             "}\n"
             "teff_status run(teff_range r, double *x) { return k(r, x); }\n");
    const char *const build = "teffcc -O2 -shared -fPIC --teff-keep-ptx arrays.c -o arrays.so";
    succeeds("%s -DBEFORE=; ! grep -q local_depot arrays.so.sm_75.ptx", build);
    succeeds("%s '-DBEFORE=_Pragma(\"GCC unroll 1\")'; grep -q local_depot arrays.so.sm_75.ptx",
             build);
}

TEST_MAIN(run_in_a_folder, a_program_builds_without_warnings_at_every_level,
          every_header_compiles_alone, loops_and_reductions_vectorise,
          a_conditional_maximum_vectorises_without_masked_stores,
          a_long_helper_is_inlined_as_in_a_plain_loop, the_first_error_says_what_to_write,
          padding_never_tells_keys_apart, an_installation_works_after_it_is_moved,
          all_gpu_code_assembles, gpu_code_has_nothing_that_assembles_wrongly,
          gpu_atomics_and_results_move_whole_words,
          small_local_arrays_leave_memory_unless_their_loop_is_to_stay)
