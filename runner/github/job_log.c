#include "github/job_log.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "github/access.h"
#include "github/client.h"
#include "log/log.h"
#include "secrets.h"

/* A log's end says most, so a file that reaches this size starts again. */
#define MAX_SAVED_BYTES (512L << 20)

static bool download(Action *action, json_int_t job, BodySink sink, void *context) {
    g_autofree char *path = g_strdup_printf("actions/jobs/%" JSON_INTEGER_FORMAT "/logs", job);
    json_auto_t *empty =
        github_fetch(action, &(GithubRequest){.path = path, .sink = sink, .sink_context = context});
    return empty != NULL;
}

static bool feed_cutter(const char *bytes, size_t length, void *cutter) {
    log_cutter_feed(cutter, bytes, length);
    return true;
}

/* Base64 would hide a secret from the check that every report gets. */
static char *encode_without_secrets(const char *log, size_t length) {
    if (!secrets_appear_in(log, length))
        return g_base64_encode((const guchar *)log, length);
    g_autofree char *text = g_utf8_make_valid(log, (gssize)length);
    g_autofree char *redacted = secrets_redact(text);
    return g_base64_encode((const guchar *)redacted, strlen(redacted));
}

json_t *github_cut_log(Action *action, json_int_t job) {
    LogCutter *cutter = log_cutter_new();
    if (!cutter)
        return action_fail(action, "runner", "out of memory");
    bool whole = download(action, job, feed_cutter, cutter);
    size_t length = 0;
    char *part = log_cutter_finish(cutter, &length);
    g_autofree char *encoded = whole && part ? encode_without_secrets(part, length) : NULL;
    free(part);
    if (!whole)
        return NULL;
    return encoded ? json_string(encoded) : action_fail(action, "runner", "out of memory");
}

static bool write_file(const char *bytes, size_t length, void *file) {
    if (ftell(file) > MAX_SAVED_BYTES &&
        (fseek(file, 0, SEEK_SET) != 0 || ftruncate(fileno(file), 0) != 0))
        return false;
    return fwrite(bytes, 1, length, file) == length;
}

bool github_save_log(Action *action, json_int_t job, const char *path) {
    FILE *file = fopen(path, "wbe");
    bool whole = file && download(action, job, write_file, file);
    bool written = file && !ferror(file);
    if (file && fclose(file) != 0)
        written = false;
    if (!written)
        action_fail(action, "runner", "cannot write %s: %s", path, g_strerror(errno));
    return whole && written;
}
