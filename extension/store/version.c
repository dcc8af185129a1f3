#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_extension.h"
#include "commands/extension.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/inval.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "store/version.h"

/* pg_extension sends no invalidations, but no version comes or goes without changing a function. */
static uint64 function_changes, current_as_of;

static void count_change(Datum unused, int cache, uint32 hash) {
    function_changes++;
}

/* NULL if ship is not installed. */
static const char *installed_version(void) {
    Relation catalog = table_open(ExtensionRelationId, AccessShareLock);
    const char *version = NULL;
    bool is_null = false;
    ScanKeyData name;

    ScanKeyInit(&name, Anum_pg_extension_extname, BTEqualStrategyNumber, F_NAMEEQ,
                CStringGetDatum("ship"));
    SysScanDesc scan = systable_beginscan(catalog, ExtensionNameIndexId, true, NULL, 1, &name);
    HeapTuple row = systable_getnext(scan);

    if (HeapTupleIsValid(row))
        version = TextDatumGetCString(
            heap_getattr(row, Anum_pg_extension_extversion, RelationGetDescr(catalog), &is_null));
    systable_endscan(scan);
    table_close(catalog, AccessShareLock);
    return version;
}

bool schema_is_current(int level) {
    const char *installed = installed_version();

    if (installed == NULL || strcmp(installed, SHIP_VERSION) == 0)
        return true;
    ereport(
        level, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
        errmsg("this database has ship %s, but the server has loaded %s", installed, SHIP_VERSION),
        errdetail("ship does no work here until they match."),
        errhint("As a superuser, run ALTER EXTENSION ship UPDATE in this database. If the "
                "server's is the older, install the newer and restart the server."));
    return false;
}

void require_current_schema(void) {
    if (function_changes == 0) {
        CacheRegisterSyscacheCallback(PROCOID, count_change, 0);
        function_changes = 1;
    }
    uint64 as_of = function_changes;

    /* An older install script starts the worker too. */
    if (current_as_of != as_of && !creating_extension && schema_is_current(ERROR))
        current_as_of = as_of;
}
