#include "workflows/workflow.h"

#include "arena.h"
#undef EACH
#include "report.h"

#define ONE_JOB "\njobs: {test: {steps: [{run: make}]}}"
#define CHECKOUT "{uses: actions/checkout@v4}, "
#define STEPS(steps) "a: {steps: [" steps "]}"
#define SCRIPT(lines)                                                                              \
    "a:\n    steps:\n    - uses: actions/checkout@v4\n    - run: |\n        " lines
#define AND "\n        "
#define TEN "0123456789"

typedef struct Case {
    Text given, wanted;
} Case;

/* NOLINTBEGIN(bugprone-suspicious-missing-comma) */
/* clang-format off */
/* For a pull request from fix/x into main that changes src/a.c and README.md: how it starts on pull_request, and on push. */
static const Case triggers[] = {
    {"pull_request", "surely never"}, {"[push, pull_request]", "surely surely"}, {"{pull_request: , push: {branches: [main]}}", "surely never"},
    {"[schedule, merge_group, pull_request_target]", "never never"}, {"{pull_request: {types: [opened, synchronize, labeled]}}", "surely never"},
    {"{pull_request: {types: synchronize}}", "perhaps never"}, {"{pull_request: {types: [opened, closed]}}", "never never"},
    {"{pull_request: {branches: [dev]}}", "never never"}, {"{pull_request: {branches-ignore: main}}", "never never"},
    {"{pull_request: {branches: ['*']}, push: {branches: ['*']}}", "surely never"}, {"{push: {branches: ['**', '!main']}}", "never surely"},
    {"{push: {tags: ['v*']}}", "never never"}, {"{push: {tags-ignore: ['**']}}", "never never"}, {"{push: {tags: ['v*'], branches-ignore: [dev]}}", "never surely"},
    {"{push: {paths: &p ['src/**']}, pull_request: {paths: *p}}", "surely perhaps"}, {"{push: {paths: [docs/**]}, pull_request: {paths: [docs/**]}}", "never never"},
    {"{pull_request: {paths-ignore: ['**.md']}}", "surely never"}, {"{pull_request: {paths-ignore: ['**.md', 'src/**']}}", "never never"},
    {"{pull_request: {paths: ['src/**', '!**.c']}}", "never never"}, {"{pull_request: {paths: ['!**.c', 'src/**']}}", "surely never"},
};

/* A pattern, and a path that it selects; or after "!", one that it does not. */
static const Case patterns[] = {
    {"*", "a.c"}, {"*", "!a/b"}, {"**", "a/b"}, {"*.js", "!a/b.js"}, {"**.js", "a/b.js"}, {"*.jsx?", "a.js"}, {"*.jsx?", "a.jsx"}, {"a?c", "!abc"},
    {"docs/*", "!docs/a/b"}, {"docs/**", "docs/a/b"}, {"docs", "!docs/a"}, {"docs/**/*.md", "docs/a.md"}, {"docs/**/*.md", "docs/a/b/c.md"},
    {"**/README.md", "README.md"}, {"**/README.md", "!MYREADME.md"}, {"**/docs/**", "a/docs/b"}, {"**/*src/**", "my-src/a"}, {"**/**/a", "a"},
    {"v[12].[0-9]+.[0-9]+", "v1.10.1"}, {"v[12].[0-9]+", "!v3.1"}, {"v[0-9]+", "!v"}, {"a\\*", "a*"}, {"a\\*", "!ab"}, {"readme", "!README"}, {"é/*", "é/ü"},
};

