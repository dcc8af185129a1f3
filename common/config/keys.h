/* The keys of ship.yml. The reader, the defaults and the JSON Schema all come from this table. */
#ifndef SHIP_CONFIG_KEYS_H
#define SHIP_CONFIG_KEYS_H

#include "text/span.h"

#define CONFIG_MAX_SECTION_KEYS 16

typedef enum ConfigType {
    CONFIG_SECTION,
    CONFIG_VERSION,
    CONFIG_FLAG,
    CONFIG_COUNT,
    CONFIG_DOLLARS,
    CONFIG_TOKEN, /* a name that goes on a command line or into a URL */
    CONFIG_TEXT,
    CONFIG_LIST,
    CONFIG_RULES /* a list of sections */
} ConfigType;

typedef struct ConfigKey {
    const char *name; /* NULL ends a section's keys */
    const char *about;
    const char *fallback;         /* the default as JSON; NULL is null */
    const char *dropped;          /* why the key parses but has no effect */
    const char *punctuation;      /* what a token may hold besides letters and digits */
    const char *folder;           /* where a token that names a file lives; it may be written too */
    Words spellings;              /* tokens that are read in any letter case */
    const struct ConfigKey *keys; /* a section's */
    ConfigType type;
    int least;
    int most;      /* the largest number, or the most bytes in a text */
    bool required; /* its section is null without it; only a section's first key can be */
} ConfigKey;

extern const ConfigKey config_root;

/* The key that a name spells, apart from letter case, hyphens and underscores; or NULL. */
const ConfigKey *config_key_named(const ConfigKey *section, Span name);
/* Writes what an unknown name probably means: a sibling, or the path of a key elsewhere. */
bool config_key_suggest(const ConfigKey *section, Span name, char *suggestion, size_t size);

#endif
