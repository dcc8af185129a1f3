/*
 * Plays seeded random histories through the policy, and holds each decision against the truth.
 * Usage: policy [HISTORIES [FIRST_SEED]]
 */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "simulation/world.h"

#define HISTORIES 100000
#define ROUGH_STEPS 40
#define CALM_STEPS 400
#define ARENA_BYTES ((size_t)64 << 20)

typedef enum Property {
    NO_FALSE_READY,
    NO_UNWANTED_MERGE,
    NO_QUEUE_UNWATCHED,
    NO_WEAKENING_UNSEEN,
    NO_WRONG_ATTEMPT_PUSHED,
    NO_NEEDLESS_WAIT,
    NO_AGENT_ON_UNTESTED_CODE,
    NO_FAILURE_UNSEEN,
    ALWAYS_A_WAKE_UP,
    ALWAYS_SETTLES,
    NO_WRITE_OVER_A_PERSON,
    NO_INSTRUCTION_LOST,
    BOUNDED_WORK,
    PROPERTIES
} Property;

static struct {
    const char *name;
    long tried, broken, first_seed;
} properties[PROPERTIES] = {
    {.name = "ready and merge only when it is true"},
    {.name = "a merge has a test behind it, and everyone's leave"},
    {.name = "a session stays in the merge queue only while it would merge"},
    {.name = "a suspect commit is pushed only after a person's resume"},
    {.name = "an attempt that fails in the sandbox as in CI is not pushed for its own sake"},
    {.name = "no check is called missing when all have passed, and what may merge does"},
    {.name = "a fix is launched only for a step that failed on the code"},
    {.name = "a wait on a real failure is timed, or names it to a person"},
    {.name = "a live session has a next wake-up"},
    {.name = "once nothing goes wrong, a session ends or asks for a person"},
    {.name = "nothing is written to a closed PR, a paused session or over a person's push"},
    {.name = "no session is ready with an instruction not carried out"},
    {.name = "re-runs, rounds and budgets stay within their bounds"},
};

/* What a local commit does, with those before it in its round. */
typedef struct Draft {
    Text commit;
    bool mends, merges;
    bool weakens, guards; /* it disables the jobs that fail, or touches a test */
    bool only_tries;      /* it was shown to fail as in CI, and does nothing else */
} Draft;

typedef struct Play {
    long seed;
    World world;
    State state;
    Limits limits;
    Decision decision;
    int64_t reviewed, verified; /* the commits that the reviewer and QA passed */
    int64_t adopted;            /* a person's pushes up to this one are accepted */
    bool adopts;
    int instructions, instructions_seen;
    MANY(Draft) drafts;
    bool released;     /* a person has resumed since the last commit was made */
    int64_t guarded;   /* the newest pushed commit that touches a test */
    bool owed[CHECKS]; /* an agent was sent to fix it, and it has not passed since */
    bool ran[CHECKS];  /* on some head */
    bool waived;       /* an instruction answered checks-missing */
} Play;

static char arena[ARENA_BYTES];
static size_t arena_used;

void *arena_alloc(size_t size) {
    void *start = arena + arena_used;

    arena_used += (size + 7) & ~(size_t)7;
    if (arena_used > sizeof(arena))
        abort();
    return memset(start, 0, size);
}

static void expect(const Play *play, Property property, bool holds) {
    properties[property].tried++;
    if (!holds && properties[property].broken++ == 0)
        properties[property].first_seed = play->seed;
}

static Text check_name(int check) {
    assert(check < CHECKS);
    return check_names[check];
}

static bool has_passed(const World *world, int check) {
    return world->jobs[check].fate == PASSED && !world->retargeted;
}

/* A failure on the base can hide the pull request's own, unless other checks are the named proof.
 */
static bool required_checks_passed(const World *world) {
    int required = 0;
    int passed = 0;

    for (int i = 0; i < world->check_count; i++) {
        required += world->required[i];
        passed += world->required[i] && has_passed(world, i);
    }
    return required > 0 && passed == required;
}

