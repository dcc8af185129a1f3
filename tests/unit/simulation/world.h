/* A small GitHub that knows the truth, so that a test can hold the policy's decisions against it.
 */
#ifndef SHIP_TESTS_WORLD_H
#define SHIP_TESTS_WORLD_H

#include "policy/policy.h"

#define CHECKS 3
#define THREADS 2

/* What really became of a job's newest attempt. */
typedef enum Fate {
    UNSTARTED,
    RUNNING,
    SKIPPED,
    PASSED,
    CODE_FAILED,
    INFRA_FAILED,
    CONFIG_FAILED,
    NO_RUNNER,
    TIMED_OUT,
    UNPAID,
    SUPERSEDED,
    UNAPPROVED,
    GHOST
} Fate;

typedef struct Job {
    Fate fate;
    int bug;
    int64_t id, run;
    int attempt, reruns_by_ship;
    bool dropped; /* the push never reached its system */
} Job;

typedef struct World {
    uint64_t random;
    bool calm; /* nothing goes wrong any more, and nobody interferes */
    Millis now;
    int64_t serial;

    int check_count;
    bool required[CHECKS];
    bool strict, needs_approval, is_open, has_pr;
    int bugs[CHECKS], base_bugs[CHECKS]; /* 0: the code passes that check */
    Job jobs[CHECKS];
    int64_t head, base;
    bool behind, conflicting, draft, approved, merged;
    int64_t remarks[THREADS], answered[THREADS];
    MANY(Push) pushes;

    bool filtered[CHECKS]; /* its workflow's paths rightly leave this change out */
    bool disabled[CHECKS]; /* a commit gave its job a condition that is never true */
    bool external[CHECKS]; /* another system runs it */
    bool known[CHECKS];    /* other pull requests show that it does */
    bool seen[CHECKS];     /* a probe has shown it, on any head */
    bool has_cla;
    Millis pushed_at, retargeted_at;
    bool retargeted; /* since the last push, so what CI says is about the old base */
    bool stacked;    /* on another pull request's branch, which no rule protects */
    bool labelled;   /* do-not-merge */
    bool holds[THREADS], settled[THREADS];
    int64_t approved_commit;
    bool has_queue, queued;
} World;

static const char *const check_names[CHECKS] = {"unit", "lint", "docs"};

static inline int roll(World *world, int sides) {
    world->random = world->random * 6364136223846793005ULL + 1442695040888963407ULL;
    return (int)((world->random >> 33) % (uint64_t)sides);
}

static inline bool one_in(World *world, int odds) {
    return roll(world, odds) == 0;
}

static inline bool mishap(World *world, int odds) {
    return !world->calm && one_in(world, odds);
}

static inline Text numbered(int64_t number) {
    char *text = arena_alloc(8);

    for (int i = 6; i >= 0; i--, number /= 10)
        text[i] = (char)('0' + number % 10);
    return text;
}

static inline bool is_red(Fate fate) {
    return fate > PASSED;
}

static inline void start_job(World *world, Job *job) {
    job->fate = RUNNING;
    job->id = ++world->serial;
    job->attempt++;
}

static inline void finish_job(World *world, int check) {
    Job *job = &world->jobs[check];

    job->bug = world->bugs[check] != 0 ? world->bugs[check] : 1 + roll(world, 3);
    job->fate = world->bugs[check] != 0 || mishap(world, 12) ? CODE_FAILED : PASSED;
    if (world->disabled[check])
        job->fate = SKIPPED;
    else if (!world->external[check] && mishap(world, 5))
        job->fate = (Fate)(INFRA_FAILED + roll(world, GHOST - INFRA_FAILED + 1));
}

static inline void push(World *world, int64_t commit, Push how) {
    MANY(Push) older = {world->pushes.items, world->pushes.count};

    how.before = numbered(world->head);
    how.after = numbered(commit);
    world->pushes.items = NULL;
    world->pushes.count = 0;
    *APPEND(world->pushes) = how;
    EACH (earlier, older)
        *APPEND(world->pushes) = *earlier;
    world->head = commit;
    world->pushed_at = world->now;
    world->approved = world->retargeted = world->queued = false;
    for (int i = 0; i < world->check_count; i++)
        world->jobs[i] = (Job){.run = ++world->serial, .dropped = mishap(world, 15)};
}

