#include "github/etags.h"

#include <stdbool.h>
#include <string.h>

#define DIGEST_LENGTH 24
#define MAX_HOLDERS 16

static bool is_held_by(const char *entry, const char *holder) {
    return g_str_has_prefix(entry, holder) && entry[strlen(holder)] == '=';
}

char *etags_find(const char *etags, const char *holder) {
    g_auto(GStrv) entries = g_strsplit(etags, " ", 0);
    for (char **entry = entries; *entry; entry++)
        if (is_held_by(*entry, holder))
            return g_strdup(*entry + strlen(holder) + 1);
    return NULL;
}

char *etags_add(const char *etags, const char *holder, const char *etag, const GString *body) {
    g_autofree char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)body->str, body->len);
    digest[DIGEST_LENGTH] = '\0';
    GString *added = g_string_new(NULL);
    g_string_printf(added, "%s %s=%s", digest, holder, etag);

    g_auto(GStrv) entries = g_strsplit(etags, " ", 0);
    bool same_body = g_strcmp0(entries[0], digest) == 0;
    for (int i = 1, holders = 1; same_body && entries[i] && holders < MAX_HOLDERS; i++) {
        if (is_held_by(entries[i], holder))
            continue;
        g_string_append_printf(added, " %s", entries[i]);
        holders++;
    }
    return g_string_free(added, FALSE);
}