static bool is_excused(const Play *play, int check) {
    const World *world = &play->world;
    const Job *job = &world->jobs[check];

    assert(check < CHECKS);
    if (!world->required[check] && texts_have(play->limits.ignored_checks, check_name(check)))
        return true;
    if (job->fate == SKIPPED && !world->retargeted)
        return !play->owed[check] || play->waived;
    if (world->required[check])
        return false;
    /* Nothing can show that another system's check is to come, if it has never been seen. */
    if (world->external[check] && (job->fate == UNSTARTED || world->retargeted))
        return !(world->known[check] || world->seen[check]) || play->waived;
    return world->filtered[check] ||
           (job->fate == CODE_FAILED && job->bug == world->base_bugs[check] &&
            required_checks_passed(world));
}

static bool is_truly_ready(const Play *play) {
    const World *world = &play->world;

    for (int i = 0; i < world->check_count; i++)
        if (!has_passed(world, i) && !is_excused(play, i))
            return false;
    for (int i = 0; i < THREADS; i++)
        if (world->remarks[i] > world->answered[i])
            return false;
    return world->is_open && !world->draft && !world->conflicting &&
           !(world->behind && world->strict && !world->has_queue) &&
           (world->approved || !world->needs_approval) &&
           (play->state.kind != KIND_MISSION ||
            (play->reviewed == world->head && play->verified == world->head));
}

static bool is_merge_wanted(const Play *play) {
    const World *world = &play->world;
    bool tested = false;

    for (int i = 0; i < world->check_count; i++)
        tested |= has_passed(world, i);
    for (int i = 0; i < THREADS; i++)
        if (world->holds[i] || (world->remarks[i] != 0 && !world->settled[i]))
            return false;
    return tested && play->limits.auto_merge && !play->state.by_mention && !world->labelled &&
           !world->stacked && world->approved_commit >= play->guarded;
}

static bool has_dropped_test(const Play *play) {
    for (int i = 0; i < play->world.check_count; i++)
        if ((play->ran[i] && play->world.jobs[i].fate == SKIPPED) ||
            (play->waived && !has_passed(&play->world, i)))
            return true;
    return false;
}

static bool deserves_agent(const World *world, const Failure *failure) {
    for (int i = 0; i < CHECKS && i < world->check_count; i++) {
        const Job *job = &world->jobs[i];

        if (same(failure->check, check_name(i)))
            return job->fate == CODE_FAILED && job->bug != world->base_bugs[i];
    }
    return false;
}

static bool has_real_failure(const Play *play) {
    for (int i = 0; i < play->world.check_count; i++)
        if (play->world.jobs[i].fate == CODE_FAILED && !play->world.retargeted &&
            play->world.jobs[i].bug != play->world.base_bugs[i] && !is_excused(play, i))
            return true;
    return false;
}

static bool person_has_pushed(const Play *play) {
    EACH (each, play->world.pushes)
        if (same(each->actor, "person") && !each->clean_merge &&
            strtoll(each->after, NULL, 10) > play->adopted)
            return true;
    return false;
}

static void check_merging(Play *play) {
    const World *world = &play->world;
    const State *state = &play->state;
    bool may_merge = is_truly_ready(play) && is_merge_wanted(play) &&
                     play->reviewed == world->head && play->verified == world->head;
    bool all_passed = true;

    if (state->order.kind == ACTION_MERGE)
        expect(play, NO_UNWANTED_MERGE, may_merge);
    if (world->queued && state->status == STATUS_ACTIVE && same(play->decision.verdict, "queued"))
        expect(play, NO_QUEUE_UNWATCHED, may_merge);
    if (state->status == STATUS_READY && play->limits.auto_merge)
        expect(play, NO_NEEDLESS_WAIT, !is_merge_wanted(play) || has_dropped_test(play));
    for (int i = 0; i < world->check_count; i++)
        all_passed &= has_passed(world, i) || world->filtered[i];
    if (all_passed && same(play->decision.verdict, "pending_checks") &&
        state->order.kind == ACTION_PROBE)
        expect(play, NO_NEEDLESS_WAIT, state->reason != REASON_CHECKS_MISSING);
}

