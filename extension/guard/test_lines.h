/* Recognises the parts of a test, across languages and frameworks. */
#ifndef SHIP_GUARD_TEST_LINES_H
#define SHIP_GUARD_TEST_LINES_H

#include "guard/diff.h"

/* Gives each line its test as parent, and marks tests that went to another file under a new name.
 */
void test_lines_annotate(DiffFile *file);
bool line_is_comment(Span text);

/* Each says how much of its subject one line holds. */
long weigh_test_cases(const DiffFile *file, const DiffLine *line);
long weigh_assertions(const DiffFile *file, const DiffLine *line);
long weigh_skips(const DiffFile *file, const DiffLine *line);
long weigh_focus(const DiffFile *file, const DiffLine *line);

/* The first test line that now lies inside a block comment, or NULL. */
const DiffLine *test_line_commented_out(const DiffFile *file);

#endif
