/* Profiling tools, as seen from outside a program. */
#include "shell.h"

static void build(void) {
    succeeds("[ -e observed ] || '%s' \"$SOURCE/tests/programs/observed.c\" " PKG_CONFIG_FLAGS
             " -o observed",
             compilers()[0]);
}

TEST(a_connector_hears_everything_once) {
    build();
    succeeds("'%s' -shared -fPIC \"$SOURCE/tests/programs/connector.c\" -o 'a tool.so'",
             compilers()[0]);
    assert_string_equal(
        succeeds("KOKKOS_TOOLS_LIBS=' ./a tool.so ;next.so' ./observed --teff-space=threads"),
        "init 0 20240906 0 1\npush phase\nallocate Host x 400\nparallel_for fill on 6\nend "
        "1\nparallel_reduce add on 6\nend 1\nparallel_scan run on 6\nend 1\n"
        "copy Host '' from Host 'x' 4\ncopied\nfence teff_fence on 6\nend 1\nfree Host x "
        "400\npop\nfinalize\n");
    assert_contains(fails("KOKKOS_TOOLS_LIBS=absent.so ./observed"),
                    "KOKKOS_TOOLS_LIBS: absent.so");
    assert_contains(fails("KOKKOS_TOOLS_LIBS=libm.so.6 ./observed"), "no kokkosp_ function");
}

TEST(the_table_and_the_trace_keep_labels_as_text) {
    build();
    const char *const table =
        succeeds("TEFF_PROFILE=' Table, TRACE = a,b.json ' ./observed --teff-space=serial");
    assert_contains(table, "reduce  serial   \"add\"\n");
    assert_contains(table, "400            1  Host            \"x\\u0009\\\"\"\n");
    assert_contains(table, "\"phase\\\"},\\u000a\\\\ %s \\u001b[2J \\\\xff \xc3\xa9\"\n");
    assert_null(strstr(strstr(table, "teff: profile") + 1, "teff: profile"));
    put_file("read.py", "import json\nevents = [e for e in json.load(open('a,b.json', "
                        "encoding='utf-8')) if e['ph'] == 'X']\n"
                        "assert [e['name'] for e in events] == ['fill', 'add', 'run', 'teff_copy', "
                        "'teff_fence', 'phase\"},\\n\\\\ %s \\x1b[2J \\\\xff \\xe9']\n"
                        "assert all(events[-1]['ts'] <= e['ts'] and e['dur'] <= events[-1]['dur'] "
                        "for e in events)\n");
    need_command("python3 -c ''");
    succeeds("python3 read.py");
}

TEST(tools_see_a_space_with_its_own_memory) {
    need_teffcc();
    succeeds("teffcc --teff-check \"$SOURCE/tests/programs/observed.c\" -o checked; "
             "'%s' -shared -fPIC \"$SOURCE/tests/programs/connector.c\" -o tool.so",
             compilers()[0]);
    assert_string_equal(
        succeeds("KOKKOS_TOOLS_LIBS=./tool.so ./checked --teff-space=check"),
        "init 0 20240906 0 1\npush phase\nallocate Cuda x 400\nparallel_for fill on 2\nend 1\n"
        "parallel_reduce add on 2\nend 1\nparallel_scan run on 2\nend 1\n"
        "copy Host '' from Cuda 'x' 4\ncopied\nfence teff_fence on 2\nend 1\nfree Cuda x 400\n"
        "pop\nfinalize\n");
    assert_contains(succeeds("TEFF_PROFILE=table ./checked --teff-space=check"),
                    "reduce  check    \"add\"\n");
}

TEST(bad_settings_name_their_cause) {
    build();
    assert_contains(fails("TEFF_PROFILE=tabel ./observed"), "'tabel' is not understood");
    assert_contains(fails("./observed --teff-profile trace=no/such/t.json"),
                    "cannot write the trace 'no/such/t.json'");
    assert_contains(fails("./observed --teff-profile trace=/dev/full"), "No space left");
    succeeds("SLURM_STEP_TASKS_PER_NODE=4 SLURM_PROCID=3 TEFF_PROFILE=trace ./observed; test -s "
             "teff-trace.3.json");
    assert_error(teff_region_pop(), "no region");
}

TEST(nvtx_gets_ranges) {
    if (!*TEFF_NVTX_INCLUDE)
        skip();
    build();
    succeeds("'%s' -shared -fPIC -DWITH_NVTX -I'%s' \"$SOURCE/tests/programs/connector.c\" -o "
             "listener.so",
             compilers()[0], TEFF_NVTX_INCLUDE);
    assert_string_equal(
        succeeds("TEFF_PROFILE=nvtx NVTX_INJECTION64_PATH=./listener.so ./observed"),
        "[phase [fill ][add ][run ][teff_ ][teff_ ]]");
}

TEST(info_describes_the_machine) {
    const char *const text =
        succeeds("TEFF_THREADS=3 SLURM_STEP_TASKS_PER_NODE='2(x3),5,1' SLURM_NODEID=3 "
                 "SLURM_LOCALID=4 SLURM_PROCID=10 teff-info --teff-space serial");
    assert_contains(text, "serial   (default) 1 thread\n  threads  3 threads");
    assert_contains(text, "check    missing: ");
    assert_contains(text, "rank 10, which is 4 of 5");
    assert_contains(text, "TEFF_THREADS       \"3\"");
}

TEST_MAIN(run_in_a_folder, a_connector_hears_everything_once,
          the_table_and_the_trace_keep_labels_as_text, tools_see_a_space_with_its_own_memory,
          bad_settings_name_their_cause, nvtx_gets_ranges, info_describes_the_machine)