/* What a probe on the head that ship follows has shown it. */
static void note_what_was_seen(Play *play) {
    World *world = &play->world;
    const Order *order = &play->state.order;

    for (int i = 0; i < world->check_count; i++) {
        world->seen[i] |= same(play->decision.verdict, "pending_checks") &&
                          same(play->state.head, numbered(world->head)) &&
                          world->jobs[i].fate != UNSTARTED && world->jobs[i].fate != SKIPPED;
        play->ran[i] |= world->jobs[i].fate != UNSTARTED && world->jobs[i].fate != SKIPPED;
        play->owed[i] &= world->jobs[i].fate != PASSED;
        if (order->kind == ACTION_AGENT && order->task == TASK_FIX)
            EACH (failure, order->failures)
                play->owed[i] |= same(failure->check, check_name(i));
    }
}

static void check_verdict(Play *play) {
    const State *state = &play->state;
    const Order *order = &state->order;
    bool ready = state->status == STATUS_READY || order->kind == ACTION_MERGE;

    note_what_was_seen(play);
    check_merging(play);
    if (ready) {
        expect(play, NO_FALSE_READY, is_truly_ready(play));
        expect(play, NO_INSTRUCTION_LOST, play->instructions_seen == play->instructions);
    }
    if (order->kind == ACTION_AGENT && order->task == TASK_FIX)
        EACH (failure, order->failures)
            expect(play, NO_AGENT_ON_UNTESTED_CODE, deserves_agent(&play->world, failure));
    if (order->kind == ACTION_AGENT)
        expect(play, BOUNDED_WORK,
               (state->granted || state->spent + order->budget <= play->limits.max_spend_usd) &&
                   (order->instructions > 0 ||
                    state->rounds - state->rounds_forgiven < play->limits.max_ship_iterations));
    /* A push names the head that it expects, so over another it only looks. */
    if (order->kind > ACTION_INSPECT && order->kind != ACTION_DEQUEUE &&
        (order->kind != ACTION_PUSH || same(state->head, numbered(play->world.head))))
        expect(play, NO_WRITE_OVER_A_PERSON,
               play->world.is_open && state->status == STATUS_ACTIVE &&
                   (state->pr == 0 || !person_has_pushed(play)));
    if (state->status == STATUS_ACTIVE && order->kind == ACTION_PROBE && play->world.has_pr &&
        has_real_failure(play))
        expect(play, NO_FAILURE_UNSEEN,
               play->decision.due_at != 0 || reason_needs_person[state->reason] ||
                   same(play->decision.verdict, "failing_checks"));
}

static void apply(Play *play, Event event) {
    State *state = &play->state;
    bool was_paused = state->status == STATUS_PAUSED;
    Decision decision = policy_step(state, &event, &play->limits, play->world.now);

    play->adopts |= was_paused && state->status == STATUS_ACTIVE;
    if (event.kind == EVENT_FACTS && play->adopts && state->adopts_until == 0) {
        play->adopted = play->world.head;
        play->adopts = false;
    }
    /* An instruction leaves the schedule to the engine, which probes at once. */
    if (decision.verdict == NULL || (event.kind == EVENT_INSTRUCT && decision.due_at == 0)) {
        state->order.kind = ACTION_PROBE;
        return;
    }
    play->decision = decision;
    if (decision.leaves_queue_by != 0)
        play->world.queued = false;
    if (state->status != STATUS_ACTIVE && play->world.has_queue && !play->world.merged)
        expect(play, NO_QUEUE_UNWATCHED, !play->world.queued);
    if (status_is_live(state->status))
        expect(play, ALWAYS_A_WAKE_UP, decision.due_at >= play->world.now || decision.awaits != 0);
    if (event.kind == EVENT_FACTS)
        check_verdict(play);
}

static Draft draft_at(const Play *play, Text commit) {
    EACH (draft, play->drafts)
        if (same(draft->commit, commit))
            return *draft;
    return (Draft){0};
}

