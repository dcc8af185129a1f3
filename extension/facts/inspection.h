/* Turns an inspection's result, which is GitHub's REST replies and logs, into evidence. */
#ifndef SHIP_FACTS_INSPECTION_H
#define SHIP_FACTS_INSPECTION_H

#include "facts/json.h"
#include "policy/state.h"

/* Text too bulky for the session's state. */
typedef struct Artifact {
    Text kind, key, body;
} Artifact;

typedef MANY(Artifact) Artifacts;

typedef struct Inspection {
    Evidence evidence;
    Artifacts artifacts;
    Text config; /* JSON; blank if there is no ship.yml */
    Texts warnings;
} Inspection;

#define WORKFLOWS_FOLDER ".github/workflows/"

/* The state's order says what was asked. */
Inspection read_inspection(Json result, const State *state);

/* The files to read from the default branch. */
Texts config_paths(void);

/* Checks text in ship.yml's shape. Returns it as JSON, or NULL with the cause in *error. */
Text read_settings(Text text, Text source, Texts *warnings, Text *error);

/* Adds each login, with whether the runner's `people` gives it write access. */
void read_people(Json permissions, Texts logins, Evidence *evidence);

Pushes read_pushes(Json listed);

/* survey.c */
Survey read_survey(Json survey, const State *state, Texts changed_files);

/* ci.c. Log excerpts go to `excerpts`, which is NULL for the base. */
CiEvidence read_ci(Json ci, Artifacts *excerpts);

#endif
