#include "workflows/step_folder.h"

#include "workflows/job_name.h"
#include "workflows/workflow.h"

#define FOLDER "working-directory"

static Text default_folder(const Node *owner) {
    return node_text(node_at(node_at(owner, "defaults"), "run"), FOLDER);
}

/* The log shows expressions filled in, so only what comes before the first is compared. */
static bool runs(const Node *step, Text script) {
    Text run = node_text(step, "run");
    Text expression = strstr(run, "${{");
    size_t length = expression != NULL ? (size_t)(expression - run) : strlen(run);

    return !blank(run) && strncmp(run, script, length) == 0 &&
           (expression != NULL || script[length + strspn(script + length, "\n")] == '\0');
}

static Text folder_of(const Node *step, const Node *job, const Node *workflow) {
    if (!blank(node_text(step, FOLDER)))
        return node_text(step, FOLDER);
    return blank(default_folder(job)) ? default_folder(workflow) : default_folder(job);
}

static const Node *job_named(const Node *jobs, Text check_name) {
    const Node *best = NULL;
    int highest = 0;

    if (jobs == NULL)
        return NULL;
    EACH (job, jobs->children) {
        Text pattern = job_pattern(job);

        if (job_is_named(pattern, check_name) &&
            (best == NULL || pattern_specificity(pattern) > highest)) {
            best = job;
            highest = pattern_specificity(pattern);
        }
    }
    return best;
}

Text step_folder(Text yaml, Text check_name, Text script) {
    const Node *workflow = strstr(yaml, FOLDER) != NULL ? node_load(yaml) : NULL;
    const Node *job = job_named(node_at(workflow, "jobs"), check_name);
    const Node *steps = node_at(job, "steps");
    Texts folders = {0};

    if (steps == NULL)
        return "";
    EACH (step, steps->children)
        if (runs(step, script))
            texts_add(&folders, textf("./%s", folder_of(step, job, workflow)));
    if (folders.count == 0)
        return "";

    Text folder = folders.items[0] + strlen("./");

    return folders.count > 1 || *folder == '/' || strpbrk(folder, "$'\n") != NULL ? NULL : folder;
}