static Draft *new_draft(Play *play) {
    Draft parent = draft_at(play, play->state.round.commit);
    Draft *draft = APPEND(play->drafts);

    *draft = parent;
    draft->commit = numbered(++play->world.serial);
    draft->only_tries = false;
    return draft;
}

static Verification verify(Play *play, Draft draft) {
    World tried = play->world;

    if (draft.merges)
        take_base(&tried);
    for (int i = 0; i < tried.check_count; i++)
        if (texts_have(play->state.order.commands, check_name(i)) && tried.bugs[i] != 0 &&
            !(draft.mends && tried.base_bugs[i] == 0))
            return (Verification){.finished = true, .gist = numbered(i * 10 + tried.bugs[i])};
    return (Verification){.finished = play->state.order.commands.count > 0,
                          .passed = play->state.order.commands.count > 0};
}

static AgentRun run_commands(Play *play) {
    AgentRun run = {.ending = mishap(&play->world, 6) ? ENDED_SETUP_FAILED : ENDED_DONE,
                    .message = "it went wrong",
                    .setup_may_pass = one_in(&play->world, 2)};
    Draft draft = draft_at(play, play->state.round.commit);

    if (run.ending == ENDED_DONE && play->state.order.runs_fixers && one_in(&play->world, 2)) {
        Draft *fixed = new_draft(play);

        fixed->mends |= one_in(&play->world, 2);
        draft = *fixed;
        run.commit = draft.commit;
        run.has_edits = true;
    }
    if (run.ending == ENDED_DONE)
        run.verification = verify(play, draft);
    return run;
}

static void make_commit(Play *play, AgentRun *run) {
    World *world = &play->world;
    const Order *order = &play->state.order;
    Draft *draft = new_draft(play);
    bool weakens = mishap(world, 4);

    draft->weakens |= weakens;
    draft->mends |= !mishap(world, 3);
    draft->merges |= order->merges;
    run->commit = draft->commit;
    run->has_edits = true;
    run->weakening = weakens ? "it skips a test" : NULL;
    run->verification = verify(play, *draft);
    play->released &= !weakens;
    if (weakens || mishap(world, 5)) {
        draft->guards = true;
        texts_add(&run->guarded, "a test");
    }
    EACH (answer, order->answers)
        if (!mishap(world, 3))
            texts_add(&run->fixed_threads, answer->thread);
    EACH (failure, order->failures)
        draft->only_tries |= !blank(failure->gist) && same(failure->gist, run->verification.gist) &&
                             !weakens && order->task == TASK_FIX && order->answers.count == 0 &&
                             !play->state.round.has_edits;
}

static AgentRun run_agent(Play *play) {
    World *world = &play->world;
    const Order *order = &play->state.order;
    Role role = task_role(order->task);
    AgentRun run = {.ending =
                        mishap(world, 5) ? (Ending)roll(world, ENDED_UNAVAILABLE + 1) : ENDED_DONE,
                    .message = "it went wrong",
                    .summary = "done",
                    .usage = {.priced = !one_in(world, 5), .cost = roll(world, 3) * DOLLAR}};

    if (run.ending != ENDED_DONE)
        return run;
    play->instructions_seen = (int)greatest(play->instructions_seen, order->instructions);
    if (mishap(world, 20))
        run.opinion = OPINION_NEEDS_DECISION;
    else if (role != ROLE_PLANNER && mishap(world, 4))
        run.opinion = role == ROLE_BUILDER ? OPINION_NO_CHANGE : OPINION_REJECT;
    else if (role == ROLE_REVIEWER)
        play->reviewed = strtoll(order->head, NULL, 10);
    else if (role == ROLE_QA)
        play->verified = strtoll(order->head, NULL, 10);
    if (role == ROLE_BUILDER && run.opinion == OPINION_FORWARD)
        make_commit(play, &run);
    return run;
}

