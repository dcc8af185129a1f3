/* The host's arena, for a test program of one file. */
#ifndef SHIP_TESTS_ARENA_H
#define SHIP_TESTS_ARENA_H

#include <glib.h>

#include "policy/values.h"

static GSList *arena;

void *arena_alloc(size_t size) {
    arena = g_slist_prepend(arena, g_malloc0(size));
    return arena->data;
}

static inline void arena_free(void) {
    g_slist_free_full(g_steal_pointer(&arena), g_free);
}

#endif
