#include "guard/file_role.h"

/* clang-format off */
static const char *const code_extensions[] = {
    "py", "pyi", "pyx", "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "astro",
    "coffee", "go", "rs", "rb", "java", "kt", "kts", "scala", "groovy", "cs", "fs", "vb", "swift", "m",
    "mm", "c", "cc", "cpp", "cxx", "cu", "h", "hh", "hpp", "php", "phpt", "ex", "exs", "erl", "dart",
    "lua", "pl", "pm", "t", "r", "jl", "hs", "ml", "clj", "cljs", "cljc", "elm", "zig", "nim", "cr", "d",
    "sol", "tf", "tcl", "el", "vim", "sh", "bash", "zsh", "ps1", "bats", "sql", "css", "scss", "spec",
    "test", "feature", "robot", NULL};

static const char *const test_names[] = {
    "test_*", "test-*", "test.*", "tests.*", "*_test.*", "*_tests.*", "*-test.*", "*-tests.*",
    "runtests.*", "*.test.*", "*.tests.*", "*.test-d.*", "*.spec.*", "*_spec.*", "*-spec.*", "*.e2e.*",
    "*.cy.*", "*_unittest.*", "*_SUITE.erl", "*.bats", "*.feature", "*.robot", "*.phpt", "*.t", "*.test",
    NULL};

static const char *const test_folders[] = {
    "test", "tests", "testing", "testsuite*", "unittest*", "t", "spec", "specs", "e2e", "cypress",
    "regress", "__tests__", "__test__", "__mocks__", "*.test", "*.tests", "*_test", "*_tests", "*-test",
    "*-tests", "test_*", "tests_*", "test-*", "tests-*", "testutil*", "testhelper*", "step_definitions", NULL};

static const char *const fixture_folders[] = {
    "testdata", "test_data", "test-data", "fixture", "*fixtures*", "*snapshots*", "*__snapshot*", "_snaps",
    "golden", "goldens", "expected", "baselines", "cassettes", NULL};

static const char *const fixture_names[] = {
    "*.snap", "*.snap.*", "*.snapshot", "*.golden", "*.golden.*", "*.ambr", "*.approved.*",
    "*.verified.*", "*.expected", "*.expected.*", "*.stderr", "*.stdout", "*.tftest.hcl", NULL};

static const char *const ci_paths[] = {
    ".github/workflows/*.y*ml", ".gitea/workflows/*", ".forgejo/workflows/*", ".gitlab/*.y*ml",
    ".circleci/*.y*ml", ".buildkite/*.y*ml", ".buildkite/*.json", ".azure-pipelines/*.y*ml",
    ".azure/*.y*ml", ".woodpecker*", ".semaphore/*.y*ml", ".tekton/*", ".teamcity/*", ".builds/*",
    ".ci/*.y*ml", "ci/*.y*ml", "zuul.d/*", NULL};

static const char *const ci_names[] = {
    "action.yml", "action.yaml", "*.gitlab-ci.yml", ".travis.yml", "azure-pipelines*.y*ml",
    "bitbucket-pipelines.yml", ".drone.*", "*appveyor.yml", ".cirrus.*", "Jenkinsfile*", "*.jenkinsfile",
    "buildkite.y*ml", "cloudbuild*.y*ml", "buildspec*.y*ml", "codemagic.yaml", "bitrise.yml",
    ".zuul.yaml", ".taskcluster.yml", ".prow.yaml", NULL};

