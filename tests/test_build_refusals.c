/* C that cannot run on a GPU is a build error that gives the place, the kernel and a remedy. */
#include "shell.h"

#include <stdio.h>

/* `before` is line 2 of the program, and `body` line 4. */
static const struct {
    const char *before, *body;
    int line;
    const char *problem, *remedy, *flags;
} cases[] = {
    {"double g = 1;", "x[i] = g;", 4, "mutable global variable 'g'", "pass it as an argument", ""},
    {"static double g = 1; void set(void) { g = 2; }", "x[i] = g;", 4,
     "mutable global variable 'g'", "make it const", ""},
    {"static double g[2]; void set(void) { scanf(\"%lf\", g); }", "x[i] = g[i];", 4,
     "mutable global variable 'g'", "argument", ""},
    {"static double g[2]; static void put(double *p) { p[1] = 2; } void set(void) { put(g); }",
     "x[i] = g[i];", 4, "mutable global variable 'g'", "argument", ""},
    {"static double g; static double *const p = &g; void set(void) { *p = 1; }", "x[i] = *p;", 4,
     "mutable global variable 'g'", "argument", ""},
    {"", "static int calls; x[i] = calls++;", 4, "mutable global variable 'calls'", "argument", ""},
    {"static _Thread_local int t; void set(void) { t = 1; }", "x[i] = t;", 4,
     "thread-local variable 't'", "local variable", ""},
    {"extern char **environ;", "x[i] = environ != 0;", 4, "mutable global variable 'environ'",
     "argument", ""},
    {"__attribute__((weak)) const double c = 1;", "x[i] = c;", 4, "constant 'c'", "not weak", ""},
    {"__attribute__((weak)) double f(void) { return 1; }", "x[i] = f();", 4,
     "calls 'f', which has no GPU code", "weak", ""},
    {"", "x[i] = *(double *)malloc(8);", 4, "calls 'malloc'", "allocate before the launch", ""},
    {"", "x[i] = rand();", 4, "calls 'rand'", "from the index", ""},
    {"", "fprintf(stderr, \"%ld\", i);", 4, "'stderr'", "use printf", ""},
    {"", "x[i] = printf(\"a\");", 4, "calls 'printf'", "result must be unused", ""},
    {"", "printf(\"%n\", (int *)x);", 4, "calls 'printf'", "conversions are", ""},
    {"", "x[i] = errno;", 4, "__errno_location", "no errno", ""},
    {"", "teff_fence(0);", 4, "calls 'teff_fence'", "TEFF_HOST_ONLY", ""},
    {"", "x[i] *= 3.14L;", 4, "long double", "drop any L", ""},
    {"", "x[i] = nexttoward(x[i], 1);", 4, "long double", "use double", ""},
    {"", "static void *const to[] = {&&a, &&b}; goto *to[i % 2]; a: x[i] = 1; b: x[i]++;", 4,
     "computed goto", "use a switch", ""},
    {"", "__asm__ volatile(\"nop\");", 4, "inline assembly", "plain C", ""},
    {"", "x[i] = __builtin_readcyclecounter();", 4, "built-in that the GPU lacks", "plain C", ""},
    {"", "x[i] = x[i] / 3;", 4, "floating-point environment", "-frounding-math", "-frounding-math"},
    {"static int f(int n, ...) { return n; }", "x[i] = f(1, 2);", 4, "variadic function 'f'",
     "pass an array", ""},
    {"static long f(long n) { return n < 2 ? n : f(n - 1) + f(n - 2); }", "x[i] = f(i);", 2,
     "is recursive, through 'f'", "use a loop", ""},
    {"struct node { const struct node *next; }; static const struct node ring = {&ring};",
     "const struct node *p = &ring; x[i] = p->next == p;", 4, "refers back to itself", "by index",
     ""},
    {"", "double a[i + 1]; a[i] = 1; x[i] = a[i];", 4, "known only at run time", "fixed length",
     ""},
    {"", "double a[5000] = {0}; a[i] = 1; x[i] = a[7];", 3, "40000 bytes of local variables",
     "pass in memory", ""},
    {"", "\n#pragma omp parallel\nx[i] = 1;", 5, "__kmpc_", "only atomic and simd",
     "-fopenmp -Wl,--unresolved-symbols=ignore-all -nodefaultlibs -lc"},
#ifdef __x86_64__
    {"#include <immintrin.h>", "x[i] = _mm_cvtsd_si32(_mm_set1_pd(x[i]));", 4, "llvm.x86",
     "plain C", ""},
    {"__attribute__((target_clones(\"avx2\", \"default\"))) double f(void) { return 1; }",
     "x[i] = f();", 4, "calls 'f'", "multi-versioned", ""},
#endif
};

TEST(each_construct_is_refused) {
    need_teffcc();
    put_file("all.h", "#include <errno.h>\n#include <math.h>\n#include <stdio.h>\n#include "
                      "<stdlib.h>\n#include <teff/teff.h>\n");
    for (int k = 0; k < LENGTH(cases); k++) {
        char text[1024];
        snprintf(text, sizeof text,
                 "#include \"all.h\"\n%s\nTEFF_FOR(culprit, i, (double *, x)) {\n%s\n}\nint "
                 "main(void) { return culprit(teff_range(0, 0, 1), 0); }\n",
                 cases[k].before, cases[k].body);
        put_file("bad.c", text);
        const char *output = fails("teffcc -w -O%d %s bad.c -o bad -lm", k % 3, cases[k].flags);
        snprintf(text, sizeof text, "bad.c:%d:", cases[k].line);
        assert_contains(output, text);
        assert_contains(output, "error: the kernel 'culprit' ");
        assert_contains(output, cases[k].problem);
        assert_contains(output, cases[k].remedy);
        succeeds("test ! -e bad");
    }
}

TEST(the_chain_of_calls_crosses_files) {
    need_teffcc();
    put_file("inner.c", "int level;\nint inner(void) {\n  return level;\n}\n");
    put_file("outer.c", "int inner(void);\nint outer(void) { return inner(); }\n");
    put_file("main.c",
             "#include <teff/teff.h>\nint outer(void);\nTEFF_FOR(deep, i, (int *, x)) {\n  x[i] = "
             "outer();\n}\nint main(void) { return deep(teff_range(0, 0, 1), 0); }\n");
    assert_contains(
        fails("teffcc main.c outer.c inner.c"),
        "inner.c:3:10: error: the kernel 'deep' uses the mutable global variable 'level'\n"
        "outer.c:2:26: note: 'inner' is reached from here\n"
        "main.c:4:10: note: 'outer' is reached from here\n");
    assert_contains(fails("'%s' -c outer.c; teffcc main.c outer.o inner.c", compilers()[0]),
                    "main.c:4:10: error: the kernel 'deep' calls 'outer', which has no GPU code");
    put_file("outer.c", "double outer(double x) { return x; }\n");
    assert_contains(fails("teffcc main.c outer.c"),
                    "calls 'outer' with types that differ from its definition's");
}

TEST(huge_arguments_are_refused) {
    need_teffcc();
    put_file("big.c",
             "#include <teff/teff.h>\ntypedef struct { char c[40000]; } big;\nTEFF_FOR(f, i, (big, "
             "b)) {}\nint main(void) { return f(teff_range(0, 0, 1), (big){0}); }\n");
    assert_contains(fails("teffcc big.c"),
                    "big.c:3:1: error: the kernel 'f' has 40001 bytes of arguments");
}

TEST_MAIN(run_in_a_folder, each_construct_is_refused, the_chain_of_calls_crosses_files,
          huge_arguments_are_refused)
