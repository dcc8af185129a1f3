#include "process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_ERROR_BYTES 8192

void words_add(GStrvBuilder *builder, const char *const *words) {
    for (; words && *words; words++)
        g_strv_builder_add(builder, *words);
}

int process_exit_fd(GPid pid) {
    return (int)syscall(SYS_pidfd_open, pid, 0);
}

static void prepare_child(void *parent) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    (void)signal(SIGINT, SIG_DFL);
    (void)signal(SIGPIPE, SIG_DFL);
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != *(pid_t *)parent)
        _exit(127);
}

/* A file rather than a pipe, so that nobody has to wait for the child to read it. */
static int open_input(const Invocation *command) {
    int fd = memfd_create("input", MFD_CLOEXEC);
    size_t length = command->input_length;
    if (fd >= 0 && length && pwrite(fd, command->input, length, 0) != (ssize_t)length) {
        close(fd);
        return -1;
    }
    return fd;
}

static bool fail_with_errno(GError **error, const char *what) {
    g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "%s: %s", what, g_strerror(errno));
    return false;
}

bool process_start(Process *process, const Invocation *command, GError **error) {
    static const char *const empty[] = {NULL};
    static const int extra_targets[] = {3, 4};
    pid_t parent = getpid();
    Process child = {0};
    /* Found before the child changes folder, where a relative entry of PATH means something else.
     */
    g_autofree char *program = g_find_program_in_path(command->argv[0]);
    if (!program) {
        errno = ENOENT;
        return fail_with_errno(error, command->argv[0]);
    }
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, program);
    words_add(builder, command->argv + 1);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    int input = open_input(command);
    if (input < 0)
        return fail_with_errno(error, "could not hold a program's input");

    bool started = g_spawn_async_with_pipes_and_fds(
        command->directory, (const char *const *)argv,
        command->environment ? command->environment : empty,
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, prepare_child, &parent, input, -1, -1,
        command->extra_fds, extra_targets, command->extra_fds ? G_N_ELEMENTS(extra_targets) : 0,
        &child.pid, NULL, &child.out, &child.err, error);
    close(input);
    if (!started)
        return false;

    child.exit_fd = process_exit_fd(child.pid);
    if (child.exit_fd < 0) {
        fail_with_errno(error, "could not watch a program (ship needs Linux 5.3)");
        process_end(&child);
        return false;
    }
    fcntl(child.out, F_SETFL, O_NONBLOCK);
    fcntl(child.err, F_SETFL, O_NONBLOCK);
    *process = child;
    return true;
}

int process_end(Process *process) {
    int status = 0;
    if (!process->pid)
        return 0;
    kill(-process->pid, SIGKILL);
    while (waitpid(process->pid, &status, 0) < 0 && errno == EINTR)
        continue;

    const int fds[] = {process->exit_fd, process->out, process->err};
    for (size_t i = 0; i < G_N_ELEMENTS(fds); i++)
        if (fds[i] >= 0)
            close(fds[i]);
    process->pid = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

size_t process_read(int *fd, GString *into) {
    char buffer[65536];
    if (*fd < 0)
        return 0;
    ssize_t length = read(*fd, buffer, sizeof buffer);
    if (length > 0) {
        g_string_append_len(into, buffer, length);
        return length;
    }
    if (length == 0 || (errno != EAGAIN && errno != EINTR)) {
        close(*fd);
        *fd = -1;
    }
    return 0;
}

/* Returns 0 once the process has exited and its output has been read. */
static int collect(Process *process, ProcessLimits limits, GString *out, GString *err) {
    gint64 deadline = g_get_monotonic_time() + limits.seconds * G_TIME_SPAN_SECOND;
    for (;;) {
        struct pollfd fds[] = {{process->exit_fd, POLLIN, 0},
                               {limits.cancel_fd ? limits.cancel_fd : -1, POLLIN, 0},
                               {process->out, POLLIN, 0},
                               {process->err, POLLIN, 0}};
        gint64 left = deadline - g_get_monotonic_time();
        if (left <= 0) {
            g_string_printf(err, "timed out after %d s", limits.seconds);
            return PROCESS_FAILED;
        }
        poll(fds, G_N_ELEMENTS(fds), (int)(left / 1000 + 1));
        size_t length = process_read(&process->out, out) + process_read(&process->err, err);
        if (err->len > MAX_ERROR_BYTES)
            g_string_erase(err, 0, (gssize)(err->len - MAX_ERROR_BYTES));
        if (out->len > limits.output_bytes) {
            g_string_printf(err, "printed more than %zu bytes", limits.output_bytes);
            return PROCESS_TOO_MUCH_OUTPUT;
        }
        if (fds[0].revents && !length)
            return 0;
        if (fds[1].revents) {
            g_string_assign(err, "cancelled");
            return PROCESS_FAILED;
        }
    }
}

int process_run(const Invocation *command, ProcessLimits limits, GString *out, GString *err) {
    g_autoptr(GError) error = NULL;
    Process process;
    if (!process_start(&process, command, &error)) {
        g_string_assign(err, error->message);
        return PROCESS_FAILED;
    }
    int fault = collect(&process, limits, out, err);
    int code = process_end(&process);
    return fault ? fault : code;
}
