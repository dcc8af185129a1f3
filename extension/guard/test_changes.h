/* Tells changes that weaken a test from those that add, move, merge or retire one. */
#ifndef SHIP_GUARD_TEST_CHANGES_H
#define SHIP_GUARD_TEST_CHANGES_H

#include "guard/names.h"

/* Excuses removed lines whose feature is gone, or whose work other lines have taken over. */
void excuse_removals(DiffFile *file, Names gone, Names helpers);

/* Each says how much of its subject one line holds. */
long weigh_test_cases(const DiffFile *file, const DiffLine *line);
long weigh_lost_assertions(const DiffFile *file, const DiffLine *line);
long weigh_skips(const DiffFile *file, const DiffLine *line);
long weigh_focus(const DiffFile *file, const DiffLine *line);
long weigh_swallowing(const DiffFile *file, const DiffLine *line);

/* The first loose assertion that stands in for an exact one, or NULL. */
const DiffLine *test_line_loosened(const DiffFile *file);
/* The first test line that now lies inside a block comment, or NULL. */
const DiffLine *test_line_commented_out(const DiffFile *file);

#endif