/* Jobs, and each one's pattern with: t if it tests, s if it may be skipped, d if for a draft. */
static const Case jobs[] = {
    {STEPS(CHECKOUT "{run: ./ci.sh}"), "a=t"}, {STEPS("{run: make test}"), "a="}, {STEPS(CHECKOUT "{uses: acme/unknown@v1}"), "a=t"},
    {STEPS(CHECKOUT "{uses: ./.github/actions/ci}"), "a=t"}, {STEPS("{uses: docker/build-push-action@v6}"), "a=t"},
    {STEPS("{uses: actions/download-artifact@v4}, {run: ./e2e}"), "a=t"}, {STEPS(CHECKOUT "{run: make}, {uses: codecov/codecov-action@v5}"), "a=t"},
    {STEPS(CHECKOUT "{uses: actions/labeler@v5}"), "a="}, {STEPS(CHECKOUT "{uses: actions/dependency-review-action@v4}"), "a="},
    {STEPS(CHECKOUT "{uses: github/codeql-action/init@v3}, {run: make}, {uses: github/codeql-action/analyze@v3}"), "a="},
    {STEPS(CHECKOUT "{uses: anthropics/claude-code-action@v1}"), "a="}, {STEPS(CHECKOUT "{uses: dorny/paths-filter@v3}"), "a="},
    {STEPS(CHECKOUT "{uses: re-actors/alls-green@release/v1}"), "a="}, {STEPS(CHECKOUT "{run: npm ci}, {run: npx commitlint --from HEAD~1}"), "a="},
    {STEPS(CHECKOUT "{run: gh pr merge --auto}"), "a="}, {STEPS(CHECKOUT "{uses: nick-fields/retry@v3, with: {command: npm test}}"), "a=t"},
    {SCRIPT("if [[ \"${{ contains(needs.*.result, 'failure') }}\" == true ]]; then" AND "echo \"tests; failed\" >&2; exit 1" AND "fi"), "a="},
    {SCRIPT("# it's a note" AND "CI=1 pytest"), "a=t"}, {SCRIPT("test -z \"$(gofmt -l .)\""), "a=t"}, {SCRIPT("cat <<EOF" AND "make test" AND "EOF"), "a="},
    {"a: {outputs: {m: x}, steps: [" CHECKOUT "{run: './list >>$GITHUB_OUTPUT'}]}", "a="}, {"dco: {steps: [" CHECKOUT "{run: ./check}]}", "dco="},
    {SCRIPT("sudo -E make"), "a=t"}, {SCRIPT("yarn --cwd web test"), "a=t"}, {SCRIPT("mvn -B verify sonar:sonar"), "a=t"}, {SCRIPT("snyk test"), "a="},
    {SCRIPT("(cd web && ./ci)"), "a=t"}, {SCRIPT("case $R in" AND "success) exit 0;;" AND "*) exit 1;;" AND "esac"), "a="},
    {STEPS(CHECKOUT "{uses: github/codeql-action/init@v3}, {run: cmake -DTEST=OFF .}"), "a="},
    {STEPS(CHECKOUT "{run: ./audit}, {uses: github/codeql-action/upload-sarif@v3}"), "a="},
    {STEPS(CHECKOUT "{run: ./ci.sh}, {uses: github/codeql-action/upload-sarif@v3}"), "a=t"},
    {"coverage: {steps: [{uses: actions/download-artifact@v4}, {run: lcov -a x}]}", "coverage="},
    {"a: {outputs: {m: '${{ steps.f.outputs.m }}'}, steps: [" CHECKOUT "{id: f, uses: ./domains}]}", "a="},
    {"a: {outputs: {m: '${{ steps.f.outputs.m }}'}, steps: [{id: f, uses: docker/bake-action@v6}]}", "a=t"},
    {"a: {uses: ./.github/workflows/ci.yml}", "a / *=ts"}, {"a: {uses: acme/ci/.github/workflows/codeql.yml@v1}", "a / *=s"},
    {"a: {if: 'always()'}, b: {if: '${{ !cancelled() }}'}, c: {if: success() || failure()}", "a= b= c="}, {"a: {if: failure()}, b: {if: false}", "a=s b=s"},
    {"c: {needs: [b]}, b: {needs: a}, a: {if: '!github.event.pull_request.draft'}, d: {}", "c=sd b=sd a=sd d="},
    {"a: {needs: b}, b: {needs: [a, gone], if: always() && x}", "a=s b=s"},
    {"a: {name: '${{ matrix.n }}', strategy: {matrix: x}}, t: {strategy: {matrix: x}}, b: {name: t (docs)}", "t (docs)= t (*)= *="},
    {"a: {name: 'Py ${{ matrix.v }}', strategy: {matrix: x}, uses: ./b.yml}", "Py * / *=ts"},
};

/* A job's pattern, and a check that is its own; or after "!", one that is not. */
static const Case names[] = {
    {"test", "test"}, {"test", "!test (a)"}, {"test", "!tests"}, {"test (*)", "test (a, b)"}, {"test (*)", "test"}, {"test (*)", "!test-docs (a)"},
    {"Py *", "Py 3.12"}, {"Py *", "Py ${{ matrix.v }}"}, {"Py *", "Py"}, {"Py *", "!PyPy"}, {"ci / *", "ci / a / b (c)"}, {"ci / *", "ci"},
    {"ci (*) / *", "ci (a) / b"}, {"ci (*) / *", "ci"}, {"*", "!"}, {"", "!a"},
    {"test (*)", "test (" TEN TEN TEN TEN TEN TEN TEN TEN TEN "0..."}, {"test", "!test (" TEN TEN TEN TEN TEN TEN TEN TEN TEN "0..."},
    {TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN, TEN TEN TEN TEN TEN TEN TEN TEN TEN "0123456..."},
};

