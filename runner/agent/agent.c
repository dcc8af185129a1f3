#include "agent/agent.h"

#include "agent/pick.h"
#include "agent/run.h"

#define OUTPUT_BYTES ((size_t)256 << 10)
#define DEFAULT_TIMEOUT_S 2700
/*
 * A CLI that counts dollars stops itself. The token budget assumes a dear model, so for such a CLI
 * it is only a backstop, against commands in the sandbox that call the relay on their own.
 */
#define PRICED_TOKEN_SLACK 20

static char *find_agent(Harness *harness, Program *program, const char *name) {
    char *fault = harness_load(harness, name);
    const char *command = pick_text(harness->spec, "command.0");
    const char *install = pick_text(harness->spec, "install");
    if (!command || program_find(program, command))
        return fault;
    g_free(fault);
    return g_strdup_printf("The agent %s needs %s on the runner's PATH.%s%s", harness->name,
                           command, install ? " Run: " : "", install ? install : "");
}

char *agent_check_harness(const char *name_or_null) {
    g_auto(Harness) harness = {0};
    g_auto(Program) program = {0};
    char *fault = find_agent(&harness, &program, name_or_null);
    if (fault || !pick_text(harness.spec, "install"))
        return fault;
    g_autofree char *no_sandbox = agent_check_sandbox();
    g_autofree char *complaint = no_sandbox ? NULL : sandbox_try(&program, "--version");
    return complaint ? g_strdup_printf("%s does not run in the sandbox. Add the folders that it "
                                       "needs to SHIP_TOOLCHAINS. %s",
                                       program.path, complaint)
                     : NULL;
}

static double argument_number(const Run *run, const char *name) {
    return CLAMP(json_number_value(json_object_get(run->action->args, name)), 0, 1e11);
}

/* Returns false if the agent is not to start: the report or action->error then says why. */
static bool set_up(Run *run) {
    const char *setup = argument_text(run->action, "setup");
    if (!*setup)
        return true;
    run->ending = workspace_run(run, WORDS("/bin/sh", "-ec", setup), false);
    if (run->ending.cause == ENDED_ITSELF && run->ending.code == 0)
        return edits_discount_setup(&run->edits);
    outcome_of_setup(run);
    return false;
}

static bool reports_dollars(const Harness *harness) {
    json_auto_t *path = json_pack("[s]", "events.*.cost");
    json_auto_t *rules = pick_all(harness->spec, path);
    return json_array_size(rules) > 0;
}

static bool open_relay(Run *run) {
    if (!run->harness.api)
        return true;
    g_autofree char *folder = g_build_filename(run->repository->desk.scratch, "ship", NULL);
    int slack = reports_dollars(&run->harness) ? PRICED_TOKEN_SLACK : 1;
    run->supervision.relay = relay_start(run->action, &run->harness, folder,
                                         (gint64)argument_number(run, "budget_tokens") * slack);
    return run->supervision.relay != NULL;
}

static void run_agent(Run *run) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    program_add_words(&run->program, builder);
    harness_add_words(&run->harness, builder);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    run->transcript.rules = json_at(run->harness.spec, "events");
    run->ending = workspace_run(run, (const char *const *)words, true);
    if (run->supervision.relay)
        run->tally = relay_stop(g_steal_pointer(&run->supervision.relay));
    outcome_of_agent(run);
    changes_report(run);
}

static void work(Run *run) {
    harness_take_arguments(&run->harness, run->action->args);
    if (!workspace_prepare(run))
        return;
    gint64 seconds = (gint64)argument_number(run, "timeout_s");
    run->supervision =
        (Supervision){.action = run->action,
                      .transcript = &run->transcript,
                      .allowance = usage_allowance(run->repository->desk.scratch),
                      .deadline = g_get_monotonic_time() +
                                  (seconds ? seconds : DEFAULT_TIMEOUT_S) * G_TIME_SPAN_SECOND};
    if (set_up(run) && open_relay(run))
        run_agent(run);
    g_autofree char *output = transcript_tail(&run->transcript, OUTPUT_BYTES);
    json_object_set_new(run->report, "output", json_string(output));
    json_object_set_new(run->report, "refused_hosts", proxy_refused_hosts(&run->proxy));
}

static void clear(Run *run) {
    proxy_stop(&run->proxy);
    transcript_clear(&run->transcript);
    edits_clear(&run->edits);
    merge_clear(&run->merge);
    program_clear(&run->program);
    harness_clear(&run->harness);
    g_clear_pointer(&run->repository, repository_close);
    g_strfreev(run->jail);
    g_free(run->files);
    g_free(run->start);
    g_free(run->prompt);
}

json_t *perform_agent(Action *action) {
    /* A run is free until the agent starts. */
    json_auto_t *report = json_pack("{sisi}", "cost_usd", 0, "tokens", 0);
    Run run = {.action = action, .report = report};
    transcript_start(&run.transcript);
    g_autofree char *fault =
        find_agent(&run.harness, &run.program, argument_text(action, "harness"));
    if (!fault)
        fault = agent_check_sandbox();
    json_object_set_new(report, "harness", json_string(run.harness.name));
    if (fault)
        outcome_set(&run, "unavailable", "%s", fault);
    else
        work(&run);
    clear(&run);
    return action->error ? NULL : json_incref(report);
}
