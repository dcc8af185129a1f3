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
    if (mishap(world, 5))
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
    world->approved = false;
    for (int i = 0; i < world->check_count; i++)
        world->jobs[i] = (Job){.run = ++world->serial};
}

static inline void take_base(World *world) {
    world->behind = world->conflicting = false;
    for (int i = 0; i < world->check_count; i++)
        if (world->base_bugs[i] != 0 || world->bugs[i] > 3)
            world->bugs[i] = world->base_bugs[i];
}

static inline void interfere(World *world) {
    int check = roll(world, CHECKS);

    switch (roll(world, 12)) {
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
        break;
    case 5:
    case 6:
        world->remarks[check % THREADS] = ++world->serial;
        break;
    case 7:
    case 8:
        if (check < world->check_count && world->jobs[check].fate > RUNNING)
            start_job(world, &world->jobs[check]);
        break;
    case 9:
        world->is_open &= !one_in(world, 4);
        break;
    default:
        world->approved = true;
    }
}

static inline void let_time_pass(World *world) {
    for (int i = 0; i < world->check_count; i++) {
        if (world->jobs[i].fate == UNSTARTED && !mishap(world, 3))
            start_job(world, &world->jobs[i]);
        if (world->jobs[i].fate == RUNNING && !mishap(world, 2))
            finish_job(world, i);
    }
    if (world->has_pr && mishap(world, 4))
        interfere(world);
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
    for (int i = 0; i < world.check_count; i++) {
        world.required[i] = one_in(&world, 2);
        world.base_bugs[i] = one_in(&world, 10) ? 4 : 0;
        world.bugs[i] = one_in(&world, 3) ? 1 + roll(&world, 3) : world.base_bugs[i];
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
        if (world->jobs[i].fate != PASSED && state != MERGE_BLOCKED)
            state = world->required[i]                 ? MERGE_BLOCKED
                    : world->jobs[i].fate == UNSTARTED ? state
                                                       : MERGE_UNSTABLE;
    return state;
}

static inline void show_checks(const World *world, Facts *facts) {
    int64_t reds = 0;

    for (int i = 0; i < world->check_count; i++) {
        const Job *job = &world->jobs[i];
        Colour colour = is_red(job->fate)     ? COLOUR_RED
                        : job->fate == PASSED ? COLOUR_GREEN
                                              : COLOUR_PENDING;

        if (world->required[i])
            *APPEND(facts->required) = (Requirement){check_names[i], 0};
        if (world->base_bugs[i] != 0)
            facts->base_colour = COLOUR_RED;
        if (job->fate == UNSTARTED)
            continue;
        facts->run_count++;
        reds = reds * 997 + (colour == COLOUR_RED ? job->id : 0);
        if (colour != COLOUR_GREEN)
            *APPEND(facts->runs) = (Run){"workflow", job->run, job->run, colour};
        if (job->fate != GHOST && job->fate != UNAPPROVED)
            *APPEND(facts->checks) = (Check){check_names[i], job->id, job->run, 1, colour};
    }
    facts->red_digest = reds == 0 ? NULL : textf("%lld", (long long)reds);
}

static inline Facts probe(World *world) {
    Facts facts = {.openness = world->merged    ? PR_MERGED
                               : world->is_open ? PR_OPEN
                                                : PR_CLOSED,
                   .base = numbered(world->base),
                   .base_branch = "main",
                   .default_branch = "main",
                   .base_has_checks = world->check_count > 0,
                   .base_colour = COLOUR_GREEN};

    if (!world->has_pr)
        return facts;
    facts.head = numbered(world->head);
    facts.branch = "topic";
    facts.draft = world->draft;
    facts.merge_state = merge_state(world);
    facts.approval_missing = world->needs_approval && !world->approved;
    if (mishap(world, 15)) {
        facts.gap = "the rest is missing.";
        return facts;
    }
    show_checks(world, &facts);
    for (int i = 0; i < THREADS; i++)
        if (world->remarks[i] > world->answered[i]) {
            Thread *thread = APPEND(facts.threads);

            thread->id = numbered(i);
            *APPEND(thread->unanswered) = (Remark){world->remarks[i], "writer", false};
        }
    return facts;
}

static inline Finding finding_on(const Job *job, int check) {
    static const Judgement judgements[] = {[RUNNING] = JUDGED_PENDING,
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
                     .specific = true};
}

static inline Evidence inspect_world(const World *world, Text since) {
    Evidence evidence = {.signs_of_ci = world->check_count > 0};

    for (int i = 0; i < world->check_count; i++) {
        const Job *job = &world->jobs[i];
        Finding finding = finding_on(job, i);

        if (world->base_bugs[i] != 0)
            *APPEND(evidence.base_ci.findings) =
                finding_on(&(Job){.fate = CODE_FAILED, .bug = world->base_bugs[i]}, i);
        if (job->fate == UNSTARTED)
            continue;
        if (job->fate != PASSED && job->fate != GHOST && job->fate != UNAPPROVED)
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
