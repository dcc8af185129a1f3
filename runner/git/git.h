/* The actions that need git and no agent. */
#ifndef SHIP_GIT_H
#define SHIP_GIT_H

#include "action.h"

json_t *perform_merge_base(Action *action);
json_t *perform_carry(Action *action);
json_t *perform_push(Action *action);
json_t *perform_patch(Action *action);

/*
 * Whether `after` is exactly git's own merge of `before` with a commit of `base_branch`. If that
 * could not be found out, action->error is set too.
 */
bool git_is_clean_merge(Action *action, const char *branch, const char *before, const char *after,
                        const char *base_branch);

/* Whether `after` only makes the changes of `before` again, on a newer commit of these branches. */
bool git_only_rebases(Action *action, const char *before, const char *after,
                      const char *const *bases);

/* The part `lineage` of an inspection. */
json_t *git_inspect_lineage(Action *action, const json_t *argument);

/* Whether the push from `before` to `after` was that of `own`, which is {commit, bundle}. */
bool git_is_own_push(Action *action, const json_t *own, const char *before, const char *after);

/* The part `history` of an inspection. */
json_t *git_inspect_history(Action *action, const json_t *argument);

/* The part `undone`: which of these pushes a later head has taken back. */
json_t *git_inspect_undone(Action *action, const json_t *argument);

bool git_signs_commits(void);

/* For `ship doctor`: NULL if git can merge and commit, else the fault. Free it with g_free. */
char *git_check(void);

#endif
