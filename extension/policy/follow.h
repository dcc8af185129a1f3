/* A follow is a standing order on a pull request. It starts the next session when there is work. */
#ifndef SHIP_POLICY_FOLLOW_H
#define SHIP_POLICY_FOLLOW_H

#include "policy/policy.h"

#define COURSES(X)                                                                                 \
    X(COURSE_UNKNOWN, "") /* the facts cannot say */                                               \
    X(COURSE_WATCH, "watching")                                                                    \
    X(COURSE_QUIET, "waiting-for-quiet")                                                           \
    X(COURSE_HOLD, "held")                                                                         \
    X(COURSE_START, "working")
NAMED_ENUM(Course, course_names, COURSES);

/* What follows a session that has ended. */
typedef struct Sequel {
    Course course;
    Text detail;
    Millis due_at;     /* when to look again at the latest; 0 if only news matters */
    bool needs_pushes; /* to be read before the course is known */
} Sequel;

/* Changes *state, which is the ended session's. */
Sequel policy_follow(State *state, const Facts *facts, const Limits *limits, Millis now);

/* Gives a session that a follow starts what the last one spent and tried. After policy_inherit. */
void policy_carry_on(State *state, const State *earlier);

/* Whether a push has made void what a live session is doing in the sandbox. */
bool policy_is_overtaken(const State *state, const Facts *facts);

#endif
