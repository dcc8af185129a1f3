#include "git/view.h"

#include <stdlib.h>
#include <string.h>

#include "git/lfs.h"
#include "github/access.h"
#include "json_text.h"

#define MAX_LISTED 200
#define NO_OBJECT "0000000000000000000000000000000000000000"

static const char lfs_settings[] = "[filter \"lfs\"]\n\tprocess = git-lfs filter-process\n"
                                   "[lfs]\n\tskipdownloaderrors = true\n"
                                   "[lfs \"transfer\"]\n\tmaxretries = 1\n";

static char *view_folder(const Repository *repository) {
    return g_build_filename(repository->desk.scratch, "view.git", NULL);
}

static bool write_skeleton(Action *action, const char *git_dir, const char *head, const char *url,
                           bool has_lfs) {
    g_autofree char *config = g_strdup_printf(
        "[core]\n\trepositoryformatversion = 0\n\tbare = false\n[gc]\n\tauto = 0\n"
        "[user]\n\tname = agent\n\temail = agent@sandbox.invalid\n"
        "[remote \"origin\"]\n\turl = %s\n\tfetch = +refs/heads/*:refs/remotes/origin/*\n%s",
        url, has_lfs ? lfs_settings : "");
    return cache_make_folder(action, git_dir, "refs") &&
           cache_write(action, git_dir, "HEAD", head) &&
           cache_write(action, git_dir, "config", config) &&
           cache_write(action, git_dir, "objects/info/alternates", "/ship/objects\n");
}

static bool write_refs(Repository *repository, const char *view) {
    const Action *action = repository->action;
    g_autoptr(GString) refs = repository_tags(repository);
    if (!refs)
        return false;
    g_string_append_printf(refs, "%s refs/heads/%s\n%s refs/remotes/origin/%s\n",
                           argument_text(action, "head"), argument_text(action, "branch"),
                           argument_text(action, "base"), argument_text(action, "base_branch"));
    return cache_write(repository->action, view, "packed-refs", refs->str);
}

/* Leaves things as `git merge` does when it stops. */
static bool write_merge(Repository *repository, const Merge *merge, const char *view,
                        const char *folder) {
    g_autoptr(GString) stages = g_string_new(NULL);
    for (guint i = 0; i < merge->sides->len; i++) {
        const Sides *sides = &g_array_index(merge->sides, Sides, i);
        g_autofree char *theirs = sides->is_lfs ? side_id(sides, THEIRS) : NULL;
        if (theirs && !repository->without_lfs && !lfs_fetch(repository, theirs))
            return false;
        g_string_append_printf(stages, "0 " NO_OBJECT "\t%s%c", sides->path, 0);
        for (int side = ANCESTOR; side <= THEIRS; side++)
            if (sides->entries[side])
                g_string_append_printf(stages, "%s%c", sides->entries[side], 0);
    }
    g_autofree char *index = g_build_filename(view, "index", NULL);
    g_autofree char *base = g_strconcat(argument_text(repository->action, "base"), "\n", NULL);
    return cache_write(repository->action, view, "MERGE_HEAD", base) &&
           cache_write(repository->action, view, "MERGE_MSG", "Merge the base\n") &&
           git_run(repository, (GitOptions){.work_tree = folder, .index = index, .input = stages},
                   WORDS("update-index", "-z", "--index-info"));
}

/* A malformed tree could have a link where a submodule's folder should be. */
static bool is_real_folder(const char *folder, const char *path) {
    g_autofree char *real_folder = realpath(folder, NULL);
    g_autofree char *expected = g_build_filename(real_folder ? real_folder : folder, path, NULL);
    g_autofree char *real = realpath(expected, NULL);
    return g_strcmp0(real, expected) == 0;
}

static bool write_submodules(Repository *repository, const char *folder) {
    for (guint i = 0; i < repository->submodules->len; i++) {
        const Submodule *submodule = &g_array_index(repository->submodules, Submodule, i);
        if (!is_real_folder(folder, submodule->path))
            continue;
        g_autofree char *git_dir = g_build_filename(folder, submodule->path, ".git", NULL);
        g_autofree char *index = g_build_filename(git_dir, "index", NULL);
        if (!write_skeleton(repository->action, git_dir, submodule->commit, submodule->url,
                            false) ||
            !git_run(repository, (GitOptions){.index = index},
                     WORDS("read-tree", submodule->commit)))
            return false;
    }
    return true;
}