static inline void take_base(World *world) {
    world->behind = world->conflicting = false;
    for (int i = 0; i < world->check_count; i++)
        if (world->base_bugs[i] != 0 || world->bugs[i] > 3)
            world->bugs[i] = world->base_bugs[i];
}

static inline void retarget(World *world) {
    world->stacked = false;
    world->retargeted = true;
    world->retargeted_at = world->now++;
    world->base = ++world->serial;
    world->behind |= !one_in(world, 4);
}

static inline void interfere(World *world) {
    int check = roll(world, CHECKS);

    switch (roll(world, 14)) {
    case 0:
        push(world, ++world->serial, (Push){.actor = "person"});
        break;
    case 1:
        push(world, ++world->serial, (Push){.actor = "bot", .by_bot = true});
        break;
    case 2:
        take_base(world);
        push(world, ++world->serial, (Push){.actor = "person", .clean_merge = true});
        break;
    case 3:
    case 4:
        world->base = ++world->serial;
        world->base_bugs[check] = one_in(world, 3) ? 4 : 0;
        world->behind = true;
        world->conflicting |= one_in(world, 4);
        world->queued &= !world->conflicting;
        break;
    case 5:
    case 6:
        world->remarks[check % THREADS] = ++world->serial;
        world->holds[check % THREADS] |= one_in(world, 4);
        world->settled[check % THREADS] = false;
        break;
    case 7:
    case 8:
        if (check < world->check_count && world->jobs[check].fate > RUNNING)
            start_job(world, &world->jobs[check]);
        break;
    case 9:
        world->is_open &= !one_in(world, 4);
        break;
    case 10:
        if (world->stacked)
            retarget(world);
        break;
    case 11:
        world->labelled = !world->labelled;
        break;
    default:
        world->approved = true;
        world->approved_commit = world->head;
    }
}

static inline void let_time_pass(World *world) {
    for (int i = 0; i < world->check_count; i++) {
        if (world->jobs[i].fate == UNSTARTED && !world->jobs[i].dropped && !world->filtered[i] &&
            !mishap(world, 3))
            start_job(world, &world->jobs[i]);
        if (world->jobs[i].fate == RUNNING && !mishap(world, 2))
            finish_job(world, i);
    }
    if (world->has_pr && mishap(world, 4))
        interfere(world);
    else if (world->queued && world->calm)
        world->merged = true;
}

static inline World new_world(uint64_t seed, bool has_pr) {
    World world = {.random = seed * 0x9E3779B97F4A7C15ULL, .now = 1000 * MINUTE, .is_open = true};

    world.has_pr = has_pr;
    world.check_count = roll(&world, CHECKS + 1);
    world.strict = one_in(&world, 3);
    world.needs_approval = one_in(&world, 3);
    world.draft = !has_pr || one_in(&world, 6);
    world.behind = has_pr && one_in(&world, 3);
    world.base = ++world.serial;
    world.has_cla = one_in(&world, 2);
    world.stacked = has_pr && one_in(&world, 5);
    world.has_queue = one_in(&world, 3);
    for (int i = 0; i < world.check_count; i++) {
        world.required[i] = one_in(&world, 2);
        world.base_bugs[i] = one_in(&world, 10) ? 4 : 0;
        world.bugs[i] = one_in(&world, 3) ? 1 + roll(&world, 3) : world.base_bugs[i];
        world.external[i] = one_in(&world, 5);
        world.filtered[i] = !world.required[i] && !world.external[i] && one_in(&world, 8);
        world.known[i] = !world.external[i] || one_in(&world, 2);
    }
    push(&world, ++world.serial, (Push){.actor = "person"});
    return world;
}

