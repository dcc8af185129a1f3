/* What the server runs when it loads the library. */
#include "postgres.h"

#include "fmgr.h"

#include "engine/settings.h"
#include "worker/wake.h"

PG_MODULE_MAGIC;

#if PG_VERSION_NUM < 160000
void _PG_init(void);
#endif

void _PG_init(void) {
    settings_define();
    worker_install();
}
