#include <string.h>

#include "http/routes.h"
#include "text/embed.h"

#define SCRIPT "text/javascript; charset=utf-8"

EMBED(console_page, "runner/http/console/index.html");
EMBED(console_style, "runner/http/console/console.css");
EMBED(console_icon, "runner/http/console/icon.svg");
EMBED(console_api, "runner/http/console/api.js");
EMBED(console_board, "runner/http/console/board.js");
EMBED(console_controls, "runner/http/console/controls.js");
EMBED(console_dom, "runner/http/console/dom.js");
EMBED(console_insights, "runner/http/console/insights.js");
EMBED(console_main, "runner/http/console/main.js");
EMBED(console_markdown, "runner/http/console/markdown.js");
EMBED(console_session, "runner/http/console/session.js");
EMBED(console_timeline, "runner/http/console/timeline.js");
EMBED(console_words, "runner/http/console/words.js");
EMBED(openapi_description, "docs/openapi.yaml");

static const struct {
    const char *path;
    const char *media_type;
    const char *text;
} assets[] = {
    {"/", "text/html; charset=utf-8", console_page},
    {"/console/console.css", "text/css; charset=utf-8", console_style},
    {"/console/icon.svg", "image/svg+xml", console_icon},
    {"/console/api.js", SCRIPT, console_api},
    {"/console/board.js", SCRIPT, console_board},
    {"/console/controls.js", SCRIPT, console_controls},
    {"/console/dom.js", SCRIPT, console_dom},
    {"/console/insights.js", SCRIPT, console_insights},
    {"/console/main.js", SCRIPT, console_main},
    {"/console/markdown.js", SCRIPT, console_markdown},
    {"/console/session.js", SCRIPT, console_session},
    {"/console/timeline.js", SCRIPT, console_timeline},
    {"/console/words.js", SCRIPT, console_words},
    {"/openapi.yaml", "application/yaml", openapi_description},
};

bool assets_serve(Request *request) {
    for (size_t i = 0; i < G_N_ELEMENTS(assets); i++) {
        if (strcmp(request->path, assets[i].path) != 0)
            continue;
        if (strcmp(request->method, "GET") == 0)
            reply(request, MHD_HTTP_OK, assets[i].media_type, assets[i].text);
        else
            reply_wrong_method(request, "GET");
        return true;
    }
    return false;
}
