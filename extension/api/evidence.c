/* The pure functions that show how sessions read CI's evidence. */
#include "postgres.h"

#include "access/htup_details.h"
#include "fmgr.h"
#include "funcapi.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"

#include "api/call.h"
#include "facts/judge.h"
#include "facts/read_log.h"

/* Judging compares the jobs that went wrong in pairs. A matrix has at most 256. */
#define JOBS_MAX 5000

static Json json_argument(FunctionCallInfo fcinfo, int n) {
    return json_of(PG_ARGISNULL(n) ? NULL : PG_GETARG_JSONB_P(n));
}

/* One page of a longer reply could hide the job that failed, so it counts as unreadable. */
static Json jobs_in(Json given) {
    Json jobs = json_is_object(given) ? json_get(given, "jobs") : given;

    return json_integer(given, "total_count") > json_count(jobs) ? NULL : jobs;
}

ENTRY_POINT(ship_judge_run) {
    Json run = json_argument(fcinfo, 0);
    Json jobs = jobs_in(json_argument(fcinfo, 1));

    if (PG_ARGISNULL(0))
        PG_RETURN_NULL();
    if (!json_is_object(run) || !json_absent(json_get(run, "workflow_runs")))
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("run must be one workflow run, as a JSON object"),
                errhint("Pass the reply of GET /repos/OWNER/REPO/actions/runs/ID."));
    if (json_count(jobs) > JOBS_MAX)
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                errmsg("a run may have at most %d jobs", JOBS_MAX),
                errhint("Pass only the jobs of the newest attempt."));
    PG_RETURN_TEXT_P(
        cstring_to_text(judgement_names[judge_run(run, jobs, json_argument(fcinfo, 2)).run]));
}

ENTRY_POINT(ship_read_log) {
    bytea *log = PG_GETARG_BYTEA_PP(0);
    const LogReading *reading = read_log(VARDATA_ANY(log), VARSIZE_ANY_EXHDR(log));
    TupleDesc columns;
    Datum values[3];
    bool nulls[3] = {false};

    if (get_call_result_type(fcinfo, NULL, &columns) != TYPEFUNC_COMPOSITE)
        elog(ERROR, "ship_read_log must return a row");
    values[0] = CStringGetTextDatum(log_cause_names[reading->cause]);
    values[1] = CStringGetTextDatum(reading->signature);
    values[2] = CStringGetTextDatum(
        pg_any_to_server(reading->excerpt, (int)strlen(reading->excerpt), PG_UTF8));
    PG_RETURN_DATUM(HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(columns), values, nulls)));
}
