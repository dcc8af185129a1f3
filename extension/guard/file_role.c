#include "guard/file_role.h"

/* clang-format off */
static const char *const code_extensions[] = {
    "py", "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "go", "rs", "rb", "java", "kt",
    "scala", "groovy", "cs", "fs", "swift", "m", "c", "cc", "cpp", "cxx", "php", "ex", "exs", "erl",
    "dart", "lua", "pl", "t", "r", "jl", "hs", "ml", "clj", "zig", "sh", "bash", "bats", "sql",
    "spec", "feature", NULL};

static const char *const ci_paths[] = {
    ".github/workflows/*.yml", ".github/workflows/*.yaml", ".github/actions/*.yml",
    ".github/actions/*.yaml", ".gitlab-ci.yml", ".gitlab/ci/*.yml", ".circleci/*.yml",
    ".buildkite/*", ".travis.yml", "azure-pipelines*.yml", "bitbucket-pipelines.yml", ".drone.yml",
    ".woodpecker*", "appveyor.yml", ".cirrus.yml", "Jenkinsfile", ".ci/*", "ci/*.sh", "ci/*.yml",
    ".github/*.sh", NULL};

static const char *const settings_names[] = {
    "package.json", "composer.json", "deno.json*", "jest.config.*", "vitest.config.*",
    "vite.config.*", "playwright.config.*", "cypress.config.*", "karma.conf.*", ".mocharc*",
    ".nycrc*", ".c8rc*", "tsconfig*.json", ".eslintrc*", ".eslintignore", "eslint.config.*",
    "pytest.ini", "setup.cfg", "tox.ini", "noxfile.py", "pyproject.toml", "conftest.py",
    ".coveragerc", ".flake8", "mypy.ini", "*ruff.toml", "*codecov.yml", "*codecov.yaml",
    ".golangci.*", "Cargo.toml", "nextest.toml", ".rspec", ".simplecov", "spec_helper.rb",
    "Rakefile", "pom.xml", "build.gradle*", "phpunit.xml*", "*.runsettings", "Makefile", "*.mk",
    "justfile", "CMakeLists.txt", ".pre-commit-config.yaml", "check.sh", "lint.sh",
    "ci.sh", NULL};
/* clang-format on */

static Span after_last(Span text, char separator) {
    size_t at = text.length;
    while (at > 0 && text.start[at - 1] != separator)
        at--;
    return span_from(text, at);
}

Span file_name(Span path) {
    return after_last(path, '/');
}

static bool is_code(Span name) {
    return span_has(name, ".") && span_is_any(after_last(name, '.'), code_extensions);
}

/* UserTest.java, but not latest.go. */
static bool has_class_suffix(Span stem) {
    Span before = stem;
    return span_take_end(&before, WORDS("test", "tests", "spec", "testcase")) &&
           ascii_upper(span_at(stem, before.length));
}

bool file_is_named_as_test(Span path) {
    Span name = file_name(path);
    Span rest = name;
    return is_code(name) &&
           (span_like(name, WORDS("test_*", "test-*", "test.*", "tests.*", "*_test.*", "*_tests.*",
                                  "*-test.*", "*-tests.*", "runtests.*", "*.test.*", "*.spec.*",
                                  "*_spec.*", "*.e2e-spec.*", "*.cy.*", "*_unittest.*", "*.bats",
                                  "*.feature")) ||
            has_class_suffix(span_take_until(&rest, ".")));
}

static bool has_folder(Span path, Words patterns) {
    path.length -= file_name(path).length;
    while (path.length > 0)
        if (span_like(span_take_field(&path, "/"), patterns))
            return true;
    return false;
}

bool file_supports_tests(Span path) {
    return !file_is_named_as_test(path) &&
           span_like(path, WORDS("*helper*", "*util*", "*support*", "*mock*", "*stub*", "*setup*",
                                 "*factor*", "*__init__*"));
}

FileRole file_role(Span path) {
    Span name = file_name(path);
    if (span_is_any(path, WORDS("ship.yml", "ship.yaml", ".github/ship.yml", ".ship/ship.yml")))
        return FILE_SHIP;
    if (span_like(path, ci_paths) && !span_ends(path, ".md"))
        return FILE_CI;
    if (has_folder(path, WORDS("node_modules", "vendor", "third_party", "testdata", "*fixtures*")))
        return FILE_OTHER;
    if (span_like(name, settings_names))
        return FILE_SETTINGS;
    if (file_is_named_as_test(path) ||
        (is_code(name) &&
         has_folder(path, WORDS("test", "tests", "__tests__", "spec", "specs", "e2e", "*.tests"))))
        return FILE_TEST;
    return span_ends(name, ".rs") ? FILE_RUST : FILE_OTHER;
}
