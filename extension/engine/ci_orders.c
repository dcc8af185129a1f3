#include "postgres.h"

#include "engine/ci_orders.h"

void put_ci(Document *args, Text key, Text sha, const CiEvidence *known) {
    open_object(args, key);
    put_text(args, "sha", sha);
    open_array(args, "known_jobs");
    EACH (finding, known->findings) {
        if (finding->log_read && blank(finding->job))
            put_integer(args, NULL, finding->id);
        else if (finding->log_read)
            put_text(args, NULL, finding->job);
    }
    close_array(args);
    close_object(args);
}

static void put_check(Document *args, Text key, const State *state, const Finding *finding) {
    open_object(args, key);
    put_integer(args, "id", finding->id);
    put_text(args, "name", finding->name);
    put_text(args, "sha", blank(state->head) ? state->repair.commit : state->head);
    put_text(args, "url", finding->link);
    close_object(args);
}

static void put_log(Document *args, const State *state, int64_t id) {
    EACH (finding, state->evidence.ci.findings)
        if (finding->id == id && !blank(finding->job)) {
            put_check(args, NULL, state, finding);
            return;
        }
    put_integer(args, NULL, id);
}

/* The failed jobs of one check share its log. */
void put_logs(Document *args, const State *state) {
    int64_t last = 0;

    open_array(args, "logs");
    EACH (failure, state->order.failures) {
        if (failure->job != 0 && failure->job != last)
            put_log(args, state, failure->job);
        last = failure->job;
    }
    close_array(args);
}

void put_rerun(Document *args, const State *state) {
    put_integer(args, "run", state->order.run);
    put_integer(args, "attempt", state->order.attempt);
    EACH (finding, state->evidence.ci.findings)
        if (finding->run == state->order.run &&
            (finding->subject == SUBJECT_CHECK || finding->subject == SUBJECT_STATUS)) {
            put_check(args, "check", state, finding);
            return;
        }
}