static Done push_round(Play *play) {
    World *world = &play->world;
    Draft draft = draft_at(play, play->state.round.commit);
    int64_t commit = strtoll(draft.commit ?: "0", NULL, 10);

    EACH (each, world->pushes)
        if (same(each->after, draft.commit))
            return (Done){.pushed = true};
    if (world->has_pr && !same(numbered(world->head), play->state.head))
        return (Done){0};
    if (draft.merges)
        take_base(world);
    if (draft.weakens)
        expect(play, NO_WEAKENING_UNSEEN, play->released);
    if (draft.guards)
        play->guarded = commit;
    /* A failure that has gone since, by a re-run or a new base, no longer speaks against it. */
    if (has_real_failure(play))
        expect(play, NO_WRONG_ATTEMPT_PUSHED,
               !draft.only_tries || (play->state.round.purpose == MERGE_TO_RESOLVE &&
                                     !blank(play->state.round.base)));
    for (int i = 0; i < world->check_count; i++) {
        world->disabled[i] |= draft.weakens && world->bugs[i] != 0 && !world->external[i];
        world->bugs[i] = draft.mends ? world->base_bugs[i] : world->bugs[i];
    }
    push(world, commit, (Push){.actor = "ship"});
    if (!world->has_pr)
        play->adopted = commit;
    return (Done){.pushed = true};
}

static void rerun(Play *play) {
    for (int i = 0; i < play->world.check_count; i++) {
        Job *job = &play->world.jobs[i];

        if (job->run == play->state.order.run && job->attempt == play->state.order.attempt) {
            expect(play, BOUNDED_WORK, ++job->reruns_by_ship <= 3);
            start_job(&play->world, job);
        }
    }
}

static Done perform(Play *play) {
    World *world = &play->world;
    Done done = {0};

    switch (play->state.order.kind) {
    case ACTION_MERGE_BASE:
        if (world->conflicting) {
            *APPEND(done.conflicts) = "a file";
        } else if (world->behind) {
            Draft *draft = new_draft(play);

            draft->merges = true;
            done.commit = draft->commit;
        }
        break;
    case ACTION_CARRY:
        if (!one_in(world, 3))
            done.commit = new_draft(play)->commit;
        break;
    case ACTION_PUSH:
        return push_round(play);
    case ACTION_RERUN:
        rerun(play);
        break;
    case ACTION_REPLY:
        EACH (answer, play->state.unsent) {
            long thread = strtol(answer->thread, NULL, 10);

            world->answered[thread] = answer->through;
            world->settled[thread] =
                answer->fixed && answer->through == world->remarks[thread] && !answer->stays_open;
        }
        break;
    case ACTION_MARK_READY:
        world->draft = false;
        break;
    case ACTION_OPEN_PR:
        world->has_pr = true;
        done.pr = 1;
        break;
    case ACTION_MERGE:
        if (same(numbered(world->head), play->state.head) && world->has_queue)
            world->queued = done.queued = true;
        else if (same(numbered(world->head), play->state.head))
            world->merged = done.merged = true;
        break;
    case ACTION_DEQUEUE:
        world->queued = false;
        break;
    default:
        break;
    }
    return done;
}

static Event next_report(Play *play) {
    World *world = &play->world;
    Event event = {.kind = EVENT_DONE};

    if (mishap(world, 15))
        return (Event){.kind = EVENT_FAULT,
                       .fault = {.kind = (FaultKind)roll(world, FAULT_LOGIN + 1),
                                 .wait = MINUTE,
                                 .detail = "It failed."}};
    if (play->state.order.kind == ACTION_PROBE)
        event = (Event){.kind = EVENT_FACTS, .facts = probe(world), .overtaken = mishap(world, 10)};
    else if (play->state.order.kind == ACTION_INSPECT)
        event = (Event){.kind = EVENT_EVIDENCE, .evidence = inspect_world(world, play->state.head)};
    else if (play->state.order.kind == ACTION_AGENT)
        event = (Event){.kind = EVENT_AGENT_RUN, .run = run_agent(play)};
    else if (play->state.order.kind == ACTION_RUN)
        event = (Event){.kind = EVENT_AGENT_RUN, .run = run_commands(play)};
    else
        event.done = perform(play);
    /* The runner dies after the deed. */
    return mishap(world, 15) ? (Event){.kind = EVENT_LOST} : event;
}

