/* Applies reviewers' suggestions to a tree, so that no link or attribute has a say in it. */
#include <string.h>

#include "agent/run.h"
#include "git/tree.h"
#include "json_text.h"

#define MAX_FILE_BYTES ((size_t)16 << 20)
#define MAX_SUGGESTIONS 200

typedef struct Lines {
    gint64 first;
    gint64 last;
} Lines;

/* A plain file's "MODE blob ID\tPATH", or NULL. */
static char *entry_of(Repository *repository, const char *tree, const char *path) {
    int code;
    g_autofree char *entry =
        git_line(repository, (GitOptions){.code = &code}, WORDS("ls-tree", "-z", tree, "--", path));
    bool is_file =
        entry && g_str_has_prefix(entry, "100") && g_str_equal(strchr(entry, '\t') + 1, path);
    return is_file ? g_steal_pointer(&entry) : NULL;
}

static char *blob_of(const char *entry) {
    const char *id = entry + strlen("100644 blob ");
    return g_strndup(id, strcspn(id, "\t"));
}

static gint64 number_at(const GMatchInfo *match, int group) {
    g_autofree char *digits = g_match_info_fetch(match, group);
    return digits && *digits ? g_ascii_strtoll(digits, NULL, 10) : 1;
}

/* Moves the lines to where they are now. False if any of them has changed, or they were parted. */
static bool follow(Repository *repository, const char *then, const char *now, Lines *lines) {
    g_autoptr(GString) diff =
        git_output(repository, (GitOptions){0}, WORDS("diff", "-U0", "--text", then, now));
    g_autoptr(GRegex) hunk =
        g_regex_new("(?<=\\n)@@ -(\\d+),?(\\d*) \\+\\d+,?(\\d*) @@", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    gint64 shift = 0;
    if (!diff)
        return false;
    for (g_regex_match_full(hunk, diff->str, (gssize)diff->len, 0, 0, &match, NULL);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        gint64 removed = number_at(match, 2);
        /* A hunk that removes nothing names the line that it comes after. */
        gint64 first = number_at(match, 1) + !removed;
        if (first > lines->last)
            break;
        if (first + removed > lines->first)
            return false;
        shift += number_at(match, 3) - removed;
    }
    *lines = (Lines){lines->first + shift, lines->last + shift};
    return true;
}

/* Where the line after `count` whole lines begins, or -1 if the text has fewer. */
static gssize offset_after(const GString *text, gint64 count) {
    const char *at = text->str;
    const char *end = text->str + text->len;
    for (; count > 0; count--) {
        if (at == end)
            return -1;
        const char *newline = memchr(at, '\n', end - at);
        at = newline ? newline + 1 : end;
    }
    return at - text->str;
}

/* An empty suggestion deletes the lines. The last new line ends as the last old one did. */
static bool replace_lines(GString *file, Lines lines, const char *suggested) {
    gssize from = offset_after(file, lines.first - 1);
    gssize to = offset_after(file, lines.last);
    if (to < 0)
        return false;
    if (from == 0 && g_str_has_prefix(file->str, "\xEF\xBB\xBF") &&
        !g_str_has_prefix(suggested, "\xEF\xBB\xBF"))
        from = 3;
    const char *newline = memrchr(file->str, '\n', to);
    bool crlf = newline && newline > file->str && newline[-1] == '\r';
    g_autoptr(GString) text = g_string_new(suggested);
    g_string_replace(text, "\r\n", "\n", 0);
    if (text->len && text->str[text->len - 1] == '\n')
        g_string_truncate(text, text->len - 1);
    if (*suggested && file->str[to - 1] == '\n')
        g_string_append_c(text, '\n');
    if (crlf)
        g_string_replace(text, "\n", "\r\n", 0);
    g_string_insert_len(g_string_erase(file, from, to - from), from, text->str, (gssize)text->len);
    return true;
}

static bool store(Run *run, const char *entry, const GString *file) {
    g_autofree char *blob = git_line(run->repository, (GitOptions){.input = file},
                                     WORDS("hash-object", "-w", "--stdin"));
    if (!blob)
        return false;
    g_autoptr(GString) record = g_string_new(NULL);
    g_string_printf(record, "%.6s %s%s%c", entry, blob, strchr(entry, '\t'), 0);
    return changes_take(run, tree_with(run->repository, run->tree, record));
}

static bool has_commit(Repository *repository, const char *commit) {
    if (!is_commit_id(commit))
        return false;
    if (repository_fetch(repository, WORDS(commit)))
        return true;
    repository_forgive_missing(repository);
    return false;
}

static bool is_plain_path(const char *path) {
    return !g_regex_match_simple("(^|/)\\.{0,2}(/|$)|\\n", path, 0, 0);
}

static bool apply(Run *run, const json_t *suggestion) {
    Repository *repository = run->repository;
    const char *path = json_text_at(suggestion, "path");
    const char *commit = json_text_at(suggestion, "commit");
    const char *text = json_string_value(json_object_get(suggestion, "text"));
    Lines lines = {json_integer_at(suggestion, "from_line"),
                   json_integer_at(suggestion, "to_line")};
    if (!text || lines.first < 1 || lines.last < lines.first || lines.last > G_MAXINT32 ||
        !is_plain_path(path) || !has_commit(repository, commit))
        return false;
    g_autofree char *then = entry_of(repository, commit, path);
    g_autofree char *now = then ? entry_of(repository, run->tree, path) : NULL;
    if (!now)
        return false;
    g_autofree char *old_blob = blob_of(then);
    g_autofree char *new_blob = blob_of(now);
    g_autoptr(GString) file = repository_file(repository, run->tree, path, MAX_FILE_BYTES);
    return file && file->len <= MAX_FILE_BYTES && follow(repository, old_blob, new_blob, &lines) &&
           replace_lines(file, lines, text) && store(run, now, file);
}

/* A change to a file in conflict could pass for its resolution. */
static bool is_in_conflict(const Run *run, const json_t *suggestion) {
    return run->merge.conflicts && g_strv_contains((const char *const *)run->merge.conflicts,
                                                   json_text_at(suggestion, "path"));
}

bool suggestions_apply(Run *run) {
    const json_t *suggestions = json_object_get(run->action->args, "suggestions");
    json_auto_t *applied = json_array();
    for (size_t i = 0;
         i < MIN(json_array_size(suggestions), MAX_SUGGESTIONS) && !run->action->error; i++) {
        const json_t *suggestion = json_array_get(suggestions, i);
        if (!is_in_conflict(run, suggestion) && apply(run, suggestion))
            json_array_append_new(applied, json_integer((json_int_t)i));
    }
    if (suggestions || !run->harness.spec)
        json_object_set(run->report, "applied", applied);
    return !run->action->error;
}
