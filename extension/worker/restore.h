/* Keeps the worker away from half-restored tables. */
#ifndef SHIP_WORKER_RESTORE_H
#define SHIP_WORKER_RESTORE_H

#include "nodes/parsenodes.h"

/* If this loads one of ship's tables, the worker stands by until the connection closes. */
void restore_notice_copy(const CopyStmt *copy);

/* False while a restore is under way; otherwise none begins until this transaction ends. */
bool restore_exclude(void);

#endif
