/* Child processes that see only what they are given, and die with the thread that started them. */
#ifndef SHIP_PROCESS_H
#define SHIP_PROCESS_H

#include <glib.h>
#include <stdbool.h>

/* A list of strings, written in place. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct Invocation {
    const char *const *argv;
    const char *const *environment; /* all of it; NULL for none */
    const char *directory;
    const char *input;
    size_t input_length;
    const int *extra_fds; /* NULL, or two that the child has as descriptors 3 and 4 */
} Invocation;

typedef struct Process {
    GPid pid;    /* 0 when there is none */
    int exit_fd; /* readable once it has exited */
    int out;
    int err;
} Process;

typedef struct ProcessLimits {
    int cancel_fd; /* 0 for none */
    int seconds;
    size_t output_bytes;
} ProcessLimits;

/* What process_run returns in place of an exit code. */
enum {
    PROCESS_FAILED = -1,
    PROCESS_TOO_MUCH_OUTPUT = -2
};

bool process_start(Process *process, const Invocation *command, GError **error);

/* Kills what is left of the process's group. Returns its exit code, or 128 plus the signal. */
int process_end(Process *process);

/* Runs a command to its end. If the code is negative, `err` says why. */
int process_run(const Invocation *command, ProcessLimits limits, GString *out, GString *err);

/* Appends what can be read now. At the end of the stream, closes *fd and sets it to -1. */
size_t process_read(int *fd, GString *into);

/* A descriptor that becomes readable when the process exits. */
int process_exit_fd(GPid pid);

void words_add(GStrvBuilder *builder, const char *const *words);

#endif
