/* What holds for any log: the signature's invariances, the excerpt's limits, and the cutter. */
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "log/log.h"

#define HEADER(command) "##[group]Run " command "\n" command "\nshell: bash\n##[endgroup]\n"
#define EXIT "##[error]Process completed with exit code 1.\n"
#define MEBIBYTE ((size_t)1024 * 1024)

typedef struct Pair {
    const char *name;
    const char *one;
    const char *other;
} Pair;

static const Pair same[] = {
    {"timestamps", "2026-01-02T03:04:05.1234567Z error: no luck at 03:04:05 on Fri Jan 2\n",
     "\xEF\xBB\xBF"
     "2027-11-12T13:14:15.7654321Z error: no luck at 13:14:15 on Mon Nov 12\n"},
    {"gh's columns", "error: no luck\n",
     "test (18)\tRun tests\t2026-01-02T03:04:05.1234567Z error: no luck\n"},
    {"durations", "--- FAIL: TestA (0.01s)\n✕ adds (3 ms)\nTests: 1 failed\n",
     "--- FAIL: TestA (1m12.50s)\n✕ adds (1.2 s)\nTests: 1 failed\n"},
    {"a duration left out", "FAIL a.test.js (5.8 s)\n", "FAIL a.test.js\n"},
    {"temporary paths", "Error: cannot open '/tmp/tmpqwerty/x/out.db'\n",
     "Error: cannot open '/var/folders/zz/abc/T/pytest-3/kjhg.db'\n"},
    {"Windows's temporary paths",
     "Error: cannot open C:\\Users\\RUNNER~1\\AppData\\Local\\Temp\\abc\\o.db\n",
     "Error: cannot open /home/runner/work/_temp/xyz/o.db\n"},
    {"checkouts", "/home/runner/work/r/r/src/a.c:1:2: error: bad\n",
     "D:\\a\\r\\r\\src\\a.c:1:2: error: bad\n"},
    {"ports and addresses", "Error: listen 10.0.0.7:80 at 0x7ffd1a2b\n",
     "Error: listen 172.17.20.3:41234 at 0xdeadbeef\n"},
    {"IPv6 addresses", "Error: dial [fe80::1c2:ab:f]:80\n",
     "Error: dial [2001:db8::beef:a]:41234\n"},
    {"ids", "Error: order 3f2b8c1e-aaaa-4bcd-beef-0123456789ab of user 7 at 9fceb02 req_aB3xK9q2\n",
     "Error: order deadbeef-1234-4abc-8def-ba9876543210 of user 912 at abcdefa req_Zz81Lm0p\n"},
    {"ids of letters alone", "Error: request id=QwErTyUiOp failed, trace xKqPzRmWvBnT\n",
     "Error: request id=asdfghjklz failed, trace LmNqRsTxVwYz\n"},
    {"line numbers", "a.ts(3,7): error TS2304: bad\nb.c:1:2: error: bad\n",
     "a.ts(130,17): error TS2304: bad\nb.c:99:20: error: bad\n"},
    {"colour", "\033[1;31mFAILED\033[0m a.py::^[[1mtest_b^[[0m\n", "FAILED a.py::test_b\n"},
    {"CRLF", "error: one\r\nerror: two\r\n", "error: one\nerror: two\n"},
    {"order", "--- FAIL: TestA\n    a.go:1: x\n--- FAIL: TestB\n    b.go:1: y\nFAIL\n",
     "--- FAIL: TestB\n    b.go:1: y\n--- FAIL: TestA\n    a.go:1: x\nFAIL\n"},
    {"numbering", "not ok 3 - adds\n1) sums\n1 failing\n",
     "not ok 41 - adds\n2) sums\n1 failing\n"},
    {"shards", HEADER("t --shard=1/4") "[gw0] [ 10%] FAILED a.py::b\n[shard 1/4] error: bad\n" EXIT,
     HEADER("t --shard=3/8") "[gw13] [100%] FAILED a.py::b\n[shard 3/8] error: bad\n" EXIT},
    {"named shards", "[shard-alpha] FAIL a.test.js\n", "[shard-beta] FAIL a.test.js\n"},
    {"shards in an error", "Error: bad on shard-2 (ubuntu-latest)\n",
     "Error: bad on shard-11 (macos-latest)\n"},
    {"passing tests and their noise", "ok 1 - a\nError: expected noise\nnot ok 2 - b\nok 3 - c\n",
     "not ok 1 - b\nok 2 - d\nError: other noise\n"},
    {"steps that passed", HEADER("a") "error: harmless\n" HEADER("b") "error: bad\n" EXIT,
     HEADER("b") "error: bad\n" EXIT},
};

