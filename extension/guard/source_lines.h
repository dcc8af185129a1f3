/* Finds what checks the code inside source files: their own tests, and suppressions. */
#ifndef SHIP_GUARD_SOURCE_LINES_H
#define SHIP_GUARD_SOURCE_LINES_H

#include "guard/diff.h"

/* Sets in_inline_test. */
void source_lines_annotate(DiffFile *file);
/* Whether the diff changes a test that the file held, or adds a suppression. */
bool source_is_guarded(const DiffFile *file);
/* Counts a suppression that covers code which was there before. */
long weigh_suppressions(const DiffFile *file, const DiffLine *line);

#endif
