/* Recognises the parts of a test, across languages and frameworks. */
#ifndef SHIP_GUARD_TEST_LINES_H
#define SHIP_GUARD_TEST_LINES_H

#include "guard/diff.h"

/* Gives each line its test as parent. */
void test_lines_annotate(DiffFile *file);

bool line_is_comment(Span text);
bool line_is_attribute(Span text);
bool line_starts_case(Span text);
/* Whether it runs one test on many inputs. */
bool line_starts_table(Span text);
bool line_asserts(Span text);
/* Whether an assertion accepts many values. */
bool line_asserts_loosely(Span text);
bool line_skips(Span text);
bool line_focuses(Span text);

#endif
