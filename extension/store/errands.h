/* What an errand knows of the session beside it. */
#ifndef SHIP_STORE_ERRANDS_H
#define SHIP_STORE_ERRANDS_H

#include "store/sessions.h"

/* Gives a loaded errand its pull request or ticket, which its row leaves to the session there. */
void errand_take_place(Session *errand);

/* Whether a session on the same pull request has work that it has not pushed. */
bool work_goes_on_beside(const Session *errand);
Text status_beside(const Session *errand);

#endif