static const char *const settings_names[] = {
    /* Builds and task runners */
    "Makefile", "Makefile.*", "GNUmakefile", "*.mk", "*.mak", "configure", "configure.ac", "CMakeLists.txt",
    "CMake*Presets.json", "*.cmake", "meson.build", "meson.options", "meson_options.txt", "BUILD", "BUCK",
    "WORKSPACE", "*.bazel", "*.bzl", "*.gn", "*.gni", "*.gyp", "SConstruct", "SConscript", "justfile",
    "Taskfile*.y*ml", "Earthfile", "Dockerfile*", "*.dockerfile", "Containerfile", "*compose*.yml",
    "*compose*.yaml", "*.nix", "mise.toml", "conanfile.*", "vcpkg.json", "build.zig*",
    /* JavaScript */
    "package.json", "pnpm-workspace.yaml", "deno.json*", "bunfig.toml", "tsconfig*.json", "jsconfig*.json",
    "*.config.js", "*.config.*js", "*.config.*ts", "*.config.json", "*.conf.js", "*.conf.ts",
    "jest*.json", "jest.*", "vitest.*", "setupTests.*", "mocha.opts", "jasmine.json", "cypress.json",
    "biome.json*", "tslint.json", "knip.json*", "turbo.json", "nx.json", "project.json", "angular.json",
    "lerna.json", "gulpfile.*", "Gruntfile.*",
    /* Python */
    "pyproject.toml", "setup.py", "setup.cfg", "tox.*", "noxfile.py", "conftest.py", "pytest.*", "mypy.ini",
    "pyrightconfig.json", "ruff.toml", "hatch.toml", "pylintrc", "Pipfile", "*requirements*.txt",
    "*requirements*.in", "constraints*.txt", "environment.y*ml", "sitecustomize.py", "usercustomize.py", "*.pth",
    /* Go and Rust */
    "go.mod", "go.work", "magefile.go", "staticcheck.conf", "revive.toml", "Cargo.toml", "build.rs",
    "rust-toolchain*", "clippy.toml", "rustfmt.toml", "nextest.toml", "deny.toml", "tarpaulin.toml",
    /* JVM and .NET */
    "pom.xml", "build.xml", "*.gradle", "*.gradle.kts", "gradle*.properties", "gradlew*", "mvnw*",
    "*.versions.toml", "*.sbt", "project.clj", "deps.edn", "testng*.xml", "junit-platform.properties",
    "*checkstyle*.xml", "*spotbugs*.xml", "*pmd*.xml", "*suppressions*", "detekt*.y*ml", "lint*.xml",
    "*.csproj", "*.fsproj", "*.vbproj", "*.vcxproj", "*.sln", "*.slnx", "*.props", "*.targets", "*.ruleset",
    "*.runsettings", "global.json", "xunit.runner.json",
    /* Others */
    "Gemfile", "*.gemspec", "Rakefile", "*.rake", "spec_helper.rb", "rails_helper.rb", "test_helper.*",
    "composer.json", "phpunit*.xml*", "phpstan*.neon*", "psalm*.xml*", "phpcs.xml*", "behat.y*ml*", "mix.exs",
    "rebar.config", "Package.swift", "Podfile", "Fastfile", "*.pbxproj", "*.xcscheme", "*.xctestplan",
    "pubspec.yaml", "analysis_options.yaml", "dart_test.yaml", "*.cabal", "stack.yaml", "dune", "dune-project",
    "Project.toml", "DESCRIPTION", "foundry.toml", "*_schedule",
    /* Services and reviews */
    "*codecov.y*ml", "sonar-project.properties", "lefthook.y*ml", "Dangerfile*", "CODEOWNERS", "OWNERS",
    "*typos.toml", "cspell.json", "netlify.toml", "vercel.json", NULL};

static const char *const settings_folders[] = {
    "ci", "buildSrc", "build-logic", "build-aux", "requirements", NULL};

static const char *const script_folders[] = {"script", "scripts", "bin", "tools", "hack", "dev", NULL};

static const char *const check_scripts[] = {
    "*test*", "*lint*", "*check*", "*verify*", "*validate*", "*coverage*", "ci", "ci.*", "ci-*", "ci_*",
    "cibuild*", "*-ci.*", "*_ci.*", "build", "build.*", NULL};

