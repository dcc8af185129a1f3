#include "guard/diff.h"

#include <stdint.h>
#include <stdlib.h>

#define MAX_LINE_BYTES 500
#define MAX_LINES 100000
#define FILE_HEADER "diff --git "

typedef struct Change {
    uint64_t hash;
    const DiffFile *file;
    DiffLine *line;
} Change;

static Span read_path(Span text) {
    text = span_take_until(&text, "\t\r");
    if (span_take(&text, "\""))
        span_take_end(&text, WORDS("\""));
    return text;
}

static void start_file(Diff *diff, Span names) {
    /* Both names are the same, unless rename lines follow. */
    Span path = read_path(span_first(names, names.length / 2));
    span_take(&path, "a/");
    diff->files[diff->file_count++] = (DiffFile){.old_path = path,
                                                 .new_path = path,
                                                 .lines = diff->lines + diff->line_count,
                                                 .role = file_role(path)};
}

static void read_header(DiffFile *file, Span line) {
    file->deleted |= span_like(line, WORDS("deleted file mode*", "+++ /dev/null*"));
    file->created |= span_like(line, WORDS("new file mode*", "--- /dev/null*", "copy from *"));
    if (span_take(&line, "rename from "))
        file->old_path = read_path(line);
    else if (span_take_any(&line, WORDS("rename to ", "copy to ")))
        file->new_path = read_path(line);
    else
        return;
    file->role = file_role(file->new_path);
}

static void add_line(Diff *diff, DiffFile *file, Span line) {
    char sign = span_at(line, 0);
    Span text = span_from(line, 1);
    if (sign == '@')
        text = span_from(text, span_find(text, span_of(" @@")) + 3);
    Span content = span_trim(span_first(text, MAX_LINE_BYTES));
    if (sign != '@' && (content.length == 0 || !ascii_among(sign, "+- ")))
        return;
    bool in_conflict = file->line_count > 0 && file->lines[file->line_count - 1].in_conflict;
    if (span_like(line, WORDS("-<<<<<<< *", "->>>>>>> *")))
        in_conflict = span_at(line, 1) == '<';
    diff->lines[diff->line_count++] =
        (DiffLine){.text = content,
                   .parent = span_of(""),
                   .indent = (unsigned short)(sign == '@' ? 0 : content.start - text.start),
                   .sign = sign,
                   .in_conflict = in_conflict};
    file->line_count++;
}

/* FNV-1a, blind to what formatters change. */
static uint64_t fingerprint(const DiffFile *file, Span text) {
    uint64_t hash = 0xCBF29CE484222325U ^ (file->role == FILE_SOURCE ? FILE_TEST : file->role);
    for (size_t i = 0; i < text.length; i++)
        if (!ascii_among(text.start[i], " \t'\";"))
            hash = (hash ^ (unsigned char)text.start[i]) * 0x100000001B3U;
    return hash;
}

static int compare_changes(const void *left, const void *right) {
    const Change *a = left;
    const Change *b = right;
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

static void pair_run(Change *run, size_t count, Move move) {
    size_t added = 0;
    for (size_t removed = 0; removed < count; removed++) {
        if (run[removed].line->sign != '-' || run[removed].line->move != MOVE_NONE)
            continue;
        while (added < count &&
               (run[added].line->sign != '+' || run[added].line->move != MOVE_NONE))
            added++;
        if (added == count)
            return;
        run[removed].line->move = run[added].line->move = move;
    }
}

static void pair_equal_changes(Change *changes, size_t count, Move move) {
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && changes[end].hash == changes[first].hash &&
               (move == MOVE_ACROSS_FILES || changes[end].file == changes[first].file))
            end++;
        pair_run(changes + first, end - first, move);
    }
}

static bool find_moves(Diff *diff) {
    Change *changes = calloc(diff->line_count + 1, sizeof *changes);
    size_t count = 0;
    if (!changes)
        return false;
    for (const DiffFile *file = diff->files; file < diff->files + diff->file_count; file++)
        for (DiffLine *line = file->lines; line < file->lines + file->line_count; line++)
            if (ascii_among(line->sign, "+-"))
                changes[count++] = (Change){fingerprint(file, line->text), file, line};
    qsort(changes, count, sizeof *changes, compare_changes);
    pair_equal_changes(changes, count, MOVE_WITHIN_FILE);
    pair_equal_changes(changes, count, MOVE_ACROSS_FILES);
    free(changes);
    return true;
}

bool diff_read(Span text, Diff *diff) {
    *diff = (Diff){.files = calloc(span_count(text, FILE_HEADER) + 1, sizeof(DiffFile)),
                   .lines = calloc(span_count(text, "\n") + 1, sizeof(DiffLine))};
    if (!diff->files || !diff->lines)
        return false;
    bool in_hunks = false;
    while (text.length > 0) {
        /* Only LF ends a line: a lone CR is part of a file's content. */
        Span line = span_take_field(&text, "\n");
        if (span_take(&line, FILE_HEADER)) {
            start_file(diff, line);
            in_hunks = false;
        } else if (diff->file_count > 0) {
            DiffFile *file = &diff->files[diff->file_count - 1];
            in_hunks |= span_starts(line, "@@");
            if (!in_hunks)
                read_header(file, line);
            else if (file->role & ~FILE_FIXTURE)
                add_line(diff, file, line);
        }
    }
    return diff->line_count <= MAX_LINES && find_moves(diff);
}

void diff_free(Diff *diff) {
    free(diff->files);
    free(diff->lines);
    *diff = (Diff){0};
}
