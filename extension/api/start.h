/* What starting any kind of session shares. */
#ifndef SHIP_API_START_H
#define SHIP_API_START_H

#include "store/sessions.h"

/* Starts a session that inherits nothing and has the longest deadline. False if its like is live.
 */
bool start_afresh(Session *session, Text actor);

#endif
