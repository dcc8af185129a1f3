/* The one process per cluster that starts the databases' workers. */
#ifndef SHIP_WORKER_LAUNCHER_H
#define SHIP_WORKER_LAUNCHER_H

void launcher_install(void);

#endif
