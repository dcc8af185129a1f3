#include "postgres.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "access/xlog.h"
#include "catalog/pg_database.h"
#include "commands/dbcommands.h"
#include "commands/defrem.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "storage/proc.h"
#include "storage/procarray.h"
#include "tcop/utility.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"
#include "utils/timestamp.h"

#include "worker/commands.h"
#include "worker/registry.h"
#include "worker/restore.h"

/* As long as the server itself waits for a database's other users. */
#define EVICTION_WAIT_MS 5000

static ProcessUtility_hook_type next_hook;

/* The databases that get a new worker when this transaction ends, however it does. */
static List *touched;

static void restart_touched(XactEvent event, void *unused) {
    ListCell *cell;

    if (event != XACT_EVENT_COMMIT && event != XACT_EVENT_ABORT && event != XACT_EVENT_PREPARE)
        return;
    foreach (cell, touched)
        registry_restart_at(lfirst_oid(cell), 0);
    list_free(touched);
    touched = NIL;
}

static void touch(Oid database) {
    MemoryContext caller = MemoryContextSwitchTo(TopMemoryContext);
    touched = list_append_unique_oid(touched, database);
    MemoryContextSwitchTo(caller);
}

/* Someone whose command is about to be refused must not be able to stop a worker with it. */
static bool may_evict(Oid database, bool to_copy) {
    HeapTuple tuple = SearchSysCache1(DATABASEOID, ObjectIdGetDatum(database));

    if (!HeapTupleIsValid(tuple))
        return false;
    Form_pg_database row = (Form_pg_database)GETSTRUCT(tuple);
    bool allowed = has_privs_of_role(GetUserId(), row->datdba) || (to_copy && row->datistemplate);
    ReleaseSysCache(tuple);
    return allowed;
}

static bool is_connected(int pid, Oid database) {
    const PGPROC *process = BackendPidGetProc(pid);

    return process && process->databaseId == database;
}

/* Takes the lock that the command is about to take, which keeps any new worker from connecting. */
static void evict(const char *name, LOCKMODE mode) {
    Oid database = get_database_oid(name, true);

    if (!may_evict(database, mode == ShareLock))
        return;
    LockSharedObject(DatabaseRelationId, database, 0, mode);
    if (registry_state(database) != WORKER_RUNNING)
        return;
    touch(database);
    int pid = registry_restart_at(database, GetCurrentTimestamp() + USECS_PER_MINUTE);
    for (int waited = 0; waited < EVICTION_WAIT_MS && is_connected(pid, database); waited++) {
        CHECK_FOR_INTERRUPTS();
        pg_usleep(1000);
    }
}

static const char *option(List *options, const char *name) {
    ListCell *cell;

    foreach (cell, options) {
        DefElem *element = lfirst_node(DefElem, cell);

        if (element->arg && strcmp(element->defname, name) == 0)
            return defGetString(element);
    }
    return NULL;
}

/* COPY apart, these commands fail while anyone, a worker included, is in the database. */
static void make_way(Node *command) {
    if (IsA(command, CopyStmt)) {
        restore_notice_copy(castNode(CopyStmt, command));
    } else if (IsA(command, DropdbStmt)) {
        evict(castNode(DropdbStmt, command)->dbname, AccessExclusiveLock);
    } else if (IsA(command, CreatedbStmt)) {
        const char *template = option(castNode(CreatedbStmt, command)->options, "template");

        evict(template ? template : "template1", ShareLock);
    } else if (IsA(command, RenameStmt)) {
        const RenameStmt *rename = castNode(RenameStmt, command);

        if (rename->renameType == OBJECT_DATABASE)
            evict(rename->subname, AccessExclusiveLock);
    } else if (IsA(command, AlterDatabaseStmt)) {
        const AlterDatabaseStmt *alter = castNode(AlterDatabaseStmt, command);

        if (option(alter->options, "tablespace"))
            evict(alter->dbname, AccessExclusiveLock);
    }
}

/* A copy may hold ship; and a process reads its database's settings only when it connects. */
static const char *database_changed_by(Node *command) {
    if (IsA(command, CreatedbStmt))
        return castNode(CreatedbStmt, command)->dbname;
    if (IsA(command, AlterDatabaseStmt))
        return castNode(AlterDatabaseStmt, command)->dbname;
    if (IsA(command, AlterDatabaseSetStmt))
        return castNode(AlterDatabaseSetStmt, command)->dbname;
    if (IsA(command, DropStmt) && castNode(DropStmt, command)->removeType == OBJECT_EXTENSION)
        return get_database_name(MyDatabaseId);
    return NULL;
}

static void process_utility(PlannedStmt *statement, const char *text, bool read_only_tree,
                            ProcessUtilityContext context, ParamListInfo parameters,
                            QueryEnvironment *environment, DestReceiver *destination,
                            QueryCompletion *completion) {
    const char *changed = database_changed_by(statement->utilityStmt);

    if (!RecoveryInProgress())
        make_way(statement->utilityStmt);
    (next_hook ? next_hook : standard_ProcessUtility)(
        statement, text, read_only_tree, context, parameters, environment, destination, completion);
    if (changed) {
        CommandCounterIncrement();
        touch(get_database_oid(changed, false));
    }
}

void commands_install(void) {
    next_hook = ProcessUtility_hook;
    ProcessUtility_hook = process_utility;
    RegisterXactCallback(restart_touched, NULL);
}