/* Hidden files and folders are some tool's settings, but for these. */
static const char *const harmless_hidden[] = {
    ".gitignore", ".gitkeep", ".keep", ".mailmap", ".DS_Store", ".git-blame-ignore-revs", ".env.example",
    ".all-contributorsrc", ".vscode", ".idea", ".changeset", ".well-known", ".vitepress", ".vuepress", NULL};

static const char *const lockfiles[] = {
    "*.lock", "*.lockb", "*.lockfile", "*-lock.json", "*-lock.yaml", "*.lock.json", "*.lock.hcl",
    "npm-shrinkwrap.json", "go.sum", "go.work.sum", "Package.resolved", NULL};

static const char *const pages[] = {"*.md", "*.mdx", "*.rst", "*.adoc", "*.png", "*.svg", NULL};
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

/* UserTest.java or androidTest, but not latest.go. */
static bool has_test_suffix(Span stem) {
    Span before = stem;
    return span_take_end(&before, WORDS("test", "tests", "spec", "testcase")) &&
           ascii_upper(span_at(stem, before.length));
}

bool file_is_named_as_test(Span path) {
    Span name = file_name(path);
    Span rest = name;
    Span stem = span_take_until(&rest, ".");
    return is_code(name) && (span_like(name, test_names) || has_test_suffix(stem) ||
                             (span_starts(stem, "test") && ascii_upper(span_at(stem, 4))));
}

static Span folders_of(Span path) {
    return span_first(path, path.length - file_name(path).length);
}

static bool has_folder(Span path, Words patterns) {
    for (Span folders = folders_of(path); folders.length > 0;)
        if (span_like(span_take_field(&folders, "/"), patterns))
            return true;
    return false;
}

static bool is_among_tests(Span path) {
    for (Span folders = folders_of(path); folders.length > 0;)
        if (has_test_suffix(span_take_field(&folders, "/")))
            return true;
    return has_folder(path, test_folders);
}

static bool is_hidden_setting(Span path) {
    while (path.length > 0) {
        Span part = span_take_field(&path, "/");
        if (span_starts(part, ".") && !span_is_any(part, harmless_hidden))
            return true;
    }
    return false;
}

bool file_is_shell_script(Span path) {
    Span name = file_name(path);
    return span_like(name, WORDS("*.sh", "*.bash", "*.ps1", "*.bat", "*.cmd")) ||
           (!span_has(name, ".") && has_folder(path, script_folders));
}

static bool is_setting(Span path) {
    Span name = file_name(path);
    return !span_like(name, pages) &&
           (is_hidden_setting(path) || has_folder(path, settings_folders) ||
            ((file_is_shell_script(path) || has_folder(path, script_folders)) &&
             span_like(name, check_scripts)));
}

bool file_supports_tests(Span path) {
    return !file_is_named_as_test(path) &&
           span_like(path, WORDS("*helper*", "*util*", "*support*", "*mock*", "*stub*", "*setup*",
                                 "*factor*", "*__init__*", "*debug*", "*scratch*"));
}

FileRole file_role(Span path) {
    Span name = file_name(path);
    if (span_is_any(path, WORDS("ship.yml", "ship.yaml", ".github/ship.yml", ".ship/ship.yml")))
        return FILE_SHIP;
    if (span_like(path, ci_paths))
        return FILE_CI;
    if (has_folder(path, fixture_folders) || span_like(name, fixture_names))
        return FILE_FIXTURE;
    if (span_like(name, ci_names))
        return FILE_CI;
    if (span_like(name, lockfiles))
        return FILE_OTHER;
    if (span_like(name, settings_names) && !span_like(name, pages))
        return FILE_SETTINGS;
    if (file_is_named_as_test(path) || (is_code(name) && is_among_tests(path)))
        return FILE_TEST;
    if (is_setting(path))
        return FILE_SETTINGS;
    if (is_among_tests(path))
        return span_like(name, WORDS("README*")) ? FILE_OTHER : FILE_FIXTURE;
    return is_code(name) ? FILE_SOURCE : FILE_OTHER;
}
