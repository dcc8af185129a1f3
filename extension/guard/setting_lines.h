/* Recognises the lines of CI files, tool settings and ship.yml that decide what must pass. */
#ifndef SHIP_GUARD_SETTING_LINES_H
#define SHIP_GUARD_SETTING_LINES_H

#include "guard/diff.h"

/* Gives each line the line that it is nested under as parent. */
void setting_lines_annotate(DiffFile *file);

/* Each says how much of its subject one line holds. */
long weigh_tolerance(const DiffFile *file, const DiffLine *line);
long weigh_switches_off(const DiffFile *file, const DiffLine *line);
long weigh_checks(const DiffFile *file, const DiffLine *line);
long weigh_whole_suites(const DiffFile *file, const DiffLine *line);
long weigh_workflow_parts(const DiffFile *file, const DiffLine *line);
long weigh_rules_off(const DiffFile *file, const DiffLine *line);
long weigh_listed_tests(const DiffFile *file, const DiffLine *line);
long weigh_selections(const DiffFile *file, const DiffLine *line);
long weigh_exclusions(const DiffFile *file, const DiffLine *line);
long weigh_strictness(const DiffFile *file, const DiffLine *line);
long weigh_thresholds(const DiffFile *file, const DiffLine *line);
bool line_sets_ship_gate(const DiffLine *line);

#endif
