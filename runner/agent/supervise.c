#include "agent/supervise.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LOOK_MS 100
#define PROGRESS_MS 500
#define PROGRESS_BYTES 8192
/* Time for an interrupted agent to print what it spent. A stop has 2 s in all. */
#define GRACE_MS 1000
#define MAX_OUTPUT_MB 256

typedef struct Watch {
    const Supervision *supervision;
    Process bwrap;
    int info_fd;
    GString *info;
    int go_fd; /* launch.sh waits for a line from it */
    GPid init; /* the sandbox's process 1, whose death is that of all in it */
    int init_fd;
    bool started;
    Ending ending;
    gint64 kill_at; /* 0 until it has been interrupted */
    gint64 look_at;
    GThreadPool *publisher;
    gint64 publish_at;
    guint64 published_bytes;
} Watch;

static gint64 in_ms(int milliseconds) {
    return g_get_monotonic_time() + milliseconds * G_TIME_SPAN_MILLISECOND;
}

static void read_info(Watch *watch) {
    if (!process_read(&watch->info_fd, watch->info) || watch->init)
        return;
    json_auto_t *info = json_loads(watch->info->str, JSON_DISABLE_EOF_CHECK, NULL);
    watch->init = (GPid)json_integer_value(json_object_get(info, "child-pid"));
    if (watch->init)
        watch->init_fd = process_exit_fd(watch->init);
}

static size_t read_output(Watch *watch) {
    Transcript *transcript = watch->supervision->transcript;
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GString) err = g_string_new(NULL);
    size_t length = process_read(&watch->bwrap.out, out) + process_read(&watch->bwrap.err, err);
    if (out->len && !watch->started) {
        watch->started = write(watch->go_fd, "\n", 1) == 1;
        g_string_erase(out, 0, 1);
    }
    if (watch->supervision->capture)
        capture_add(watch->supervision->capture, out->str, out->len);
    transcript_add_output(transcript, out);
    transcript_add_text(transcript, err->str, err->len);
    transcript->bytes += length;
    return length;
}

static void interrupt(Watch *watch, Cause cause) {
    bool gently = watch->started && watch->init && cause != ENDED_BY_EXCESS;
    watch->ending.cause = cause;
    watch->kill_at = in_ms(gently ? GRACE_MS : 0);
    if (gently)
        kill(-watch->init, SIGINT);
}

static char *find_excess(const Watch *watch) {
    if (watch->supervision->transcript->bytes >> 20 >= MAX_OUTPUT_MB)
        return g_strdup_printf("printed more than %d MiB", MAX_OUTPUT_MB);
    return watch->started && watch->init ? usage_excess(&watch->supervision->allowance, watch->init)
                                         : NULL;
}

static void name_refusals(const Supervision *supervision) {
    Proxy *proxy = supervision->proxy;
    if (!proxy)
        return;
    size_t named = json_array_size(proxy->refused);
    proxy_note_refusals(proxy);
    for (; named < json_array_size(proxy->refused); named++) {
        g_autofree char *line =
            g_strdup_printf("ship: the sandbox refused %s. SHIP_ALLOW_HOSTS can allow it.\n",
                            json_string_value(json_array_get(proxy->refused, named)));
        transcript_add_text(supervision->transcript, line, strlen(line));
        supervision->transcript->bytes += strlen(line);
    }
}

static void look(Watch *watch) {
    const Supervision *supervision = watch->supervision;
    g_autofree char *excess = find_excess(watch);
    watch->look_at = in_ms(LOOK_MS);
    name_refusals(supervision);
    if (excess) {
        g_strlcpy(watch->ending.excess, excess, sizeof watch->ending.excess);
        interrupt(watch, ENDED_BY_EXCESS);
    } else if (g_get_monotonic_time() >= supervision->deadline)
        interrupt(watch, ENDED_BY_DEADLINE);
    else if (supervision->relay && relay_is_exhausted(supervision->relay))
        interrupt(watch, ENDED_BY_RELAY);
}

/* On a thread of its own, so that a database that hangs cannot keep an agent from being stopped. */
static void send_progress(void *tail, void *action) {
    action_progress(action, tail);
    g_free(tail);
}

static void publish(Watch *watch) {
    const Transcript *transcript = watch->supervision->transcript;
    if (transcript->bytes == watch->published_bytes || !transcript->shown->len ||
        g_thread_pool_unprocessed(watch->publisher))
        return;
    g_thread_pool_push(watch->publisher, transcript_tail(transcript, PROGRESS_BYTES), NULL);
    watch->published_bytes = transcript->bytes;
    watch->publish_at = in_ms(PROGRESS_MS);
}

/* Returns false once the sandbox has ended, or its time to do so has run out. */
static bool attend(Watch *watch) {
    struct pollfd fds[] = {{watch->bwrap.exit_fd, POLLIN, 0},
                           {watch->kill_at ? -1 : watch->supervision->action->cancel_fd, POLLIN, 0},
                           {watch->bwrap.out, POLLIN, 0},
                           {watch->bwrap.err, POLLIN, 0},
                           {watch->info_fd, POLLIN, 0}};
    poll(fds, G_N_ELEMENTS(fds), LOOK_MS);
    read_info(watch);
    read_output(watch);
    if (fds[0].revents)
        return false;
    gint64 now = g_get_monotonic_time();
    if (fds[1].revents)
        interrupt(watch, ENDED_BY_CANCEL);
    if (!watch->kill_at && now >= watch->look_at)
        look(watch);
    if (!watch->kill_at && now >= watch->publish_at)
        publish(watch);
    return !watch->kill_at || g_get_monotonic_time() < watch->kill_at;
}

/* The kernel lets process 1 exit only after all the others, so the files are still from then on. */
static void finish(Watch *watch) {
    if (watch->init_fd >= 0) {
        syscall(SYS_pidfd_send_signal, watch->init_fd, SIGKILL, NULL, 0);
        while (poll(&(struct pollfd){watch->init_fd, POLLIN, 0}, 1, -1) < 1)
            continue;
        close(watch->init_fd);
    }
    while (read_output(watch))
        continue;
    name_refusals(watch->supervision);
    watch->ending.code = process_end(&watch->bwrap);
}

Ending supervise(const Supervision *supervision, Invocation command) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) info = g_string_new(NULL);
    int info_ends[2];
    int go_ends[2];
    if (pipe2(info_ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return (Ending){.cause = ENDED_UNSTARTED};
    if (pipe2(go_ends, O_CLOEXEC) != 0) {
        close(info_ends[0]);
        close(info_ends[1]);
        return (Ending){.cause = ENDED_UNSTARTED};
    }
    Watch watch = {.supervision = supervision,
                   .info_fd = info_ends[0],
                   .info = info,
                   .go_fd = go_ends[1],
                   .init_fd = -1};
    command.extra_fds = (const int[]){info_ends[1], go_ends[0]};
    bool running = process_start(&watch.bwrap, &command, &error);
    close(info_ends[1]);
    close(go_ends[0]);
    if (running) {
        watch.publisher = g_thread_pool_new(send_progress, supervision->action, 1, FALSE, NULL);
        while (attend(&watch))
            continue;
        finish(&watch);
        g_thread_pool_free(watch.publisher, FALSE, TRUE);
    } else
        transcript_add_text(supervision->transcript, error->message, strlen(error->message));
    close(watch.go_fd);
    if (watch.info_fd >= 0)
        close(watch.info_fd);
    if (!watch.started && watch.ending.cause == ENDED_ITSELF)
        watch.ending.cause = ENDED_UNSTARTED;
    return watch.ending;
}
