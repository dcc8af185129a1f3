/* Loads one YAML document, within limits on size, depth and alias expansion. */
#ifndef SHIP_CONFIG_DOCUMENT_H
#define SHIP_CONFIG_DOCUMENT_H

#include <yaml.h>

#include "config/config.h"
#include "text/span.h"

#define NO_BREAK_SPACE "\xC2\xA0"

/* On success the caller deletes the document. Its aliases then form no cycle. */
bool config_load(Span text, yaml_document_t *document, ConfigResult *result);

size_t config_node_line(const yaml_node_t *node);
Span config_node_text(const yaml_node_t *node);    /* empty unless it is a scalar */
bool config_node_is_null(const yaml_node_t *node); /* true for NULL too */

#endif