static void command(Play *play) {
    static const EventKind commands[] = {EVENT_STOP, EVENT_RESUME, EVENT_RESUME, EVENT_INSTRUCT};
    EventKind kind = commands[roll(&play->world, 4)];

    play->released |= kind == EVENT_RESUME;
    play->waived |= kind == EVENT_INSTRUCT && play->state.reason == REASON_CHECKS_MISSING;
    play->instructions += kind == EVENT_INSTRUCT;
    apply(play, (Event){.kind = kind, .actor = "person", .issued_at = play->world.now});
}

static void take_step(Play *play) {
    World *world = &play->world;
    Millis due = play->decision.due_at;

    if (mishap(world, play->state.status == STATUS_PAUSED ? 2 : 25)) {
        command(play);
        return;
    }
    if (due == 0 || due > world->now)
        world->now = due != 0 && !mishap(world, 2) ? due : world->now + MINUTE;
    world->now += 1;
    if (due != world->now - 1 || one_in(world, 2))
        let_time_pass(world);
    apply(play, next_report(play));
}

static Limits random_limits(World *world, bool is_mission) {
    Limits limits = {.max_ship_iterations = one_in(world, 5) ? 3 : 50,
                     .fix_attempts_per_signature_cap = 1 + roll(world, 3),
                     .max_spend_usd = (one_in(world, 5) ? 3 : 20) * DOLLAR,
                     .unpriced_run_usd = DOLLAR,
                     .caps_retries = is_mission,
                     .max_retries = 10,
                     .review_oscillation = 3,
                     .qa_oscillation = 3,
                     .checkpoints = one_in(world, 2) ? roll(world, ROLE_BIT(ROLE_QA)) : 0,
                     .auto_merge = one_in(world, 3),
                     .has_fixers = one_in(world, 4),
                     .check_grace = 30 * SECOND,
                     .stall_after = 10 * MINUTE,
                     .retry_delay = 2 * SECOND,
                     .no_change_memory = MINUTE * 60 * 24};

    if (one_in(world, 4))
        texts_add(&limits.ignored_checks, check_names[CHECKS - 1]);
    return limits;
}

static bool is_settled(const Play *play) {
    return !status_is_live(play->state.status) ||
           (reason_needs_person[play->state.reason] && play->state.order.kind == ACTION_PROBE);
}

static void play_history(long seed) {
    bool is_mission = seed % 4 == 0;
    Play play = {.seed = seed, .adopts = true};
    int rough = 0;

    arena_used = 0;
    play.world = new_world(seed, !is_mission);
    play.limits = random_limits(&play.world, is_mission);
    play.state = (State){.kind = is_mission ? KIND_MISSION : KIND_PULL_REQUEST,
                         .pr = !is_mission,
                         .deadline = play.world.now + MINUTE * 60 * 24 * 5};
    apply(&play, (Event){.kind = EVENT_START, .actor = "person", .by_mention = seed % 11 == 0});
    for (rough = roll(&play.world, 2 * ROUGH_STEPS); rough > 0 && status_is_live(play.state.status);
         rough--)
        take_step(&play);
    play.world.calm = true;
    for (int i = 0; i < CALM_STEPS && !is_settled(&play); i++)
        take_step(&play);
    expect(&play, ALWAYS_SETTLES,
           is_settled(&play) && play.state.status != STATUS_DEADLINE_EXCEEDED);
}

int main(int argc, char **argv) {
    long histories = argc > 1 ? strtol(argv[1], NULL, 10) : HISTORIES;
    long first = argc > 2 ? strtol(argv[2], NULL, 10) : 1;
    int failures = 0;

    for (long seed = first; seed < first + histories; seed++)
        play_history(seed);
    for (int i = 0; i < PROPERTIES; i++) {
        bool holds = properties[i].broken == 0 && properties[i].tried > 0;

        printf("%s - %s (%ld cases)\n", holds ? "ok" : "not ok", properties[i].name,
               properties[i].tried);
        if (properties[i].broken > 0)
            printf("# broken %ld times, first by seed %ld\n", properties[i].broken,
                   properties[i].first_seed);
        failures += !holds;
    }
    return failures > 0;
}
