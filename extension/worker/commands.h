/* Keeps workers out of the way of commands on whole databases, and abreast of them. */
#ifndef SHIP_WORKER_COMMANDS_H
#define SHIP_WORKER_COMMANDS_H

void commands_install(void);

#endif
