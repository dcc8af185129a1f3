#include "postgres.h"

#include "miscadmin.h"

#include "engine/layers.h"
#include "store/document.h"

/* NOLINTNEXTLINE(misc-no-recursion): it checks the stack */
Json settings_over(Json below, Json above, NullAbove null) {
    Document both = document_new();
    Text key = NULL;

    check_stack_depth();
    if (!json_is_object(below) || !json_is_object(above))
        return above == NULL || (json_absent(above) && null == NULL_DEFERS) ? below : above;
    if (json_key(above, 0) == NULL)
        return below;
    for (int i = 0; (key = json_key(below, i)) != NULL; i++)
        put_json(&both, key, json_member(below, key));
    /* Of two members with one key the last counts. A preview's fields make sense only together. */
    for (int i = 0; (key = json_key(above, i)) != NULL; i++) {
        Json value = json_member(above, key);
        bool whole = same(key, "preview") && !json_absent(value);

        put_json(&both, key, whole ? value : settings_over(json_member(below, key), value, null));
    }
    return document_json(&both);
}
