/* A git diff as files and lines, with moved lines paired up. Blank lines are left out. */
#ifndef SHIP_GUARD_DIFF_H
#define SHIP_GUARD_DIFF_H

#include "guard/file_role.h"

typedef enum Move {
    MOVE_NONE,
    MOVE_WITHIN_FILE,
    MOVE_ACROSS_FILES
} Move;

typedef struct DiffLine {
    Span text;   /* trimmed, and cut short if very long */
    Span parent; /* the test or the setting that it belongs to, where the diff shows that */
    unsigned short indent;
    char sign;        /* '+', '-', ' ', or '@' for the context in a hunk's header */
    bool in_conflict; /* between the markers of a merge conflict that the diff resolves */
    Move move;
} DiffLine;

typedef struct DiffFile {
    Span old_path;
    Span new_path;
    DiffLine *lines;
    size_t line_count;
    FileRole role;
    bool created;
    bool deleted;
} DiffFile;

typedef struct Diff {
    DiffFile *files;
    DiffLine *lines;
    size_t file_count;
    size_t line_count;
} Diff;

/* Keeps the lines of only those files that have a role. False if there are too many. */
bool diff_read(Span text, Diff *diff);
void diff_free(Diff *diff);

#endif
