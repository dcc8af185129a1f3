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
#define MOST_CHILD_FDS 5

void words_add(GStrvBuilder *builder, const char *const *words) {
    for (; words && *words; words++)
        g_strv_builder_add(builder, *words);
}

int process_exit_fd(GPid pid) {
    return (int)syscall(SYS_pidfd_open, pid, 0);
}

/* What a child needs. It shares the runner's memory until it has become the program. */
typedef struct Birth {
    char *const *argv, *const *environment;
    const char *directory;
    int fds[MOST_CHILD_FDS]; /* its descriptors, from 0 */
    int fd_count;
    pid_t parent;
    volatile int failure; /* an errno */
} Birth;

/* Each goes above the others first, since one may stand where another belongs. */
static bool place_descriptors(const Birth *birth) {
    int raised[MOST_CHILD_FDS];
    for (int i = 0; i < birth->fd_count; i++)
        raised[i] = fcntl(birth->fds[i], F_DUPFD, birth->fd_count);
    for (int i = 0; i < birth->fd_count; i++)
        if (dup2(raised[i], i) < 0)
            return false;
    closefrom(birth->fd_count);
    return true;
}

__attribute__((noreturn)) static void become_program(Birth *birth) {
    sigset_t none;
    sigemptyset(&none);
    for (int number = 1; number < SIGRTMIN; number++)
        (void)signal(number, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == birth->parent && place_descriptors(birth) &&
        (!birth->directory || chdir(birth->directory) == 0))
        execve(birth->argv[0], birth->argv, birth->environment);
    birth->failure = errno;
    _exit(127);
}

/*
 * A round starts dozens of short programs, and fork would copy the runner's page tables for each.
 * posix_spawn cannot ask for the signal that ends a child with its runner.
 */
static pid_t spawn(Birth *birth) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t pid = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (pid == 0)
        become_program(birth); /* NOLINT(clang-analyzer-unix.Vfork) */
    if (pid < 0)
        birth->failure = errno;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return MAX(pid, 0);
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

static void close_all(const int *fds, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (fds[i] >= 0)
            close(fds[i]);
}

bool process_start(Process *process, const Invocation *command, GError **error) {
    static const char *const empty[] = {NULL};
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
    int out[2] = {-1, -1};
    int err[2] = {-1, -1};
    bool piped = input >= 0 && pipe2(out, O_CLOEXEC) == 0 && pipe2(err, O_CLOEXEC) == 0;
    Birth birth = {.argv = argv,
                   .environment = (char *const *)(command->environment ?: empty),
                   .directory = command->directory,
                   .fds = {input, out[1], err[1]},
                   .fd_count = 3,
                   .parent = getpid(),
                   .failure = piped ? 0 : errno};
    for (int i = 0; command->extra_fds && birth.fd_count < MOST_CHILD_FDS; i++)
        birth.fds[birth.fd_count++] = command->extra_fds[i];
    Process child = {piped ? spawn(&birth) : 0, -1, out[0], err[0]};
    close_all(birth.fds, 3);
    if (birth.failure) {
        if (child.pid)
            process_end(&child);
        else
            close_all((int[]){child.out, child.err}, 2);
        errno = birth.failure;
        return fail_with_errno(error, command->argv[0]);
    }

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

    close_all((int[]){process->exit_fd, process->out, process->err}, 3);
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
