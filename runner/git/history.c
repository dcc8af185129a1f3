#include "git/history.h"

#include <string.h>

#include "git/git.h"
#include "json_text.h"
#include "text/span.h"

#define MAX_COMMITS 30
#define MAX_PATHS 20
#define MAX_SEARCHED_PATHS 200
#define LINE_BYTES 200
#define MESSAGE_BYTES 1000
#define TEMPLATE_BYTES 8000
#define LOG_BYTES ((size_t)4 << 20)
#define COMMIT_MARK "\1"

static json_t *clipped(const char *text, size_t bytes) {
    Span span = span_clip(span_trim(span_of(text)), bytes);
    return json_string_from_bytes(span.start, span.length);
}

/* A log that is too long is cut, since it is only advice. */
static GString *bounded(Repository *repository, const char *const *words) {
    int code;
    return git_output(repository, (GitOptions){.output_limit = LOG_BYTES, .code = &code}, words);
}

/* Adds the newest commits that touch `paths`, or any, to `changes`, which is keyed by their ids. */
static bool add_changes(json_t *changes, Repository *repository, char *const *paths) {
    static const char count[] = "-" G_STRINGIFY(MAX_COMMITS);
    static const char format[] = "--format=" COMMIT_MARK "%H%n%an%n%s";
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    words_add(builder,
              WORDS("log", "-z", "--no-merges", "--no-renames", count, format,
                    paths ? "--name-only" : "--no-patch", argument_text(repository->action, "base"),
                    "--not", argument_text(repository->action, "head"), "--"));
    for (size_t i = 0; paths && paths[i] && i < MAX_SEARCHED_PATHS; i++)
        g_strv_builder_add(builder, paths[i]);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autoptr(GString) log = bounded(repository, (const char *const *)words);
    if (!log)
        return false;
    json_t *touched = NULL;
    EACH_RECORD (record, log) {
        if (*record != *COMMIT_MARK) {
            if (touched && json_array_size(touched) < MAX_PATHS)
                json_array_append_new(touched, clipped(record, PATH_MAX));
            continue;
        }
        g_auto(GStrv) lines = g_strsplit(record + 1, "\n", 3);
        if (g_strv_length(lines) == 3 && is_commit_id(lines[0]) &&
            json_object_size(changes) < MAX_COMMITS && !json_object_get(changes, lines[0]))
            json_object_set_new(changes, lines[0],
                                json_pack("{sssososo}", "commit", lines[0], "author",
                                          clipped(lines[1], LINE_BYTES), "subject",
                                          clipped(lines[2], LINE_BYTES), "conflicts",
                                          touched = json_array()));
    }
    return true;
}

json_t *history_of_base(Repository *repository, char *const *conflicts) {
    json_auto_t *by_id = json_object();
    if ((*conflicts && !add_changes(by_id, repository, conflicts)) ||
        !add_changes(by_id, repository, NULL))
        return NULL;
    json_t *changes = json_array();
    const char *id;
    json_t *change;
    json_object_foreach (by_id, id, change)
        json_array_append(changes, change);
    return changes;
}

static json_t *messages_by_people(Repository *repository, const char *commit) {
    g_autoptr(GString) log = bounded(
        repository, WORDS("log", "-z", "--no-merges", "-500", "--format=%an <%ae>%n%B", commit));
    if (!log)
        return NULL;
    json_t *messages = json_array();
    EACH_RECORD (record, log) {
        const char *message = strchrnul(record, '\n');
        Span author = {record, (size_t)(message - record)};
        if (json_array_size(messages) < MAX_COMMITS && span_trim(span_of(message)).length &&
            !span_has(author, "[bot]") && !span_has(author, "@ship.invalid>"))
            json_array_append_new(messages, clipped(message, MESSAGE_BYTES));
    }
    return messages;
}

/* GitHub looks in these folders in this order, and takes the name in any case. */
static json_t *pull_request_template(Repository *repository, const char *commit) {
    g_autoptr(GString) files = bounded(
        repository, WORDS("ls-tree", "-z", "--name-only", commit, ".github/", ".", "docs/"));
    if (!files)
        return NULL;
    for (const char *const *folder = WORDS(".github/", "", "docs/"); *folder; folder++) {
        EACH_RECORD (path, files) {
            if (!g_str_has_prefix(path, *folder) ||
                !g_regex_match_simple("^pull_request_template(\\.(md|txt))?$",
                                      path + strlen(*folder), G_REGEX_CASELESS | G_REGEX_RAW, 0))
                continue;
            g_autoptr(GString) text = repository_file(repository, commit, path, TEMPLATE_BYTES);
            if (text || repository->action->error)
                return text ? clipped(text->str, TEMPLATE_BYTES) : NULL;
        }
    }
    return json_null();
}

json_t *git_inspect_history(Action *action, const json_t *argument) {
    const char *commit = json_text_at(argument, "sha");
    g_autoptr(Repository) repository = repository_open(action, "git");
    if (!repository || !repository_fetch(repository, WORDS(commit)))
        return NULL;
    json_auto_t *messages = messages_by_people(repository, commit);
    json_t *template = messages ? pull_request_template(repository, commit) : NULL;
    return template ? json_pack("{sOso}", "messages", messages, "template", template) : NULL;
}
