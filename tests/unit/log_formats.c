/* The log reader on the output of many tools: what it keeps, whom it blames, what it tells apart.
 */
#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "log/log.h"

/* In `output`, @A and @B stand for the words that say what failed. Both must count. */
typedef struct Format {
    const char *name;
    const char *output;
} Format;

static const Format formats[] = {
    {"pytest",
     "=== FAILURES ===\n____ test_@A ____\n    def test_@A():\n>       assert f()\nE       KeyError: '@B'\n"
     "tests/test_a.py:12: KeyError\n=== short test summary info ===\n"
     "FAILED tests/test_a.py::test_@A - KeyError: '@B'\n=== 1 failed, 9 passed in 0.31s ===\n"},
    {"jest",
     "FAIL src/a.test.js\n  ● cart › @A\n\n    expect(received).toBe(expected)\n\n    Expected: \"x\"\n"
     "    Received: \"@B\"\n\n      at Object.<anonymous> (src/a.test.js:4:9)\nTests:       1 failed, 3 passed, 4 total\n"},
    {"go test",
     "--- FAIL: Test@A (0.00s)\n    a_test.go:9: @B is wrong\nFAIL\nFAIL\tacme/a\t0.012s\n"},
    {"cargo test",
     "test tests::@A ... FAILED\n\nfailures:\n\n---- tests::@A stdout ----\n"
     "thread 'tests::@A' panicked at src/lib.rs:4:5:\n@B is wrong\n\ntest result: FAILED. 3 passed; 1 failed\n"},
    {"surefire",
     "[INFO] Running acme.CartTest\n[ERROR] Tests run: 2, Failures: 1, Errors: 0 <<< FAILURE! -- in acme.CartTest\n"
     "[ERROR] acme.CartTest.@A -- Time elapsed: 0.01 s <<< FAILURE!\n"
     "org.opentest4j.AssertionFailedError: expected: <@B> but was: <x>\n\tat acme.CartTest.run(CartTest.java:9)\n[INFO] BUILD FAILURE\n"},
    {"gradle test",
     "> Task :test FAILED\n\nCartTest > @A() FAILED\n    acme.@BException at CartTest.java:9\n\n"
     "3 tests completed, 1 failed\n\nFAILURE: Build failed with an exception.\nBUILD FAILED in 9s\n"},
    {"dotnet test",
     "  Failed Acme.CartTests.@A [12 ms]\n  Error Message:\n   @B is wrong\n  Stack Trace:\n"
     "     at Acme.CartTests.Run() in /src/CartTests.cs:line 9\n\nFailed!  - Failed:     1, Passed:     8, Total:     9\n"},
    {"playwright",
     "  ✘  2 [chromium] › e2e/a.spec.ts:7:5 › @A (5.1s)\n\n  1) [chromium] › e2e/a.spec.ts:7:5 › @A ────────\n\n"
     "    Error: locator('@B') is not visible\n\n  1 failed\n    [chromium] › e2e/a.spec.ts:7:5 › @A ───\n  4 passed (9.2s)\n"},
    {"googletest",
     "[ RUN      ] Cart.@A\ncart_test.cc:9: Failure\nValue of: @B()\n  Actual: false\nExpected: true\n"
     "[  FAILED  ] Cart.@A (0 ms)\n[  PASSED  ] 3 tests.\n 1 FAILED TEST\n"},
    {"ctest",
     "2/3 Test #2: @A ..........***Failed    0.01 sec\nerror: @B is wrong\n\n67% tests passed, 1 tests failed out of 3\n"
     "The following tests FAILED:\n\t  2 - @A (Failed)\n"},
    {"xctest",
     "/src/CartTests.swift:9: error: -[CartTests test@A] : XCTAssertTrue failed - @B\n"
     "Test Case '-[CartTests test@A]' failed (0.003 seconds).\nExecuted 4 tests, with 1 failure\n** TEST FAILED **\n"},
    {"exunit",
     "  1) test @A (CartTest)\n     test/cart_test.exs:9\n     ** (RuntimeError) @B\n\n4 tests, 1 failure\n"},
    {"phpunit",
     "There was 1 failure:\n\n1) CartTest::test@A\nFailed asserting that '@B' is true.\n\n/src/CartTest.php:9\n\nFAILURES!\nTests: 4, Assertions: 4, Failures: 1.\n"},
    {"tap",
     "ok 1 - fine\nnot ok 2 - @A\n  ---\n  duration_ms: 1.2\n  error: '@B'\n  ...\n# fail 1\n"},
    {"go time limit",
     "panic: test timed out after 10m0s\n\trunning tests:\n\t\tTest@A (10m0s)\n\t\tTest@B (10m0s)\n\ngoroutine 7 [running]:\nFAIL\tacme/a\t600.1s\n"},
    {"gcc",
     "src/@A.c: In function 'f':\nsrc/@A.c:3:9: error: '@B' undeclared\n    3 |  return x;\nmake: *** [Makefile:2: all] Error 1\n"},
    {"rustc",
     "error[E0425]: cannot find value `@B` in this scope\n --> src/@A.rs:3:5\n  |\nerror: could not compile `a` (lib) due to 1 previous error\n"},
    {"tsc", "src/@A.ts(3,7): error TS2304: Cannot find name '@B'.\n"},
    {"msbuild",
     "D:\\a\\r\\r\\src\\@A.cs(3,7): error CS0103: The name '@B' does not exist [D:\\a\\r\\r\\a.csproj]\n    1 Error(s)\n"},
    {"kotlinc",
     "e: file:///home/runner/work/r/r/src/@A.kt:3:7 Unresolved reference: @B\n> Task :compileKotlin FAILED\n"},
    {"eslint",
     "/home/runner/work/r/r/src/@A.js\n  1:1  warning  Unexpected console  no-console\n  3:7  error  '@B' is not defined  no-undef\n\n✖ 2 problems (1 error, 1 warning)\n"},
    {"eslint with no warnings allowed",
     "/home/runner/work/r/r/src/@A.js\n  3:7  warning  '@B' is unused  no-unused-vars\n\n✖ 1 problem (0 errors, 1 warning)\n"},
    {"ruff",
     "F401 [*] `@B` imported but unused\n --> src/@A.py:1:8\n  |\n1 | import x\n  |\nFound 1 error.\n"},
    {"rubocop",
     "app/@A.rb:3:7: C: Style/@B: Prefer another style.\n\n4 files inspected, 1 offense detected\n"},
    {"pre-commit",
     "trim whitespace..........Passed\n@A..........Failed\n- hook id: x\n- files were modified by this hook\n\nFixing src/@B.py\n"},
    {"prettier",
     "Checking formatting...\n[warn] src/@A.js\n[warn] src/@B.js\n[warn] Code style issues found in 2 files. Run Prettier to fix.\n"},
    {"rustfmt", "Diff in /home/runner/work/r/r/src/@A.rs:3:\n-fn  @B() {}\n+fn @B() {}\n"},
    {"docker build",
     "#7 [3/4] RUN make\n#7 0.412 src/@A.c:3:9: error: '@B' undeclared\n"
     "#7 ERROR: process \"/bin/sh -c make\" did not complete successfully: exit code: 2\n"},
    {"monorepo",
     "web:test: FAIL src/a.test.js\nweb:test:   ● @A\nweb:test:     TypeError: @B is not a function\nweb:test: Tests: 1 failed, 1 total\n"},
    {"pnpm recursive",
     "packages/web test: FAIL src/a.test.js\npackages/web test:   ● @A\npackages/web test:     TypeError: @B is not a function\npackages/web test: Tests: 1 failed, 1 total\n"},
    {"python",
     "Traceback (most recent call last):\n  File \"/home/runner/work/r/r/@A.py\", line 3, in <module>\n    f()\nValueError: @B\n"},
    {"terraform",
     "╷\n│ Error: Unsupported @B\n│ \n│   on @A.tf line 3, in resource \"a\" \"b\":\n╵\n"},
    {"npm audit",
     "# npm audit report\n\n@A  <1.2.3\nSeverity: high\nPrototype pollution in @A - https://acme.dev/advisories/@B\nnode_modules/@A\n\n1 high severity vulnerability\n"},
    {"coverage",
     "Jest: \"@A\" coverage threshold for @B (80%) not met: 71.2%\nTests:       9 passed, 9 total\n"},
    {"segmentation fault", "./@A.sh: line 3:  4121 Segmentation fault      (core dumped) ./@B\n"},
};

