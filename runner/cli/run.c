#include <string.h>

#include "cli/commands.h"
#include "cli/dry_run.h"
#include "cli/progress.h"
#include "cli/work.h"
#include "github/client.h"
#include "input/duration.h"
#include "input/ref.h"

static char *start_session(const char *ref, bool mission, bool follow, const char *deadline,
                           DbError *error) {
    if (follow)
        return db_value(error, "SELECT public.ship_follow($1)" ON_THIS_GITHUB("$2"),
                        DB_PARAMS(ref, github_web_url()));
    if (mission)
        return db_value(error,
                        "SELECT public.ship_mission($1, '{}', $2::interval)" ON_THIS_GITHUB("$3"),
                        DB_PARAMS(ref, deadline, github_web_url()));
    return db_value(error, "SELECT public.ship_start($1, $2::interval)" ON_THIS_GITHUB("$3"),
                    DB_PARAMS(ref, deadline, github_web_url()));
}

static int shepherd(LoopOptions *options, const char *ref, bool mission, const char *deadline,
                    bool wait, bool follow) {
    DbError error;
    g_autofree char *session = start_session(ref, mission, follow, deadline, &error);
    if (!session)
        return cli_fail_db(&error);
    if (follow)
        json_object_set_new(options->info, "follows", json_true());
    GThread *worker = work_on_session(options, session, &error);
    if (!worker)
        return cli_fail_db(&error);
    int code = follow ? progress_until_merged(session) : progress_follow(session, wait);
    work_finish(worker);
    return code;
}

int cli_run(const Command *command, int argc, char **argv) {
    g_autofree char *deadline = NULL;
    gboolean mission = FALSE;
    gboolean wait = FALSE;
    gboolean follow = FALSE;
    gboolean dry = FALSE;
    const GOptionEntry entries[] = {
        {"deadline", 0, 0, G_OPTION_ARG_FILENAME, (void *)&deadline,
         "Give up after this long, such as 90m or 2h", "TIME"},
        {"mission", 0, 0, G_OPTION_ARG_NONE, &mission,
         "REF is a ticket (an issue's URL needs no option)", NULL},
        {"wait", 0, 0, G_OPTION_ARG_NONE, &wait, "Stay while only a review is missing", NULL},
        {"follow", 0, 0, G_OPTION_ARG_NONE, &follow,
         "Follow the pull request, and stay until it is merged or closed", NULL},
        {"dry-run", 0, 0, G_OPTION_ARG_NONE, &dry,
         "Say what ship would do and why, and change nothing", NULL},
        {0},
    };
    cli_parse(command, entries, &argc, &argv, 1, 1);

    Ref ref;
    const char *fault = ref_parse(argv[1], strlen(argv[1]), &ref);
    if (fault)
        return cli_fail(EXIT_USAGE, "%s\nPaste its URL, or write owner/repo#12.", fault);
    mission = mission || ref.kind == REF_TICKET;
    if (follow && (mission || deadline))
        return cli_fail(EXIT_USAGE, "--follow takes a pull request, and no deadline.");
    int64_t milliseconds = 0;
    fault = deadline ? duration_parse(span_of(deadline), &milliseconds) : NULL;
    if (fault)
        return cli_fail(EXIT_USAGE, "--deadline %s: %s", deadline, fault);
    g_autofree char *interval =
        deadline ? g_strdup_printf("%" G_GINT64_FORMAT " ms", milliseconds) : NULL;

    LoopOptions options;
    fault = work_prepare(&options);
    if (fault)
        return cli_fail(EXIT_USAGE, "%s", fault);
    int code =
        dry ? dry_run(&ref, mission) : shepherd(&options, argv[1], mission, interval, wait, follow);
    json_decref(options.info);
    return code;
}
