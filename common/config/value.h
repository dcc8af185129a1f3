/* Checks one setting's value against its key, and writes it as JSON. */
#ifndef SHIP_CONFIG_VALUE_H
#define SHIP_CONFIG_VALUE_H

#include "config/document.h"
#include "config/keys.h"
#include "text/buffer.h"

typedef struct ConfigReader {
    yaml_document_t document;
    ConfigResult result;
    Buffer json;
    ConfigView view;
} ConfigReader;

typedef struct ConfigSetting {
    const ConfigKey *key;
    const yaml_node_t *node; /* NULL if the text does not set it */
    char path[64];
} ConfigSetting;

bool config_write_value(ConfigReader *reader, const ConfigSetting *setting);
/* Fails with "PATH must be EXPECTED, not ...". */
bool config_reject_value(ConfigReader *reader, const ConfigSetting *setting, const char *expected);

#endif
