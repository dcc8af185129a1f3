/* Logs from CI systems other than GitHub Actions: the failed command among the others' noise. */
#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "log/log.h"

#define TIMED(command) "travis_time:start:0a1b2c3d\r\033[0K$ " command "\r\n"
#define EXITED(command, code)                                                                      \
    "travis_time:end:0a1b2c3d:start=1\r\033[0KThe command \"" command "\" exited with " code ".\r\n"
#define STAMP "\033_bk;t=1700000000123\a"

/* %FAILURE is the failed command's output, and %NOISE is harmless errors. */
static const struct {
    const char *name;
    const char *log;
} systems[] = {
    {"Travis CI", TIMED("setup") "%NOISE" TIMED("check") "%FAILURE" EXITED("check", "1")
                      TIMED("docs") "%NOISE" EXITED("docs", "0")
                          TIMED("cat logs") "%NOISEDone. Your build exited with 1.\n"},
    {"Travis CI, while installing",
     TIMED("setup") "%NOISE" TIMED(
         "pip") "%FAILUREThe command \"pip\" failed and exited with 1 during .\n"},
    {"Travis CI, cut short",
     TIMED("setup") "%NOISEtravis_fold:end:install\r" TIMED("a") "%FAILURE"},
    {"Buildkite",
     STAMP "~~~ Preparing working directory\n%NOISE" STAMP "~~~ Running commands\n"
           "%FAILURE" STAMP "\033[31m🚨 Error: The command exited with status 1\033[0m\n"
           "^^^ +++\n~~~ Running global pre-exit hook\n%NOISE"},
    {"CircleCI", "#!/bin/bash -eo pipefail\nsetup\n%NOISE#!/bin/bash -eo pipefail\ncheck\n%FAILURE"
                 "Exited with code exit status 1\nCircleCI received exit code 1\n"},
    {"GitLab", "%NOISE2026-01-02T03:04:05.123456Z 00O Executing \"step_script\" stage of the job\n"
               "%FAILURERunning after_script\n%NOISEERROR: Job failed: exit code 1\n"},
    {"Jenkins",
     "[Pipeline] sh\n%FAILURE[2026-01-02T03:04:05.678Z] [Pipeline] { (Declarative: Post Actions)\n"
     "%NOISEERROR: script returned exit code 1\nFinished: FAILURE\n"},
};

static const char *const blocks[] = {
    "Traceback (most recent call last):\n  File \"/src/a.py\", line 3, in <module>\n    f()\n    ^^^\n"
    "  File \"/usr/lib/python3/json.py\", line 9, in f\n    g()\n    ^^^\nValueError: bad\n",
    "src/a.js\n  1:1  warning  unused  no-unused\n  3:7  error  'x' is not defined  no-undef\n",
    "a cart keeps its order\n  wanted [a b] from src/cart.x\n  saw [b a]\n",
};

static void add_lines(GString *text, int count, const char *opening, GRand *random) {
    for (int i = 0; i < count; i++) {
        g_string_append(text, opening);
        for (int letter = 0; letter < 30; letter++)
            g_string_append_c(text, letter % 6 ? g_rand_int_range(random, 'g', 'z') : ' ');
        g_string_append_c(text, '\n');
    }
}

/* Reads what the runner would send. */
static LogReading read_cut(const GString *log) {
    LogCutter *cutter = log_cutter_new();
    g_autofree char *part = NULL;
    LogReading reading;
    size_t length;

    log_cutter_feed(cutter, log->str, log->len);
    part = log_cutter_finish(cutter, &length);
    g_assert_true(log_read(part, length, &reading));
    return reading;
}

static LogReading read_job(const char *form, const char *failure, int noise_lines) {
    g_autoptr(GString) log = g_string_new(form);
    g_autoptr(GString) noise = g_string_new("");
    g_autoptr(GRand) random = g_rand_new_with_seed(noise_lines);

    add_lines(noise, noise_lines, "error: could not resolve host", random);
    g_string_replace(log, "%FAILURE", failure, 0);
    g_string_replace(log, "%NOISE", noise->str, 0);
    return read_cut(log);
}

static void check_system(gconstpointer form) {
    LogReading last = {0};

    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++) {
        LogReading bare = read_job("%FAILURE", blocks[i], 0);
        LogReading quiet = read_job(form, blocks[i], 0);
        LogReading noisy = read_job(form, blocks[i], i == 0 ? 20000 : 300);

        g_assert_nonnull(strstr(noisy.excerpt, blocks[i]));
        g_assert_cmpint(noisy.cause, ==, LOG_CAUSE_CODE);
        g_assert_cmpstr(noisy.signature, ==, quiet.signature);
        g_assert_cmpstr(noisy.signature, !=, last.signature);
        /* Where the command is not known, its echo may count among the last words. */
        if (i < 2 || *noisy.command.script)
            g_assert_cmpstr(noisy.gist, ==, bare.gist);
        last = noisy;
    }
    g_assert_false(read_job(form, "", 0).specific);
    g_assert_cmpint(read_job(form, "fatal: Could not resolve host: acme.dev\n", 9).cause, ==,
                    LOG_CAUSE_INFRA);
}

/* No word says that these lines are the failure. They only differ from the rest. */
static void check_standing_out(void) {
    static const char *const failures[] = {"\033[31mcase one\ncase two\033[0m\n",
                                           "odd\ncase two\n"};

    for (size_t i = 0; i < G_N_ELEMENTS(failures); i++) {
        g_autoptr(GString) log = g_string_new("");
        g_autoptr(GRand) random = g_rand_new_with_seed(1);

        add_lines(log, 500, "case", random);
        g_string_append(log, failures[i]);
        add_lines(log, 500, "case", random);
        g_assert_nonnull(strstr(read_cut(log).excerpt, "case two"));
    }
}

static void check_fixed_sentences(void) {
    static const char *const sentences[] = {
        "Your tests failed on CircleCI", "Build #12 failed (3 minutes, 2 seconds)",
        "The Travis CI build could not complete due to an error", "This commit cannot be built",
        "Too long with no output (exceeded 10m0s): context deadline exceeded"};

    for (size_t i = 0; i < G_N_ELEMENTS(sentences); i++) {
        LogReading reading = read_job(sentences[i], "", 0);

        g_assert_false(reading.specific);
        g_assert_cmpint(reading.cause, ==, LOG_CAUSE_CODE);
    }
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(systems); i++) {
        g_autofree char *path = g_strconcat("/system/", systems[i].name, NULL);

        g_test_add_data_func(path, systems[i].log, check_system);
    }
    g_test_add_func("/lines that stand out", check_standing_out);
    g_test_add_func("/fixed sentences", check_fixed_sentences);
    return g_test_run();
}
