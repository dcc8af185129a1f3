/* What governs a session: the operator's settings, then ship.yml, then the mission's options. */
#ifndef SHIP_ENGINE_LIMITS_H
#define SHIP_ENGINE_LIMITS_H

#include "facts/json.h"
#include "store/sessions.h"

Limits operator_limits(void);
Limits session_limits(const Session *session);

/* By its path in ship.yml. */
Json session_setting(const Session *session, Text path);
Text role_setting(const Session *session, Role role, Text field);

#endif
