#include "workflows/police.h"

#include "comments/wording.h"

#define MAX_NAME_BYTES 300

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): patterns are joined from parts. */
/* clang-format off */
static const char *const apps[] = {
    "cla-*", "*-cla", "*easycla*", "dco", "dco-*", "wip", "semantic-p*", "coderabbit*", "copilot*", "chatgpt-codex*", "gemini-code-assist", "cursor",
    "greptile*", "sourcery*", "claude", "cubic-dev-ai", "ellipsis-dev", "qodo*", "github-advanced-security", "github-code-scanning", "dependabot",
    "renovate", "snyk*", "socket-security", "gitguardian", "semgrep*", "sonar*", "codacy*", "codeclimate", "codefactor*", "deepsource*", "qlty*",
    "mend-*", "whitesource*", "aikido*", "codecov*", "coveralls*", "vercel", "netlify", "cloudflare-*", "render", "railway*", "mintlify", "gitbook*",
    "mergify", "kodiak*", "graphite*", "mergeable", "pullapprove*", "policy-bot", "changeset-bot", "task-list-completed", NULL};

/* What follows such a start is the user's own name for a site or a part, and may well say "test". */
static const char *const services[] = {
    "codecov/*", "coverage/coveralls*", "coveralls - *", "codeclimate*", "vercel – *", "vercel - *", "netlify/*", "deploy/netlify*", "header rules - *",
    "redirect rules - *", "pages changed - *", "mixed content - *", "cloudflare pages*", "workers builds: *", "security/snyk*", "license/*", "code/snyk*",
    "docs/readthedocs*", "rule: *", "queue: *", "mergify *", "graphite / *", "deepsource: *", "sonarcloud code analysis", "policy-bot*", "codeql*", NULL};

/* These police wherever they stand. */
static const char *const tools[] = {
    "cla|claassistant|easycla|clabot|dco|signoff|labeler|labeller|autolabel*|commitlint|gitlint|commitizen|commitsar|automerge|mergeability|mergify|kodiak*|"
    "coderabbit*|bugbot|greptile|sourcery|reviewable|pullapprove|codeql|snyk|trivy|grype|semgrep|gitleaks|trufflehog|gitguardian|ggshield|fossa|"
    "scorecard|scorecards|zizmor|govulncheck|gosec|checkov|tfsec|sonar|sonarcloud|sonarqube|codacy|codefactor|codecov|coveralls|dependabot|sast|sbom|"
    "bandit|brakeman|checkmarx|veracode|fortify|frogbot|debricked|sysdig|synopsys|anchore|blackduck",
    "contributor license|assistant", "sign|signed off", "semantic pr|prs|pull|commit|commits", "conventional commit|commits|pr",
    "pr|request title|titles|description|label|labels|size", "commit message|messages|lint|msg", "lint commit|commits",
    "auto merge|approve|assign|label", "dependency review|submission", "osv scanner", "socket security", "release drafter",
    "security|secret|secrets|vulnerability|license|code scan|scanning|audit", "npm|yarn|pnpm|cargo|pip|bundle|composer audit",
    "claude|copilot|codex|gemini|ai |code|pr review|reviewer", "claude code action", "copilot pull request reviewer", "run gemini cli", "codex action",
    "deploy preview", "preview deploy|deployment|comments", "required labels", "merge freeze|gatekeeper", "first interaction",
    NULL};

static const char *const testing[] = {
    "test|tests|testing|unit|unittest|unittests|e2e|integration|spec|specs|pytest|build|builds|compile", NULL};

/* These police when the name holds nothing else but fillers. */
static const char *const subjects[] = {
    "label|labels|labeling|labelling|title|wip|triage|stale|assign|assignee|reviewer|reviewers|review|approve|approval|approvals|changelog|changeset|"
    "milestone|greeting|greetings|welcome|preview|vercel|netlify|tide|mergeable|danger|codeowners|checklist|commits|backport|claude|copilot|renovate",
    "work in progress", "do not merge", "task list completed", "linked issue|issues", "branch name|naming", "merge conflict|conflicts",
    "analyze , actions|javascript|typescript|python|go|ruby|java|csharp|cpp|c|swift|rust |typescript|kotlin|cpp |, |none|autobuild|manual",
    NULL};

static const char *const fillers[] = {
    ",|.|&|a|the|and|for|pr|prs|pull|request|requests|target|check|checks|checker|validate|validation|verify|lint|enforce|require|required|add|apply|auto|"
    "set|sync|bot|code|size|semantic|conventional|entry|ci|issue|issues|new|main|run",
    NULL};
/* clang-format on */
/* NOLINTEND(bugprone-suspicious-missing-comma) */

bool names_a_policing_tool(Span text) {
    Wording words = wording_of(span_clip(text, MAX_NAME_BYTES));
    return wording_has(&words, tools) && !wording_has(&words, testing);
}

bool check_only_polices(Text name, Text app_slug) {
    Span text = span_clip(span_trim(span_of(name)), MAX_NAME_BYTES);
    if (span_like(span_of(app_slug), apps) || span_like(text, services))
        return true;
    Wording words = wording_of(text);
    return !wording_has(&words, testing) &&
           (wording_has(&words, tools) ||
            (wording_has(&words, subjects) && wording_made_of(&words, subjects, fillers)));
}
