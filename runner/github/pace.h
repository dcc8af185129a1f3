/* What GitHub's rate limits ask of each credential: spaced writes, and a budget to share. */
#ifndef SHIP_GITHUB_PACE_H
#define SHIP_GITHUB_PACE_H

#include "action.h"
#include "github/transport.h"

/* NULL, or what is wrong with SHIP_WRITE_GAP_MS. */
const char *pace_setup(void);

/* Waits for the credential's next turn, among all runners. False if the action is cancelled. */
bool pace_await_write(Action *action, const char *credential);

void pace_note_reply(const char *credential, const char *owner, const HttpReply *reply);

/* The budgets that have changed since the last call, for ship_budget, or NULL. */
json_t *pace_take_budgets(void);

#endif