/* Sometimes a stale CLEAN, so that GitHub's own answer cannot cover for the policy. */
static inline MergeState merge_state(World *world) {
    MergeState state = MERGE_CLEAN;

    if (mishap(world, 10))
        return MERGE_UNKNOWN;
    if (world->conflicting)
        return MERGE_CONFLICTING;
    if (world->behind && world->strict)
        return MERGE_BEHIND;
    for (int i = 0; i < world->check_count && !mishap(world, 2); i++)
        if (world->jobs[i].fate != PASSED && world->jobs[i].fate != SKIPPED &&
            state != MERGE_BLOCKED)
            state = world->required[i] && !world->stacked ? MERGE_BLOCKED
                    : world->jobs[i].fate == UNSTARTED    ? state
                                                          : MERGE_UNSTABLE;
    return state;
}

static inline Requirements requirements(const World *world) {
    Requirements required = {0};

    for (int i = 0; i < world->check_count; i++)
        if (world->required[i])
            *APPEND(required) = (Requirement){check_names[i], 0};
    return required;
}

static inline void show_checks(World *world, Facts *facts) {
    int64_t reds = 0;

    if (!world->stacked)
        facts->required = requirements(world);
    if (world->has_cla)
        *APPEND(facts->checks) = (Check){.name = "cla", .colour = COLOUR_GREEN, .polices = true};
    for (int i = 0; i < world->check_count; i++) {
        const Job *job = &world->jobs[i];
        Colour colour = is_red(job->fate)      ? COLOUR_RED
                        : job->fate == PASSED  ? COLOUR_GREEN
                        : job->fate == SKIPPED ? COLOUR_SKIPPED
                                               : COLOUR_PENDING;
        Origin origin = {check_names[i], TRIGGER_PULL_REQUEST, world->pushed_at};

        if (world->base_bugs[i] != 0)
            facts->base_colour = COLOUR_RED;
        if (job->fate == UNSTARTED)
            continue;
        reds = reds * 997 + (colour == COLOUR_RED ? job->id : 0);
        if (world->external[i]) {
            *APPEND(facts->checks) =
                (Check){check_names[i], job->id, 0, 2, colour, {.at = origin.at}, false};
            continue;
        }
        facts->run_count++;
        /* A ghost belongs to no workflow. */
        if (job->fate == GHOST)
            origin.workflow = NULL;
        if (colour == COLOUR_RED || colour == COLOUR_PENDING)
            *APPEND(facts->runs) = (Run){"workflow", job->run, job->run, colour, origin};
        if (job->fate != GHOST && job->fate != UNAPPROVED)
            *APPEND(facts->checks) =
                (Check){check_names[i], job->id, job->run, 1, colour, origin, false};
    }
    facts->red_digest = reds == 0 ? NULL : textf("%lld", (long long)reds);
}

/* The first is a review thread, and the second a comment in the conversation. */
static inline void show_remarks(const World *world, Facts *facts) {
    for (int i = 0; i < THREADS; i++) {
        Thread thread = {
            .id = numbered(i), .in_conversation = i > 0, .answered = world->answered[i]};

        *APPEND(thread.remarks) =
            (Remark){.id = world->remarks[i], .author = "writer", .holds = world->holds[i]};
        if (world->remarks[i] != 0 && (thread.in_conversation || !world->settled[i]))
            *APPEND(facts->threads) = thread;
    }
}

static inline Facts probe(World *world) {
    Facts facts = {.openness = world->merged    ? PR_MERGED
                               : world->is_open ? PR_OPEN
                                                : PR_CLOSED,
                   .base = numbered(world->base),
                   .base_branch = world->stacked ? "parent" : "main",
                   .methods = METHOD_BIT(METHOD_SQUASH),
                   .default_branch = "main",
                   .base_has_checks = world->check_count > 0,
                   .base_colour = COLOUR_GREEN};

    if (!world->has_pr)
        return facts;
    facts.head = numbered(world->head);
    facts.branch = "topic";
    facts.draft = world->draft;
    facts.retargeted_at = world->retargeted_at;
    facts.parent = facts.parent_is_open = world->stacked;
    facts.hold = world->labelled ? "it has a label" : NULL;
    facts.has_queue = world->has_queue;
    facts.in_queue = world->queued;
    if (world->approved_commit != 0)
        texts_add(&facts.approved_commits, numbered(world->approved_commit));
    facts.merge_state = merge_state(world);
    facts.approval_missing = world->needs_approval && !world->approved;
    if (mishap(world, 15)) {
        facts.gap = "the rest is missing.";
        return facts;
    }
    show_checks(world, &facts);
    show_remarks(world, &facts);
    return facts;
}

