/* An agent CLI, as its JSON file describes it. docs/agents.md gives the format. */
#ifndef SHIP_AGENT_HARNESS_H
#define SHIP_AGENT_HARNESS_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

typedef struct Harness {
    char *name;
    json_t *spec;
    json_t *api;        /* NULL if it calls no model through the relay */
    json_t *credential; /* the one of api.credentials that the runner has */
    json_t *values;     /* what placeholders stand for */
} Harness;

/* Returns NULL if the harness can be used, else the fault and its cure. Clear it either way. */
char *harness_load(Harness *harness, const char *name_or_null);
void harness_clear(Harness *harness);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Harness, harness_clear)

/* Gives placeholders their values from an agent action's arguments. */
void harness_take_arguments(Harness *harness, const json_t *args);

/* The words that follow the program's name. */
void harness_add_words(const Harness *harness, GStrvBuilder *builder);

/* Adds the harness's variables. Like g_environ_setenv, it takes over the list and returns it. */
char **harness_add_environment(const Harness *harness, char **environment);

/* One of the harness's `files`, from its lines. */
char *harness_file_text(const Harness *harness, const json_t *lines);

#endif