static const Pair different[] = {
    {"numbered tests", "FAILED a.py::test_1\n", "FAILED a.py::test_2\n"},
    {"parameters", "FAILED a.py::test_a[1]\n", "FAILED a.py::test_a[2]\n"},
    {"numbered subtests", "--- FAIL: TestA/#01 (0.00s)\n", "--- FAIL: TestA/#02 (0.00s)\n"},
    {"issue numbers in names", "FAILED a.py::test_issue_12345\n",
     "FAILED a.py::test_issue_12346\n"},
    {"digits in names", "--- FAIL: TestUtf8ToUtf16 (0.00s)\n",
     "--- FAIL: TestUtf8ToUtf32 (0.00s)\n"},
    {"numbers in titles", "not ok 1 - answers 404\n", "not ok 1 - answers 500\n"},
    {"titles that sound like summaries", "✕ says that the build failed\nTests: 1 failed\n",
     "✕ says that the command failed\nTests: 1 failed\n"},
    {"error codes", "error[E0308]: bad\n", "error[E0425]: bad\n"},
    {"statuses", "Error: HTTP 404\n", "Error: HTTP 400\n"},
    {"one more test", "FAILED a.py::b\n", "FAILED a.py::b\nFAILED a.py::c\n"},
    {"silent commands", HEADER("make lint") EXIT, HEADER("make docs") EXIT},
    {"silent exit codes", HEADER("make") EXIT,
     HEADER("make") "##[error]Process completed with exit code 137.\n"},
    {"tests behind a later gate", HEADER("t") "FAILED a.py::b\n" HEADER("exit 1") EXIT,
     HEADER("t") "FAILED a.py::c\n" HEADER("exit 1") EXIT},
};

static const char *const vague[] = {
    "",
    EXIT,
    HEADER("make") "make: *** [Makefile:2: all] Error 1\n" EXIT,
    HEADER("gate") "##[error]One or more jobs failed\n" EXIT,
    HEADER(
        "npm test") "npm error Lifecycle script `test` failed with error:\nnpm error code 1\n" EXIT,
    HEADER("t") "##[error]The operation was canceled.\n"};

static int failures;

static void check(bool passed, const char *claim, const char *subject) {
    printf("%s - %s%s\n", passed ? "ok" : "not ok", claim, subject);
    failures += !passed;
}

static LogReading read_bytes(const char *log, size_t length) {
    LogReading reading;

    g_assert_true(log_read(log, length, &reading));
    return reading;
}

static LogReading read_text(const char *log) {
    return read_bytes(log, strlen(log));
}

static bool signs_alike(const Pair *pair) {
    LogReading one = read_text(pair->one);
    LogReading other = read_text(pair->other);

    return strcmp(one.signature, other.signature) == 0;
}

