#include "postgres.h"

#include "api/options.h"
#include "facts/inspection.h"

static Jsonb *check(Text json, Texts *warnings) {
    Texts found = {0};
    Text error = NULL;
    Text checked = read_settings(json, "options", &found, &error);

    if (checked == NULL)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("%s", error),
                errhint("Options have ship.yml's shape, as in "
                        "{\"agents\": {\"planner\": {\"checkpoint\": true}}}; an override is the "
                        "part under \"agents\"."));
    EACH (warning, found) {
        ereport(WARNING, errmsg("%s", *warning));
        texts_add(warnings, *warning);
    }
    return jsonb_parse(checked);
}

static Text as_json(Jsonb *value) {
    return JsonbToCString(NULL, &value->root, (int)VARSIZE(value));
}

Jsonb *checked_options(Jsonb *options, Texts *warnings) {
    if (options == NULL || (JB_ROOT_IS_OBJECT(options) && JB_ROOT_COUNT(options) == 0))
        return jsonb_parse("{}");
    return check(as_json(options), warnings);
}

Jsonb *over_earlier_options(Jsonb *options, Jsonb *earlier, Texts *warnings) {
    Row row = row_at(SQL("SELECT kept <> '{}', ship_internal.merge_options(kept, $1)"
                         "  FROM (SELECT CASE $2->'autoMerge' WHEN 'true' THEN $2 - 'autoMerge'"
                         "               ELSE $2 END) earlier (kept)",
                         as_jsonb(options), as_jsonb(earlier)),
                     0);

    if (next_bool(&row))
        texts_add(warnings, "It keeps the last session's options. To drop them, abort it and "
                            "start again.");
    return next_jsonb(&row);
}

Jsonb *with_agents(Jsonb *options, Jsonb *agents, Texts *warnings) {
    Jsonb *layer = check(psprintf("{\"agents\": %s}", as_json(agents)), warnings);
    Row row = row_at(
        SQL("SELECT ship_internal.merge_options($1, $2)", as_jsonb(options), as_jsonb(layer)), 0);

    return next_jsonb(&row);
}