/* Copies, since a link would let the sandbox change what the runner goes on to read. */
static bool copy_private_files(Repository *repository, const char *view) {
    g_autoptr(GString) complaint = g_string_new(NULL);
    if (process_run(&(Invocation){.argv = WORDS("cp", "-a", "objects", "index", view),
                                  .directory = repository->git_dir},
                    (ProcessLimits){.seconds = 300, .output_bytes = 4096}, complaint,
                    complaint) != 0)
        cache_fail(repository->action, "runner", complaint->str);
    return !repository->action->error;
}

bool view_lay_out(Repository *repository, const Merge *merge, const char *folder) {
    Action *action = repository->action;
    g_autofree char *view = view_folder(repository);
    g_autofree char *head =
        g_strdup_printf("ref: refs/heads/%s\n", argument_text(action, "branch"));
    g_autofree char *url = github_clone_url(action);
    return cache_make_folder(action, view, "hooks") &&
           cache_make_folder(action, repository->mirror, "lfs/objects") &&
           cache_make_folder(action, repository->desk.scratch, "ship/objects") &&
           cache_make_folder(action, repository->desk.scratch, "ship/lfs/objects") &&
           copy_private_files(repository, view) &&
           write_skeleton(action, view, head, url, !repository->without_lfs) &&
           write_refs(repository, view) &&
           (!merge->tree || write_merge(repository, merge, view, folder)) &&
           write_submodules(repository, folder);
}

void view_add_mounts(const Repository *repository, GStrvBuilder *builder) {
    g_autofree char *view = view_folder(repository);
    g_autofree char *objects = g_build_filename(repository->mirror, "objects", NULL);
    g_autofree char *lfs = g_build_filename(repository->mirror, "lfs/objects", NULL);
    /* git-lfs looks for its objects beside those that git borrows. */
    words_add(builder, WORDS("--bind", view, "/repo/.git", "--ro-bind", objects, "/ship/objects",
                             "--ro-bind", lfs, "/ship/lfs/objects"));
}

static void add_quoted(GString *prompt, const char *before, const char *text) {
    json_auto_t *quoted = json_string_from_bytes(text, strlen(text));
    json_append_clean(g_string_append(prompt, before), quoted);
}

static void describe_conflicts(const Repository *repository, const Merge *merge, GString *prompt) {
    g_string_append(
        prompt,
        "\n\n## Files in conflict\n\nThe base is being merged into HEAD. `git log --merge`, `git "
        "show :3:FILE` and `git checkout --ours` or `--theirs` work. The files are committed as you "
        "leave them, staged or not. Remove the markers, and where git kept two versions under two "
        "names, choose. A conflict with no markers, such as a binary, deleted or linked file, needs "
        "your decision too: leaving the file as it is keeps that version. Do not abort the merge. "
        "git reported:\n");
    for (guint i = 0; i < MIN(merge->notes->len, MAX_LISTED); i++) {
        const Note *note = &g_array_index(merge->notes, Note, i);
        g_autoptr(GString) text = g_string_new(note->text);
        g_autofree char *side = g_strconcat(" ", argument_text(repository->action, "base"), NULL);
        g_string_replace(text, side, " the base", 0);
        add_quoted(prompt, "\n- ", note->paths);
        add_quoted(prompt, ": ", g_strchomp(text->str));
    }
    g_string_append(prompt,
                    merge->notes->len > MAX_LISTED ? "\n\n`git status` lists more.\n" : "\n");
}

void view_describe(const Repository *repository, const Merge *merge, GString *prompt) {
    if (merge->tree && !merge->clean)
        describe_conflicts(repository, merge, prompt);
    if (repository->submodules->len || repository->lacking->len)
        g_string_append(prompt, "\n\n## The checkout\n");
    if (repository->submodules->len)
        g_string_append(prompt, "\nSubmodules are checked out. Edits inside them are not kept.\n");
    for (guint i = 0; i < MIN(repository->lacking->len, MAX_LISTED); i++)
        g_string_append_printf(prompt, "\n- %s\n", (const char *)repository->lacking->pdata[i]);
}
