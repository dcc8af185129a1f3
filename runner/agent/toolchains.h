/* The programs that a sandbox gets: those in SHIP_TOOLCHAINS, and those on the runner's PATH. */
#ifndef SHIP_AGENT_TOOLCHAINS_H
#define SHIP_AGENT_TOOLCHAINS_H

#include <glib.h>
#include <stdbool.h>

typedef struct Toolchains {
    GPtrArray *shown; /* files and folders */
    GString *path;
    char **variables; /* what version managers need */
} Toolchains;

void toolchains_find(Toolchains *toolchains);
void toolchains_clear(Toolchains *toolchains);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Toolchains, toolchains_clear)

/* Whether the program is on a sandbox's PATH. */
bool toolchains_have(const char *program);

/* NULL if SHIP_TOOLCHAINS can be honoured, else the fault and its cure. */
char *toolchains_check(void);

bool path_is_under(const char *path, const char *folder);

#endif
