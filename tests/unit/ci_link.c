/* What is taken from a check's link. Only text is compared: nothing is sent. */
#include <glib.h>

#include "ci/link.h"
#include "report.h"

#define A "5034460f-c7c4-4c43-9457-de07e2029e7b"
#define B "b63254c0-3271-4a98-8270-7cfbd6c2f14e"

/* clang-format off */
static const struct {
    const char *url, *wanted; /* project, number, workflow and job; "under" the command's site; or nothing */
} links[] = {
    {"https://circleci.com/gh/acme/web.js/12?utm_source=github", "gh/acme/web.js,12,,"},
    {"https://app.circleci.com/pipelines/github/acme/web/7/workflows/" A "/jobs/12/steps", "github/acme/web,12," A ","},
    {"https://App.CircleCI.com/pipelines/circleci/Ab1/Cd2/7/workflows/" A, "circleci/Ab1/Cd2,," A ","},
    {"https://circleci.com/workflow-run/" A "?x", ",," A ","},
    {"https://app.circleci.com/workflow/" A "/job/" B, ",," A "," B},
    {"https://buildkite.com/acme/web/builds/3", "acme/pipelines/web,3,,"},
    {"https://buildkite.com/acme/web/builds/3#" B, "acme/pipelines/web,3,," B},
    {"https://ci.example/jenkins/job/web/PR-1/2/display/redirect?page=tests", "under"},
    {"https://circleci.com.example/gh/acme/web/12", ""}, {"https://circleci.com@ci.example/gh/acme/web/12", ""},
    {"https://circleci.com/gh/../web/12", ""}, {"https://circleci.com/gh/acme/a%2Fb/12", ""}, {"https://circleci.com/gh/acme/web/12x", ""},
    {"https://buildkite.com/acme/web", ""}, {"https://ci.example/jenkins2/1", ""}, {"https://ci.example/jenkins/%2E./admin", ""},
    {"https://ci.example/jenkins/$(id)", ""}, {"", ""},
};
/* clang-format on */

int main(void) {
    EACH (row, links) {
        BuildLink link;
        g_autofree char *got =
            link_to_circleci(row->url, "https://circleci.com", &link) ||
                    link_to_buildkite(row->url, "https://api.buildkite.com", &link)
                ? g_strjoin(",", link.project, link.number, link.workflow, link.job, NULL)
                : g_strdup(link_is_under(row->url, "https://ci.example/jenkins") ? "under" : "");
        report(g_str_equal(got, row->wanted), *row->url ? row->url : "no link", got);
    }
    return 0;
}
