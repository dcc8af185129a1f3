/* The names of functions, types and modules that a diff brings or takes away. */
#ifndef SHIP_GUARD_NAMES_H
#define SHIP_GUARD_NAMES_H

#include "guard/diff.h"

typedef struct Name {
    uint64_t hash;
    bool lives_on;
} Name;

typedef MANY(Name) Names;

/* What the source no longer defines, and no longer mentions as far as the diff shows. */
Names names_gone(const Diff *diff);
/* What the tests newly define. */
Names names_of_new_helpers(const Diff *diff);
bool names_used_in(Names names, Span text);
/* What a line defines; empty if nothing. */
Span name_defined_by(const DiffLine *line);

#endif