static const char *const policing[] = {
    "license/cla", "CLAAssistant", "cla/google", "EasyCLA", "DCO", "label", "Auto label PR", "triage", "Validate PR title", "Semantic Pull Request", "WIP", "commitlint",
    "CodeRabbit", "Cursor Bugbot", "claude-review", "CodeQL", "Analyze (javascript-typescript)", "security/snyk (acme)", "dependency-review",
    "GitGuardian Security Checks", "SonarCloud Code Analysis", "codecov/project/unit", "coverage/coveralls", "Vercel", "Vercel – test-app",
    "netlify/docs/deploy-preview", "Graphite / mergeability_check", "Mergify Merge Protections", "tide", "auto-merge",
};
static const char *const testing[] = {
    "", "class tests", "security tests", "ci/circleci: build", "label-service unit", "label-service", "lint", "coverage", "check", "ci", "analyze", "clang", "clippy",
    "continuous-integration/jenkins/pr-merge", "buildkite/widgets", "vercel adapter", "review-app e2e", "test (codecov)", "Check code",
};
/* clang-format on */
/* NOLINTEND(bugprone-suspicious-missing-comma) */

static const char *const likelihoods[] = {"never", "perhaps", "surely"};

static Change change_of(Texts files) {
    return (Change){.branch = "fix/x", .base_branch = "main", .files = files};
}

static WorkflowReading read_usual(Text yaml) {
    Change change = change_of((Texts){(Text[]){"src/a.c", "README.md"}, 2});
    return workflow_read(yaml, &change);
}

static Text starts(WorkflowReading reading) {
    return textf("%s %s", likelihoods[reading.on_pull_request], likelihoods[reading.on_push]);
}

static Text described(WorkflowReading reading) {
    Text all = "";
    for (int i = 0; i < reading.jobs.count; i++) {
        WorkflowJob job = reading.jobs.items[i];
        all = textf("%s%s%s=%s%s%s", all, i ? " " : "", job.pattern, job.tests ? "t" : "",
                    job.may_skip ? "s" : "", job.skips_drafts ? "d" : "");
    }
    return all;
}

static void expect(Text name, Text got, Text wanted) {
    report(same(got, wanted), name, got);
}

static Text on_paths(Text pattern, Texts files) {
    Change change = change_of(files);
    Text yaml = textf("on: {pull_request: {paths: ['%s']}}" ONE_JOB, pattern);
    return likelihoods[workflow_read(yaml, &change).on_pull_request];
}

static void test_large_changes(void) {
    Texts files = {0};
    Text hostile = "";
    for (int i = 0; i < 3000; i++)
        *APPEND(files) = textf("%0200d/%d", 0, i);
    for (int i = 0; i < 300; i++)
        hostile = textf("%s**0", hostile);
    expect("the 300th file", on_paths("*/299", files), "surely");
    expect("the 301st file", on_paths("*/300", files), "perhaps");
    expect("none of 3,000 files", on_paths("docs/**", files), "never");
    expect("a pattern that costs too much", on_paths(textf("%sx*", hostile), files), "perhaps");
}

static void test_pull_request_target(void) {
    WorkflowReading reading = read_usual(
        "on: pull_request_target\njobs:\n  base: {steps: [" CHECKOUT "{run: make test}]}\n"
        "  head: {steps: [{uses: actions/checkout@v4, with: {ref: '${{ github.event.pull_request.head.sha }}'}}, {run: make test}]}");
    expect("pull_request_target starts when it takes the head", starts(reading), "surely never");
    expect("and only that job tests", described(reading), "base= head=t");
}

int main(void) {
    EACH (row, triggers)
        expect(row->given, starts(read_usual(textf("on: %s" ONE_JOB, row->given))), row->wanted);
    EACH (row, patterns) {
        Text path = row->wanted + (*row->wanted == '!');
        expect(textf("%s on %s", row->given, row->wanted), on_paths(row->given, (Texts){&path, 1}),
               path == row->wanted ? "surely" : "never");
    }
    EACH (row, jobs) {
        Text form = strchr(row->given, '\n') ? "\n  " : "{";
        Text yaml = textf("on: push\njobs: %s%s%s", form, row->given, *form == '{' ? "}" : "");
        expect(row->given, described(read_usual(yaml)), row->wanted);
    }
    EACH (row, names) {
        Text name = row->wanted + (*row->wanted == '!');
        report(job_is_named(row->given, name) == (name == row->wanted),
               textf("%s names %s", row->given, row->wanted), NULL);
    }
    EACH (name, policing)
        report(check_only_polices(*name, "github-actions"), textf("%s polices", *name), NULL);
    EACH (name, testing)
        report(!check_only_polices(*name, NULL), textf("%s may test", *name), NULL);
    report(check_only_polices("build", "vercel"), "an App polices under any name", NULL);
    const char *const unreadable[] = {NULL, "on: [", "on: push", "- a", "jobs: &a [*a]"};
    EACH (yaml, unreadable)
        report(!read_usual(*yaml).understood, textf("not understood: %s", *yaml ? *yaml : ""),
               NULL);
    expect("a BOM and CRLF", read_usual("\xEF\xBB\xBFname: CI\r\n'on': push\r" ONE_JOB).name, "CI");
    test_large_changes();
    test_pull_request_target();
    arena_empty();
    return 0;
}
