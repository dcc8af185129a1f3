/* Takes out of the work tree, while an agent runs, the files that its CLI cannot be told to ignore.
 */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "agent/pick.h"
#include "agent/run.h"

/* No sandbox is alive, so a folder that no link leads to now stays that way. */
static bool move(const Run *run, const char *path, guint number, bool back) {
    g_autofree char *root = resolved_path(run->files);
    g_autofree char *inside = g_build_filename(root, path, NULL);
    g_autofree char *folder = g_path_get_dirname(inside);
    g_autofree char *real = resolved_path(folder);
    g_autofree char *aside = g_strdup_printf("%s/aside-%u", run->repository->desk.scratch, number);
    return !g_strcmp0(real, folder) && renameat2(AT_FDCWD, back ? aside : inside, AT_FDCWD,
                                                 back ? inside : aside, RENAME_NOREPLACE) == 0;
}

GPtrArray *aside_take(Run *run, GString *prompt) {
    const char *name = pick_text(run->harness.spec, "set_aside");
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) listing = name
                                     ? git_output(run->repository, (GitOptions){0},
                                                  WORDS("ls-tree", "-rz", "--name-only", run->tree))
                                     : NULL;
    if (!listing)
        return paths;
    EACH_RECORD (path, listing) {
        const char *slash = strrchr(path, '/');
        if (g_str_equal(slash ? slash + 1 : path, name) && move(run, path, paths->len, false))
            g_ptr_array_add(paths, g_strdup(path));
    }
    if (paths->len)
        g_string_append_printf(prompt,
                               "\nEach %s in /repo is set aside while you work, and comes back by "
                               "itself. To edit one, write it from `git show HEAD:PATH` first.\n",
                               name);
    return paths;
}

void aside_put_back(Run *run, const GPtrArray *paths) {
    for (guint i = 0; i < paths->len; i++)
        move(run, paths->pdata[i], i, true);
}
