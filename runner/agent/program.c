#include "agent/program.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *resolved_path(const char *path) {
    char resolved[PATH_MAX];
    return path ? g_strdup(realpath(path, resolved)) : NULL;
}

static char *locate(const char *name) {
    g_autofree char *path = g_find_program_in_path(name);
    return resolved_path(path);
}

bool program_exists(const char *name) {
    g_autofree char *path = locate(name);
    return path != NULL;
}

/* The runner's own node runs an npm CLI, whichever one the project's toolchain brings. */
static char *find_interpreter(const char *path) {
    static const char prefix[] = "#!/usr/bin/env ";
    char line[128] = "";
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    bool is_script = read(fd, line, sizeof line - 1) > 0 && g_str_has_prefix(line, prefix);
    close(fd);
    if (!is_script)
        return NULL;
    line[strcspn(line, "\r\n")] = '\0';
    g_auto(GStrv) words = g_strsplit(line + strlen(prefix), " ", -1);
    for (char **word = words; *word; word++)
        if (g_ascii_isalpha(**word))
            return locate(*word);
    return NULL;
}

bool program_find(Program *program, const char *name) {
    program->path = locate(name);
    if (!program->path)
        return false;
    const char *modules = strstr(program->path, "/node_modules/");
    program->files =
        modules ? g_strndup(program->path, modules - program->path + strlen("/node_modules"))
                : g_strdup(program->path);
    program->interpreter = find_interpreter(program->path);
    return true;
}

void program_add_words(const Program *program, GStrvBuilder *builder) {
    if (program->interpreter)
        g_strv_builder_add(builder, program->interpreter);
    g_strv_builder_add(builder, program->path);
}

void program_clear(Program *program) {
    g_free(program->path);
    g_free(program->files);
    g_free(program->interpreter);
}
