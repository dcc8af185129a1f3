/* What a red check is about, and whether its words give an agent anything to work from. */
#ifndef SHIP_WORKFLOWS_CONCERN_H
#define SHIP_WORKFLOWS_CONCERN_H

#include "policy/values.h"

#define CONCERNS(X)                                                                                \
    X(CONCERN_CODE, "code")                                                                        \
    X(CONCERN_AGREEMENT, "agreement")                                                              \
    X(CONCERN_SIGN_OFF, "sign_off")                                                                \
    X(CONCERN_TITLE, "title")                                                                      \
    X(CONCERN_COMMITS, "commits")                                                                  \
    X(CONCERN_LABELS, "labels")                                                                    \
    X(CONCERN_DESCRIPTION, "description")                                                          \
    X(CONCERN_ACCOUNT, "account") /* a quota, a payment or an authorisation */
NAMED_ENUM(Concern, concern_names, CONCERNS);

/* Of another App's check, or a status. */
Concern concern_of_check(Text name);
/* Of a job of GitHub Actions, by the names of its failed step, itself and its workflow. */
Concern concern_of_job(Text step, Text job, Text workflow);

/* These read the first few kilobytes of a check's description or summary. */
bool words_show_a_fault(Text words);
bool words_blame_the_account(Text words);
bool words_blame_the_machine(Text words);

#endif
