#include "workflows/step_folder.h"

#include "arena.h"
#undef EACH
#include "report.h"

static const char workflow[] = "defaults: {run: {working-directory: all}}\n"
                               "jobs:\n"
                               "  web:\n"
                               "    strategy: {matrix: {node: [20, 22]}}\n"
                               "    defaults: {run: {working-directory: web}}\n"
                               "    steps:\n"
                               "      - uses: actions/checkout@v4\n"
                               "      - run: npm test\n"
                               "      - {run: npm test -- --e2e, working-directory: e2e}\n"
                               "  api:\n"
                               "    steps:\n"
                               "      - run: npm test\n"
                               "      - {run: 'pytest ${{ env.FLAGS }}', working-directory: py}\n"
                               "      - {run: make, working-directory: a}\n"
                               "      - {run: make, working-directory: b}\n"
                               "      - {run: go vet, working-directory: '${{ matrix.part }}'}\n"
                               "      - {run: ls, working-directory: /home/runner}\n";

static const struct {
    Text check, script, wanted;
} steps[] = {
    {"web (20)", "npm test\n", "web"},
    {"web (22)", "npm test -- --e2e\n", "e2e"},
    {"api", "npm test\n", "all"},
    {"api", "pytest -x\n", "py"},
    {"api", "make\n", NULL},
    {"api", "go vet\n", NULL},
    {"api", "ls\n", NULL},
    {"other", "npm test\n", ""},
};

int main(void) {
    EACH (step, steps) {
        Text got = step_folder(workflow, step->check, step->script);

        report(step->wanted == NULL ? got == NULL : got != NULL && strcmp(got, step->wanted) == 0,
               textf("%s: %s", step->check, step->script), got);
    }
    arena_empty();
    return 0;
}
