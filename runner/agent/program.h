/* Finds a program on the runner's PATH, and what the sandbox must see to run it. */
#ifndef SHIP_AGENT_PROGRAM_H
#define SHIP_AGENT_PROGRAM_H

#include <glib.h>
#include <stdbool.h>

typedef struct Program {
    char *path;        /* with links resolved */
    char *files;       /* the program itself, or the node_modules that it is installed in */
    char *interpreter; /* for a script that starts "#!/usr/bin/env NAME" */
} Program;

bool program_find(Program *program, const char *name);
void program_clear(Program *program);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Program, program_clear)

/* Adds the words that start it. */
void program_add_words(const Program *program, GStrvBuilder *builder);

bool program_exists(const char *name);

/* The path with links resolved, or NULL if there is nothing there. Free it with g_free. */
char *resolved_path(const char *path);

#endif
