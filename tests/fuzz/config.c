#include "config/config.h"

#include <assert.h>
#include <jansson.h>
#include <stdint.h>

static void check(const char *text, size_t size, ConfigView view) {
    ConfigResult result = config_read(text, size, view);
    json_t *parsed = result.json ? json_loads(result.json, JSON_REJECT_DUPLICATES, NULL) : NULL;
    assert(result.error ? !result.json && result.error_line > 0 : json_is_object(parsed));
    json_decref(parsed);
    /* Messages are stored in a UTF-8 database. */
    for (size_t i = 0; i <= result.warning_count; i++) {
        const char *message = i < result.warning_count ? result.warnings[i] : result.error;
        json_t *string = json_string(message ? message : "");
        assert(string);
        json_decref(string);
    }
    config_result_free(&result);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    check((const char *)data, size, CONFIG_AS_WRITTEN);
    check((const char *)data, size, CONFIG_WITH_DEFAULTS);
    return 0;
}