#define WRAPPERS                                                                                   \
    "npm ERR! errno 1\nnpm ERR! Failed at the setup script.\nnpm ERR! Exit status 1\nmake: *** [a] Error 1\n"

typedef struct Blame {
    const char *name;
    LogCause cause;
    const char *output;
} Blame;

/* Whole logs of jobs that ran no step. */
static const Blame setups[] = {
    {"a runner that broke", LOG_CAUSE_INFRA,
     "Current runner version: '2.1'\n##[error]Value cannot be null. (Parameter 'network')\n"},
    {"a misspelt action", LOG_CAUSE_CODE,
     "Current runner version: '2.1'\n##[error]Unable to resolve action acme/chekout, repository not found\n"},
    {"a misspelt image", LOG_CAUSE_CODE,
     "Current runner version: '2.1'\nError response from daemon: manifest unknown\n##[error]Docker pull failed with exit code 1\n"},
    {"a checkout on Buildkite", LOG_CAUSE_INFRA,
     "~~~ Preparing working directory\n🚨 Error: cloning git repository: exit status 128\n"},
    {"a pod on GitLab", LOG_CAUSE_INFRA,
     "ERROR: Job failed (system failure): prepare environment: timed out waiting for pod to start\n"},
};

static const Blame causes[] = {
    {"a failed clone", LOG_CAUSE_INFRA,
     "fatal: unable to access 'https://git.acme.dev/r/': Could not resolve host: git.acme.dev\n"},
    {"a full disk", LOG_CAUSE_INFRA, "cp: error writing 'out/a.bin': No space left on device\n"},
    {"a full disk under a compiler", LOG_CAUSE_INFRA,
     "src/a.c:9:1: fatal error: error writing to /tmp/cc1.s: No space left on device\ncompilation terminated.\n"},
    {"a full disk under cargo", LOG_CAUSE_INFRA,
     "error: failed to write a.rmeta: No space left on device (os error 28)\nerror: could not compile `a` (lib) due to 1 previous error\n"},
    {"a registry's reset", LOG_CAUSE_INFRA,
     "npm error code ECONNRESET\nnpm error network aborted\n"},
    {"a registry's 503", LOG_CAUSE_INFRA,
     "npm error code E503\nnpm error 503 Service Unavailable - GET https://packages.acme.dev/a\n"},
    {"retries that ran out", LOG_CAUSE_INFRA,
     "WARNING: Retrying after connection broken by 'Temporary failure in name resolution': /simple/a/\n"
     "ERROR: Could not find a version that satisfies the requirement a\nERROR: No matching distribution found for a\n"},
    {"a module proxy's time-out", LOG_CAUSE_INFRA,
     "a.go:4:2: acme.dev/b@v1.0.0: Get \"https://proxy.acme.dev/b.zip\": dial tcp 192.0.2.1:443: i/o timeout\n"},
    {"a module proxy's time-out under go test", LOG_CAUSE_INFRA,
     "a.go:4:2: acme.dev/b@v1.0.0: Get \"https://proxy.acme.dev/b.zip\": dial tcp 192.0.2.1:443: i/o timeout\nFAIL\tacme/a [setup failed]\n"},
    {"a failed transfer in Maven", LOG_CAUSE_INFRA,
     "[INFO] BUILD FAILURE\n[ERROR] Failed to execute goal on project a: Could not transfer artifact b:c:jar:1: Connection reset\n"},
    {"a failed download in Gradle", LOG_CAUSE_INFRA,
     "> Task :compileJava FAILED\n> Could not GET 'https://packages.acme.dev/a.pom'. Received status code 502 from server: Bad Gateway\nBUILD FAILED in 9s\n"},
    {"a failed download in uv", LOG_CAUSE_INFRA,
     "  × Failed to download `a==1`\n  ╰─▶ operation timed out\n"},
    {"a pull limit", LOG_CAUSE_INFRA,
     "Error response from daemon: toomanyrequests: You have reached your pull rate limit.\n"},
    {"a token without rights", LOG_CAUSE_CONFIG,
     "##[error]Resource not accessible by integration\n"},
    {"a push without rights", LOG_CAUSE_CONFIG,
     "remote: Permission to a/b.git denied to github-actions[bot].\nfatal: unable to access 'https://git.acme.dev/a/b/': The requested URL returned error: 403\n"},
    {"a missing token", LOG_CAUSE_CONFIG, "##[error]Input required and not supplied: token\n"},
    {"a missing secret", LOG_CAUSE_CONFIG, "Error: the secret DEPLOY_KEY is not set\n"},
    {"a missing input that is no secret", LOG_CAUSE_CODE,
     "##[error]Input required and not supplied: path\n"},
    {"a test that prints a network error", LOG_CAUSE_CODE,
     "--- FAIL: TestDial (0.00s)\n    a_test.go:9: Get \"https://api.acme.dev\": connection refused\nFAIL\n"},
    {"a test that prints a token error", LOG_CAUSE_CODE,
     "FAILED tests/a.py::test_login - Error: Bad credentials\n1 failed in 0.1s\n"},
    {"a test run with only a tally", LOG_CAUSE_CODE,
     "Error: ENOSPC: no space left on device\nTests: 1 failed, 3 total\n"},
    {"a server that never came up", LOG_CAUSE_CODE,
     "curl: (7) Failed to connect to localhost port 8080: Connection refused\n"},
    {"a refused connection to nobody knows what", LOG_CAUSE_CODE, "Error: connection refused\n"},
    {"a package that does not exist", LOG_CAUSE_CODE,
     "npm error 404 Not Found - GET https://packages.acme.dev/nope\n"},
    {"a retry that worked", LOG_CAUSE_CODE,
     "warning: spurious network error (2 tries remaining)\n   Compiling a v1.0.0\nerror: linking with `cc` failed\n"},
    {"a network error, then a bug", LOG_CAUSE_CODE,
     "curl: (6) Could not resolve host: stats.acme.dev\nTypeError: x is not a function\n"},
    {"a network error, then another error", LOG_CAUSE_CODE,
     "curl: (6) Could not resolve host: stats.acme.dev\nusing the defaults\nchecking the changelog\nError: the changelog has no entry\n"},
    {"an assertion that quotes a full disk", LOG_CAUSE_CODE,
     "AssertionError: expected 'No space left on device'\n"},
    {"the program's own refusal", LOG_CAUSE_CODE, "Error: Unauthorized: no session\n"},
    {"a mirror that is down", LOG_CAUSE_INFRA,
     "E: Failed to fetch http://mirror.example.com/a.deb  Unable to connect to mirror.example.com:80\n"},
    {"quoted source", LOG_CAUSE_CODE,
     "  12 |   throw new Error('no space left on device')\nError: bad\n"},
    {"an outage under wrappers", LOG_CAUSE_INFRA,
     "curl: (6) Could not resolve host: acme.dev\n" WRAPPERS WRAPPERS WRAPPERS WRAPPERS WRAPPERS
         WRAPPERS WRAPPERS WRAPPERS},
    {"a missing secret under wrappers", LOG_CAUSE_CONFIG, "DEPLOY_TOKEN is not set\n" WRAPPERS},
    {"a package missing after an outage", LOG_CAUSE_INFRA,
     "W: Failed to fetch http://acme.dev/InRelease  503  Service Unavailable\n"
     "##[group]Run apt-get install a\nshell: bash\n##[endgroup]\nE: Unable to locate package a\n"},
    {"a package missing after a retry that worked", LOG_CAUSE_CODE,
     "Retrying to fetch https://acme.dev/b: 503 Service Unavailable\n"
     "##[group]Run apt-get install a\nshell: bash\n##[endgroup]\nE: Unable to locate package a\n"},
    {"running out of memory", LOG_CAUSE_CODE,
     "FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory\n"},
};

