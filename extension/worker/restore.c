#include "postgres.h"

#include "catalog/dependency.h"
#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "commands/extension.h"
#include "miscadmin.h"
#include "storage/lock.h"
#include "utils/acl.h"

#include "worker/registry.h"
#include "worker/restore.h"

/* SQL's advisory locks are of kinds 1 and 2, so no user can take this one. */
#define LOCK_KIND 0x5348

static LOCKTAG restore_lock(void) {
    LOCKTAG tag;

    SET_LOCKTAG_ADVISORY(tag, MyDatabaseId, 0, 0, LOCK_KIND);
    return tag;
}

static bool loads_our_table(const CopyStmt *copy) {
    if (!copy->is_from || !copy->relation)
        return false;
    Oid extension = get_extension_oid("ship", true);
    Oid table = RangeVarGetRelid(copy->relation, NoLock, true);

    return OidIsValid(extension) && getExtensionOfObject(RelationRelationId, table) == extension &&
           pg_class_aclcheck(table, GetUserId(), ACL_INSERT) == ACLCHECK_OK;
}

void restore_notice_copy(const CopyStmt *copy) {
    LOCKTAG tag = restore_lock();

    if (!loads_our_table(copy) || LockAcquire(&tag, ShareLock, true, false) != LOCKACQUIRE_OK)
        return;
    registry_tick_after_exit(MyDatabaseId);
    ereport(NOTICE, errmsg("ship's timers wait until this connection closes"),
            errdetail("It is loading ship's tables."));
}

bool restore_exclude(void) {
    LOCKTAG tag = restore_lock();

    return LockAcquire(&tag, ExclusiveLock, false, true) != LOCKACQUIRE_NOT_AVAIL;
}
