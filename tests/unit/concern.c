#include "workflows/concern.h"

#include "arena.h"
#undef EACH
#include "report.h"

/* clang-format off */
static const struct {
    Text name, wanted;
} checks[] = {
    {"license/cla", "agreement"}, {"EasyCLA", "agreement"}, {"cla/google", "agreement"}, {"DCO", "sign_off"}, {"Semantic Pull Request", "title"},
    {"PR Title Checker", "title"}, {"conventionalcommits.org", "commits"}, {"Required Labels", "labels"}, {"task-list-completed", "description"},
    {"ci/circleci: test", "code"}, {"ci/circleci: test-cla", "code"}, {"codecov/patch", "code"}, {"buildkite/label-printer", "code"},
    {"pre-commit.ci - pr", "code"}, {"clang-tidy", "code"}, {"", "code"},
};

static const struct {
    Text step, job, workflow, wanted;
} jobs[] = {
    {"Run amannn/action-semantic-pull-request@v5", "main", "Lint PR", "title"}, {"Run npx commitlint --from main", "lint", "CI", "commits"},
    {"Run actions/github-script@v7", "check-labels", "CI", "labels"}, {"Run ./check.sh", "check", "PR description", "description"},
    {"Check Signed-off-by", "policy", "CI", "sign_off"}, {"CLA Assistant", "bot", "Legal", "agreement"},
    {"Check the pull request body", "a", "CI", "description"}, {"Validate request body schemas", "api", "CI", "code"},
    {"Run npm ci", "commitlint", "CI", "code"}, {"Run npm test", "labels", "CI", "code"}, {"Run npm run lint", "lint (label)", "CI", "code"},
    {"Run ruff .", "lint", "Lint code and commit messages", "code"}, {"Run npm run lint && npx commitlint", "lint", "CI", "code"},
};

static const struct {
    Text words;
    bool shows_a_fault;
} summaries[] = {
    {"Your tests failed on CircleCI", false}, {"Build #12 failed (3 minutes, 2 seconds)", false}, {"This commit cannot be built", false},
    {"The build **failed**. See [the log](https://ci.example.com/log.txt), and .travis.yml. Node.js 20", false}, {"1 test has failed", false},
    {"50.00% of diff hit (target 80.00%)", true}, {"Coverage decreased (-0.3%) to 81.2%", true}, {"62.1% Coverage on New Code (required 80%)", true},
    {"A secret in `src/config.js:12`.", true}, {"lodash: CVE-2021-23337", true}, {"```\nundefined: x\n```", true},
};
/* clang-format on */

int main(void) {
    EACH (row, checks) {
        Text got = concern_names[concern_of_check(row->name)];
        report(same(got, row->wanted), textf("the check \"%s\"", row->name), got);
    }
    EACH (row, jobs) {
        Text got = concern_names[concern_of_job(row->step, row->job, row->workflow)];
        report(same(got, row->wanted), textf("%s in %s", row->step, row->job), got);
    }
    EACH (row, summaries)
        report(words_show_a_fault(row->words) == row->shows_a_fault, row->words, "the opposite");
    arena_empty();
    return 0;
}