static inline Finding finding_on(const Job *job, int check) {
    static const Judgement judgements[] = {[RUNNING] = JUDGED_PENDING,
                                           [SKIPPED] = JUDGED_PASSED,
                                           [PASSED] = JUDGED_PASSED,
                                           [CODE_FAILED] = JUDGED_FAILED,
                                           [INFRA_FAILED] = JUDGED_FAILED,
                                           [CONFIG_FAILED] = JUDGED_FAILED,
                                           [NO_RUNNER] = JUDGED_UNTESTED,
                                           [TIMED_OUT] = JUDGED_TIMED_OUT,
                                           [UNPAID] = JUDGED_BILLING,
                                           [SUPERSEDED] = JUDGED_SUPERSEDED,
                                           [UNAPPROVED] = JUDGED_NEEDS_APPROVAL,
                                           [GHOST] = JUDGED_GHOST};

    return (Finding){.subject = SUBJECT_JOB,
                     .name = check_names[check],
                     .id = job->id,
                     .run = job->run,
                     .attempt = job->attempt,
                     .run_done = job->fate > RUNNING,
                     .judgement = judgements[job->fate],
                     .cause = job->fate == INFRA_FAILED    ? LOG_CAUSE_INFRA
                              : job->fate == CONFIG_FAILED ? LOG_CAUSE_CONFIG
                                                           : LOG_CAUSE_CODE,
                     .signature = numbered(job->fate * 100 + check * 10 + job->bug),
                     .gist = numbered(check * 10 + job->bug),
                     .command = check > 0 ? NULL : check_names[check],
                     .specific = true};
}

static inline Survey survey(const World *world) {
    Survey found = {0};

    for (int i = 0; i < world->check_count; i++) {
        Workflow workflow = {.file = check_names[i],
                             .starts = world->filtered[i] ? STARTS_NEVER : STARTS_SURELY,
                             .understood = true,
                             .tests = true};

        *APPEND(workflow.jobs) = (WorkflowJob){check_names[i], true, world->disabled[i], false};
        if (!world->external[i])
            *APPEND(found.workflows) = workflow;
        else if (world->known[i])
            texts_add(&found.usual, check_names[i]);
    }
    return found;
}

static inline Evidence inspect_world(const World *world, Text since) {
    Evidence evidence = {.survey = survey(world), .landing.required = requirements(world)};

    for (int i = 0; i < world->check_count; i++) {
        const Job *job = &world->jobs[i];
        Finding finding = finding_on(job, i);

        if (world->base_bugs[i] != 0)
            *APPEND(evidence.base_ci.findings) =
                finding_on(&(Job){.fate = CODE_FAILED, .bug = world->base_bugs[i]}, i);
        if (job->fate == UNSTARTED)
            continue;
        if (world->external[i]) {
            finding.subject = SUBJECT_CHECK;
            finding.run = 0;
            *APPEND(evidence.ci.findings) = finding;
            continue;
        }
        if (job->fate != PASSED && job->fate != SKIPPED && job->fate != GHOST &&
            job->fate != UNAPPROVED)
            *APPEND(evidence.ci.findings) = finding;
        finding.subject = SUBJECT_RUN;
        *APPEND(evidence.ci.findings) = finding;
    }
    *APPEND(evidence.people) = (Person){.login = "writer", .can_write = true};
    EACH (each, world->pushes) {
        if (same(each->after, since))
            break;
        *APPEND(evidence.pushes) = *each;
    }
    return evidence;
}

#endif
