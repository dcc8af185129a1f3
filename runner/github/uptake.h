/* What the rules under `follow` in ship.yml are read from, and held against. */
#ifndef SHIP_GITHUB_UPTAKE_H
#define SHIP_GITHUB_UPTAKE_H

#include "action.h"

/* Adds what a rule can ask about a pull request, from GitHub's form of it, to `picked`. */
void pull_describe(json_t *picked, const json_t *pull);

/* The part `pull` of an inspection: that description, and the events that added its labels. */
json_t *inspect_pull(Action *action, const json_t *argument);

/* Adds `settings` to a poll's result if ship.yml has changed. False if GitHub failed. */
bool poll_settings(Action *action, json_t *result);

#endif