static int failures;

static void check(bool passed, const char *name, const char *claim) {
    printf("%s - %s: %s\n", passed ? "ok" : "not ok", name, claim);
    failures += !passed;
}

static void add_chatter(GString *log, int count, const char *form) {
    for (int i = 0; i < count; i++) {
        g_string_append(log, form);
        g_string_append_printf(log, " %c%c%c\n", 'g' + i % 20, 'g' + i / 20 % 20,
                               'g' + i / 400 % 20);
    }
}

static LogReading read_step(const char *output, const char *a, const char *b, int chatter) {
    g_autoptr(GString) log =
        g_string_new("##[group]Run make ci\nmake ci\nshell: bash\n##[endgroup]\n");
    LogReading reading;

    add_chatter(log, chatter, "starting the service called");
    g_string_append(log, output);
    add_chatter(log, chatter, "stopping the service called");
    g_string_append(log, "##[error]Process completed with exit code 7.\nPost job cleanup.\n");
    g_string_replace(log, "@A", a, 0);
    g_string_replace(log, "@B", b, 0);
    g_assert_true(log_read(log->str, log->len, &reading));
    return reading;
}

static void check_format(const Format *format) {
    LogReading first = read_step(format->output, "Totals", "Widget", 0);
    LogReading other_a = read_step(format->output, "Prices", "Widget", 0);
    LogReading other_b = read_step(format->output, "Totals", "Gizmo", 0);
    LogReading buried = read_step(format->output, "Totals", "Widget", 600);

    check(first.cause == LOG_CAUSE_CODE && first.specific, format->name,
          "a specific fault of the code");
    check(strcmp(first.signature, other_a.signature) != 0, format->name,
          "another test or file is another failure");
    check(strcmp(first.signature, other_b.signature) != 0, format->name,
          "another error is another failure");
    check(strstr(buried.excerpt, "Totals") && strstr(buried.excerpt, "Widget") &&
              strstr(buried.excerpt, "exit code 7"),
          format->name, "found among other output");
}

int main(void) {
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        check_format(&formats[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++)
        check(read_step(causes[i].output, "", "", 0).cause == causes[i].cause, causes[i].name,
              log_cause_names[causes[i].cause]);
    for (size_t i = 0; i < G_N_ELEMENTS(setups); i++) {
        LogReading reading;

        check(log_read(setups[i].output, strlen(setups[i].output), &reading) &&
                  reading.cause == setups[i].cause,
              setups[i].name, log_cause_names[setups[i].cause]);
    }
    return failures > 0;
}
