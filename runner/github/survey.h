/* The parts of `inspect` that tell what a repository expects of a pull request. */
#ifndef SHIP_GITHUB_SURVEY_H
#define SHIP_GITHUB_SURVEY_H

#include "action.h"

json_t *inspect_survey(Action *action, const json_t *argument);
json_t *inspect_landing(Action *action, const json_t *argument);

#endif
