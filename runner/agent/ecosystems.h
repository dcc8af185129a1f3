/*
 * Finds a repository's projects by the table in ecosystems.json. Each ecosystem there has:
 *
 *   hosts, replaced_by    its public registry, and a pattern for settings that name another instead
 *   variables, settings   where a machine names its registries, and which lines of that to copy
 *   environment, offline  variables for every sandbox, and for one that has no network
 *   managers              in a folder, the first that fits is the one in use
 *
 * and each manager:
 *
 *   lockfile, markers     the files that show it is in use; by default, the lockfile
 *   contains              a pattern that the lockfile must also hold
 *   manifests             the files that the lockfile is made from
 *   needs, provide        programs, one of which must be there; a script that fetches the manager
 *   hosts                 further hosts that it needs
 *   install, regenerate   its commands
 *   reads_markers         whether `regenerate` merges a lockfile that has conflict markers
 */
#ifndef SHIP_AGENT_ECOSYSTEMS_H
#define SHIP_AGENT_ECOSYSTEMS_H

#include "git/repository.h"

typedef struct Project {
    const json_t *ecosystem;
    const json_t *manager;
    char *folder;   /* "" or with a slash at its end */
    char *lockfile; /* its path, or NULL if the project has none */
} Project;

const json_t *ecosystems(void);

/* A member that is a string or a list of lines; "" if there is none. Free it with g_free. */
char *ecosystem_text(const json_t *entry, const char *name);

void project_free(void *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Project, project_free)

/* The projects of a tree that CI would install, outermost first. NULL after a failure. */
GPtrArray *projects_in(Repository *repository, const char *tree);

/* The project that this file of the tree is the lockfile of, or NULL. */
Project *project_of_lockfile(Repository *repository, const char *tree, const char *path);

bool project_has_manifest(const Project *project, const char *path);

/* Whether the sandbox has a program that can install it. */
bool project_has_toolchain(const Project *project);

#endif