static void check_excerpts(void) {
    static const char bytes[] = "error: a\0b\xFF\xC0\x80\xED\xA0\x80\a\xC2\x9B é\n";
    LogReading odd = read_bytes(bytes, sizeof bytes - 1);
    LogReading binary = read_text("\1\2\3\xFF junk junk \4 junk \5error: after the data\n");
    LogReading steps =
        read_text("##[group]Run t\nmake\nenv:\n  NOTE: error: in the environment\n##[endgroup]\n"
                  "##[group]Run unit tests\nerror: in a group\n##[endgroup]\n" EXIT
                  "Post job cleanup.\nerror: afterwards\n");

    check(strstr(binary.excerpt, "error: after the data") != NULL,
          "a message may follow binary data", "");
    check(strcmp(odd.excerpt, "error: ab?????? é\n") == 0, "the excerpt is clean UTF-8", "");
    check(
        strcmp(
            steps.excerpt,
            "##[group]Run t\nmake\n...\n##[group]Run unit tests\nerror: in a group\n##[endgroup]\n" EXIT) ==
            0,
        "the excerpt has the failed step's command and output, and no more", "");
}

static void add_passes(GString *log, size_t bytes) {
    for (size_t end = log->len + bytes; log->len < end;)
        g_string_append_printf(log, "2026-01-02T03:04:05.1234567Z ok %zu - handles an error\n",
                               log->len);
}

static void check_cut(const char *name, const GString *log, size_t chunk, const char *fact) {
    LogReading whole = read_bytes(log->str, log->len);
    LogCutter *cutter = log_cutter_new();
    LogReading cut;
    size_t length;
    char *part;

    for (size_t at = 0; at < log->len; at += chunk)
        log_cutter_feed(cutter, log->str + at, MIN(chunk, log->len - at));
    part = log_cutter_finish(cutter, &length);
    cut = read_bytes(part, length);
    check(length <= MEBIBYTE && whole.cause == cut.cause &&
              strcmp(whole.signature, cut.signature) == 0 &&
              strcmp(whole.excerpt, cut.excerpt) == 0,
          "the cut part reads as the whole: ", name);
    check(strstr(whole.excerpt, fact) && strstr(whole.excerpt, EXIT),
          "the failure is kept: ", name);
    free(part);
}

static void check_large_logs(void) {
    static const char failure[] = "not ok 2 - the needle\n  error: 'sharp'\n";
    g_autoptr(GString) log = g_string_new(HEADER("t"));
    g_autofree char *dots = g_strnfill(3 * MEBIBYTE, '.');
    LogReading small = read_text(HEADER("t") "not ok 2 - the needle\n  error: 'sharp'\n" EXIT);
    LogReading large;

    add_passes(log, 3 * MEBIBYTE);
    g_string_append(log, failure);
    add_passes(log, 5 * MEBIBYTE);
    g_string_append(log, EXIT HEADER("docker logs"));
    add_passes(log, 4 * MEBIBYTE);
    check_cut("a failure in the middle", log, 4093, failure);
    large = read_bytes(log->str, log->len);
    check(strcmp(small.signature, large.signature) == 0, "the signature survives ", "a log's size");

    g_string_printf(log, "%s error: at the very end\n" EXIT, dots);
    check_cut("one huge line", log, 7, "error: at the very end");

    g_string_assign(log, HEADER("t") "src/first.c:1:1: error: the first\n");
    for (int i = 0; i < 100000; i++)
        g_string_append_printf(log, "src/f%d.c:1:1: error: bad\n", i);
    g_string_append(log, EXIT);
    check_cut("nothing but errors", log, 65536, "error: the first");
}

int main(void) {
    for (size_t i = 0; i < G_N_ELEMENTS(same); i++)
        check(signs_alike(&same[i]) && read_text(same[i].one).specific, "the signature survives ",
              same[i].name);
    for (size_t i = 0; i < G_N_ELEMENTS(different); i++)
        check(!signs_alike(&different[i]), "the signature tells apart ", different[i].name);
    for (size_t i = 0; i < G_N_ELEMENTS(vague); i++) {
        g_autofree char *shown = g_strescape(vague[i], NULL);

        check(!read_text(vague[i]).specific, "not specific: ", g_strdelimit(shown, "#", '='));
    }
    check_excerpts();
    check_large_logs();
    return failures > 0;
}
