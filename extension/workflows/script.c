#include "workflows/script.h"

#include "comments/wording.h"
#include "workflows/police.h"

#define COMMAND_BYTES 200 /* how much of a command is read */

/* clang-format off */
static const char *const lead_ins[] = {
    "if ", "then ", "else ", "elif ", "do ", "while ", "until ", "! ", "{ ", "sudo ", "time ", "exec ", "env ", "npx ", NULL};

static const char *const idle_programs[] = {
    "", "echo", "printf", "exit", "true", "false", ":", "[", "[[", "]", "]]", "test", "then", "else", "fi", "do", "done", "for", "case", "esac",
    "{", "}", "set", "export", "local", "read", "return", "break", "continue", "cd", "pwd", "ls", "cat", "tee", "mkdir", "cp", "mv", "rm", "touch",
    "chmod", "sleep", "date", "env", "printenv", "jq", "yq", "sed", "awk", "tr", "cut", "sort", "uniq", "head", "tail", "wc", "basename", "dirname",
    "gh", "git", "curl", "wget", "tar", "unzip", "apt", "apt-get", "brew", "corepack", "rustup", "Write-Host", "Write-Output", NULL};

static const char *const installs[] = {
    "npm ci*", "npm i", "npm i *", "npm install*", "yarn", "yarn install*", "yarn --frozen-lockfile*", "yarn --immutable*", "pnpm i", "pnpm i *", "pnpm install*", "bun install*", "pip* install *",
    "python* -m pip install *", "uv sync*", "uv pip install *", "poetry install*", "bundle install*", "composer install*", "go mod download*",
    "uv python install*", "* --version", NULL};

static const char *const tests[] = {
    "test|tests|unittest|runtests|pytest|ctest|vitest|nextest|gotestsum|tox|nox|rspec|phpunit|jest|mocha|e2e",
    "mvn|mvnw|gradle|gradlew|make ~ verify|check", NULL};

static const char *const linters[] = {"lint|eslint|pylint|clippy|mypy|ruff|flake8|typecheck", "go vet", NULL};

static const char *const builds[] = {"build|ci|make|cmake|mvn|mvnw|tsc|ninja", NULL};
/* clang-format on */

static bool in_name(char c) {
    return ascii_alnum(c) || c == '_';
}

/* Up to the next separator that stands outside quotes and ${{ }}. */
static Span take_until_outside(Span *text, const char *separators) {
    size_t at = 0;
    for (char quote = '\0'; at < text->length; at++) {
        char c = text->start[at];
        if (c == '\\' && quote != '\'')
            at++;
        else if (c == '$' && span_starts(span_from(*text, at), "${{"))
            at += span_find(span_from(*text, at), span_of("}}")) + 1;
        else if (c == quote)
            quote = '\0';
        else if (!quote && ascii_among(c, "\"'"))
            quote = c;
        else if (!quote && ascii_among(c, separators) &&
                 !(c == '&' && at > 0 && text->start[at - 1] == '>'))
            break;
    }
    Span taken = span_first(*text, at);
    *text = span_from(*text, at + 1);
    return taken;
}

static bool take_assignment(Span *command) {
    Span rest = *command;
    if (span_take_while(&rest, in_name).length == 0 || !span_take_any(&rest, WORDS("=", "+=")))
        return false;
    take_until_outside(&rest, " ");
    *command = rest;
    return true;
}

static bool take_option(Span *command) {
    return span_starts(*command, "-") && take_until_outside(command, " ").length > 0;
}

/* An option such as -DBUILD_TESTS=OFF says nothing about what runs. */
static Wording operands(Span command) {
    Wording words = {0};
    while ((command = span_trim_start(command)).length > 0)
        if (!span_take(&command, "-x test") && !take_option(&command))
            wording_add_line(&words, take_until_outside(&command, " "));
    return words;
}

static Work command_work(Span command, bool reads_pipe) {
    command = span_first(span_trim(command), COMMAND_BYTES);
    do
        command = span_trim(command);
    while (span_take_any(&command, lead_ins) || take_assignment(&command) || take_option(&command));
    Span arguments = command;
    Span program = span_take_field(&arguments, " \t");
    if (span_like(command, WORDS("git diff*--exit-code*", "git diff*--check*", "git grep*")))
        return WORK_UNKNOWN;
    if (span_is_any(program, idle_programs) || ascii_among(span_at(program, 0), "<>") ||
        (reads_pipe && span_is(program, "grep")) || span_like(command, installs) ||
        names_a_policing_tool(program))
        return WORK_NONE;
    Wording words = operands(command);
    if (wording_has(&words, tests))
        return WORK_TESTS;
    if (names_a_policing_tool(command))
        return WORK_NONE;
    if (wording_has(&words, linters))
        return WORK_TESTS;
    return wording_has(&words, builds) ? WORK_BUILDS : WORK_UNKNOWN;
}

static void skip_here_document(Span *script, Span command) {
    Span opening = span_from(command, span_find(command, span_of("<<")) + 2);
    span_take_any(&opening, WORDS("- ", "-", " "));
    span_take_any(&opening, WORDS("'", "\""));
    Span mark = span_take_while(&opening, in_name);
    Span line;
    /* In echo "name<<EOF" >>"$GITHUB_OUTPUT", the mark is only text. */
    if (mark.length == 0 || span_like(span_trim(command), WORDS("echo *", "printf *")))
        return;
    while (span_take_line(script, &line))
        if (span_trim(line).length == mark.length && span_find(span_trim(line), mark) == 0)
            return;
}

static Work greater(Work a, Work b) {
    return a > b ? a : b;
}

/* As in: test -z "$(gofmt -l .)" */
static Work substituted_work(Span command, int *commands_left) {
    Work most = WORK_NONE;
    while (span_has(command, "$(") && --*commands_left > 0) {
        command = span_from(command, span_find(command, span_of("$(")) + 2);
        most = greater(most, command_work(span_take_until(&command, "()|;\n"), false));
    }
    return most;
}

Work script_work(Span script, int *commands_left) {
    Work most = WORK_NONE;
    bool reads_pipe = false;
    int depth = 0;
    while ((script = span_trim_start(script)).length > 0 && most != WORK_TESTS) {
        if (script.start[0] == '#') {
            span_take_until(&script, "\n");
            continue;
        }
        if (--*commands_left <= 0)
            return greater(most, WORK_UNKNOWN);
        Span rest = script;
        Span command = take_until_outside(&script, "\n;&|()");
        char separator = span_at(rest, command.length);
        bool is_case_label = separator == ')' && depth == 0;
        if (!is_case_label) {
            most = greater(most, command_work(command, reads_pipe));
            most = greater(most, substituted_work(command, commands_left));
            depth += (separator == '(') - (separator == ')');
        }
        reads_pipe = separator == '|';
        skip_here_document(&script, command);
    }
    return most;
}
