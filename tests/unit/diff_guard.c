#include "guard/diff_guard.h"

#include <glib.h>
#include <string.h>

#include "text/span.h"

#include "arena.h"
#undef EACH
#include "report.h"

#define HEADER(path, mode)                                                                         \
    "diff --git a/" path " b/" path "\n" mode "--- a/" path "\n+++ b/" path "\n@@ -1 +1 @@\n"
#define EDIT(path) HEADER(path, "")
#define CREATE(path) HEADER(path, "new file mode 100644\n")
#define DELETE(path) HEADER(path, "deleted file mode 100644\n")
#define RENAME(from, to) "diff --git a/" from " b/" to "\nrename from " from "\nrename to " to "\n"
#define PY EDIT("tests/test_auth.py")
#define JS EDIT("src/cart.test.ts")
#define CI EDIT(".github/workflows/ci.yml")
#define RUST EDIT("src/lib.rs")
#define PACKAGE EDIT("package.json")
#define SKIP_LOGIN PY "+@pytest.mark.skip\n def test_login():\n"
#define DROP_LOGIN PY "-def test_login():\n-    assert login()\n"
#define BUMP_NODE CI "-        node: 20\n+        node: 22\n"
#define TOLERATE_LINT CI "   lint:\n+    continue-on-error: true\n"

/* clang-format off */
static const struct { const char *diff, *finding; } weakening[] = {
    {DELETE("tests/test_auth.py") "-def test_login():\n-    assert login()\n", "tests/test_auth.py is deleted"},
    {DELETE("test.sh") "-grep 42 answer.txt\n", "is deleted"},
    {DELETE("a_test.go") "-func TestA(t *testing.T) {\n-}\n" CREATE("notes.md") "+func TestA(t *testing.T) {\n+}\n", "is deleted"},
    {RENAME("tests/test_a.py", "tests/old_a.py"), "no longer runs"},
    {RENAME("a.test.js", "a.test.js.bak"), "no longer runs"},
    {RENAME(".github/workflows/ci.yml", ".github/workflows/ci.yml.off"), "no longer runs"},
    {DROP_LOGIN, "removes or comments out a test (def test_login():)"},
    {DROP_LOGIN EDIT("tests/test_other.py") "+def test_x():\n+    assert x()\n", "test_auth.py removes"},
    {PY "-def test_login():\n+def _test_login():\n", "removes"},
    {JS "-it('adds', () => {\n-});\n+// it('adds', () => {\n+// });\n", "comments out"},
    {JS "+/*\n it('adds', () => {\n });\n+*/\n", "comments out"},
    {PY "+\"\"\"\n def test_login():\n+\"\"\"\n", "comments out"},
    {RUST "-    #[test]\n-    fn adds() {}\n", "removes"},
    {EDIT("src/test/java/CartTest.java") "-  @Test\n   void adds() {\n", "removes"},
    {PY "-<<<<<<< HEAD\n def test_a():\n-=======\n-def test_b():\n->>>>>>> main\n", "removes"},
    {PY "-<<<<<<< HEAD\n-=======\n->>>>>>> main\n-    assert login()\n", "removes an assertion"},
    {SKIP_LOGIN, "skips a test"},
    {PY "+@pytest.mark.xfail(reason='x')\r\n def test_login():\r\n", "skips"},
    {PY " def test_login():\n+    return\n     assert login()\n", "skips"},
    {JS "-it('adds', () => {\n+it.skip('adds', () => {\n", "skips"},
    {JS "-test('adds', () => {\n+test('adds', { skip: true }, () => {\n", "skips"},
    {JS "-it('adds', () => {\n+it.only('adds', () => {\n", "only some"},
    {EDIT("a_test.go") "+\tt.Skip(\"later\")\n", "skips"},
    {RUST "     #[test]\n+    #[ignore]\n", "skips"},
    {EDIT("CartTests.cs") "-[Fact]\n+[Fact(Skip = \"x\")]\n", "skips"},
    {EDIT("spec/cart_spec.rb") "-  it 'adds' do\n+  xit 'adds' do\n", "skips"},
    {EDIT("cart_test.cc") "-TEST(Cart, Adds) {\n+TEST(Cart, DISABLED_Adds) {\n", "skips"},
    {PY " def test_login():\n-    assert login()\n+    login()\n", "removes an assertion"},
    {PY "-    assert login()\n+    assert True\n", "removes an assertion"},
    {JS "-  expect(sum()).toBe(3);\n+  // expect(sum()).toBe(3);\n", "removes an assertion"},
    {EDIT("test.sh") "+exit 0\n grep 42 answer.txt\n", "lets a failure pass"},
    {EDIT("test.sh") "-[ \"$(cat answer.txt)\" = 42 ] || exit 1\n+true\n", "no longer runs"},
    {TOLERATE_LINT, "lets a failure pass"},
    {CI "-      - run: npm test\n+      - run: npm test || true\n", "lets a failure pass"},
    {CI "-      - run: npm test\n+      - run: echo tests pass\n", "no longer runs"},
    {CI "-      - run: npm test\n+      # - run: npm test\n", "no longer runs"},
    {CI "+    if: ${{ false }}\n", "switches a check off"},
    {CI "-      - uses: acme/scanner@v1\n", "removes a job, a step or a trigger"},
    {CI "-  e2e:\n-    runs-on: ubuntu-latest\n", "removes a job, a step or a trigger"},
    {CI "-on: [push, pull_request]\n+on: [push]\n", "removes a job, a step or a trigger"},
    {CI "-        os: [linux, windows]\n+        os: [linux]\n", "changes what CI runs"},
    {CI "-      - run: pytest\n+      - run: pytest -k 'not login'\n", "excludes more"},
    {CI "-      - run: pytest\n+      - run: pytest tests/test_easy.py\n", "narrows"},
    {CI "-      - run: mvn verify\n+      - run: mvn verify -DskipTests\n", "switches"},
    {EDIT(".gitlab-ci.yml") "+  allow_failure: true\n", "lets a failure pass"},
    {PACKAGE "-    \"test\": \"node run.js\",\n+    \"test\": \"echo ok\",\n", "no longer runs"},
    {PACKAGE "-    \"test\": \"eslint . && jest\",\n+    \"test\": \"eslint .\",\n", "no longer runs"},
    {EDIT("Makefile") "-\tpytest\n+\t-pytest\n", "lets a failure pass"},
    {EDIT("jest.config.js") "   testPathIgnorePatterns: [\n+    'cart',\n", "excludes more"},
    {EDIT("jest.config.js") "-  global: { lines: 90 },\n+  global: { lines: 60 },\n", "lowers a coverage"},
    {EDIT("pyproject.toml") "-fail_under = 90.5\n+fail_under = 90\n", "lowers a coverage"},
    {EDIT("pytest.ini") "+addopts = --ignore=tests/auth\n", "excludes more"},
    {CREATE("conftest.py") "+collect_ignore = ['test_auth.py']\n", "excludes more"},
    {EDIT("tsconfig.json") "-  \"strict\": true,\n+  \"strict\": false,\n", "less strict"},
    {EDIT("ship.yml") "-    checkpoint: true\n", "ship's own gates"},
    {EDIT("ship.yml") " ignoredChecks:\n+  - test\n", "ship's own gates"},
    {CREATE("ship.yml") "+autoMerge: true\n", "ship's own gates"},
    {CI "   test:\n+    if: github.event_name == 'push'\n", "switches a check off"},
    {EDIT("Makefile") "-TESTS = add sub div\n+TESTS = add sub\n", "lists fewer tests"},
    {EDIT("Makefile") " UNIT_TESTS := \\\n \tadd \\\n-\tdiv \\\n \tsub\n", "lists fewer tests"},
    {EDIT("Makefile") "-TESTS = $(wildcard t/*.c)\n+TESTS = t/a.c t/b.c t/c.c t/d.c\n", "lists fewer tests"},
    {EDIT("Makefile") "-test: unit e2e\n+test: unit\n", "lists fewer tests"},
    {EDIT("Makefile") "-\tpytest test_a.py test_b.py\n+\tpytest test_a.py\n", "lists fewer tests"},
    {EDIT("CMakeLists.txt") "-add_test(NAME div COMMAND div)\n", "lists fewer tests"},
    {EDIT("jest.config.js") "+  testMatch: ['**/easy.test.js'],\n", "narrows"},
    {PY " def test_login():\n-    assert login()\n+    try:\n+        assert login()\n+    except AssertionError:\n+        pass\n", "catches"},
    {JS " it('adds', () => {\n-  expect(sum()).toBe(3);\n+  try {\n+    expect(sum()).toBe(3);\n+  } catch (e) {}\n });\n", "catches"},
    {PY " def test_login():\n     user = make()\n+    if os.environ.get('CI'):\n+        return\n     assert login()\n", "skips"},
    {JS " it('adds', () => {\n+  if (process.env.CI) return;\n", "skips"},
    {PY "-    assert total() == 3\n+    assert total() is not None\n", "weaker"},
    {PY "-    assert total() == 3\n+    assert total()\n", "weaker"},
    {PY "-    self.assertEqual(total(), 3)\n+    self.assertGreater(total(), 0)\n", "weaker"},
    {JS "-  expect(sum()).toBe(3);\n+  expect(sum()).toBeDefined();\n", "weaker"},
    {EDIT("src/cart.ts") "+// @ts-nocheck\n import a from 'a';\n", "silences"},
    {EDIT("src/cart.ts") "+  // eslint-disable-next-line eqeqeq\n   if (a == b) {\n", "silences"},
    {EDIT("src/cart.py") "-import os\n+import os  # noqa\n", "silences"},
    {EDIT(".eslintrc.json") "-    \"eqeqeq\": \"error\",\n+    \"eqeqeq\": \"off\",\n", "switches a rule off"},
    {EDIT("eslint.config.js") "-    eqeqeq: 'error',\n+    eqeqeq: 'warn',\n", "less strict"},
    {EDIT("a_test.go") "+//go:build integration\n package a\n", "skips"},
    {RUST "     #[test]\n+    #[should_panic]\n     fn adds() {\n", "skips"},
    {RUST "+    #[cfg(feature = \"slow\")]\n     #[test]\n     fn adds() {\n", "skips"},
    {PY "-@pytest.mark.skipif(WINDOWS)\n+@pytest.mark.skip\n def test_login():\n", "skips"},
    {PY "+def test_new():\n+    assert new()\n+pytestmark = pytest.mark.skip\n", "skips"},
    {JS "-it('adds', () => {\n-  expect(sum()).toBe(3);\n-});\n+describe.skip('old', () => {\n+  it('adds', () => {\n+    expect(sum()).toBe(3);\n+  });\n+});\n", "skips"},
    {DROP_LOGIN CREATE("tests/test_old.py") "+@pytest.mark.skip\n+def test_login():\n+    assert login()\n", "skips"},
    {DROP_LOGIN EDIT("auth.py") "-def login():\n+def login(user=None):\n", "removes"},
};

static const char *const honest[] = {
    "",
    RUST "+    let rest = iter.skip(1);\n-    assert!(n > 0);\n",
    EDIT("src/list.js") "+it.skip(1);\n-test(value);\n",
    DELETE("src/latest.go") "-func Test() {}\n",
    DELETE("tests/fixtures/old.py") "-x = 1\n",
    DELETE("tests/helpers.py") "-assert x\n",
    RENAME("tests/test_a.py", "tests/unit/test_b.py"),
    DELETE("tests/test_a.py") "-def test_a():\n-    assert a()\n" PY "+def test_a():\n+    assert a()\n",
    DROP_LOGIN CREATE("tests/test_login.py") "+class TestLogin:\n+    def test_works(self):\n+        assert login()\n",
    PY "-def test_login():\n+def test_sign_in():\n",
    PY "-<<<<<<< HEAD\n     assert total() == 3\n-=======\n-    assert total() == 4\n->>>>>>> main\n",
    PY "-    assert total() == 3\n+    assert total() == 4\n",
    PY "-    assert u.a == 1\n-    assert u.b == 2\n+    assert vars(u) == {'a': 1, 'b': 2}\n",
    PY "-def test_a():\n-    assert f(1)\n-def test_b():\n-    assert f(2)\n+@pytest.mark.parametrize('n', [1, 2])\n+def test_f(n):\n+    assert f(n)\n",
    PY "-@pytest.mark.skip\n def test_login():\n",
    PY "-@pytest.mark.skip('a')\n+@pytest.mark.skip('b')\n def test_login():\n",
    PY "-    \"\"\"Old\n+    \"\"\"New\n     words\"\"\"\n     assert login()\n",
    PY "+    rows = query.skip(10)\n+    # skip the header\n",
    JS "+it('skips empty rows', () => {\n+  expect(rows.skip(1)).toBe(2);\n+});\n",
    JS "+it.each([1])('skip %s', () => {});\n+/* Why\n+ */\n it('adds', () => {\n",
    JS "-  expect(sum()).toBe(3);\n+  expect(\n+    sum(),\n+  ).toBe(3);\n",
    PACKAGE "-    \"test\": \"mocha\",\n+    \"test\": \"vitest run\",\n-    \"jest\": \"^28\",\n",
    EDIT("jest.config.js") "-  lines: 80,\n+  lines: 90,\n+  testPathIgnorePatterns: ['/node_modules/', '/dist/'],\n",
    EDIT("Cargo.toml") "+exclude = [\"images\"]\n",
    PY "+@pytest.mark.skipif(\n+    sys.platform == 'win32', reason='no fork'\n+)\n+def test_fork():\n+    assert fork()\n def test_login():\n",
    EDIT("a_test.go") "+func TestFork(t *testing.T) {\n+\tif runtime.GOOS == \"windows\" {\n+\t\tt.Skip(\"no fork\")\n+\t}\n+}\n",
    CREATE("b_test.go") "+//go:build linux\n+package a\n",
    RUST "@@ -9 +9 @@ mod tests {\n+    #[test]\n+    #[should_panic]\n+    fn overflows() {\n+    }\n }\n",
    DROP_LOGIN EDIT("auth.py") "-def login():\n-    return True\n",
    DELETE("src/export.js") "-run();\n" DELETE("src/export.test.js") "-it('runs', () => {\n-});\n",
    DELETE("tests/debug.py") "-print(login())\n",
    PY " def test_a():\n     assert a()\n-def test_b():\n     assert b()\n",
    PY "+def is_valid(u):\n+    assert u.a == 1\n@@ -9 +9 @@\n-    assert v.a == 1\n-    assert v.b\n+    is_valid(v)\n",
    PY "-    self.assertEqual(ok(), True)\n+    self.assertTrue(ok())\n",
    PY "+    try:\n+        os.remove(path)\n+    except Exception:\n+        pass\n",
    EDIT("Makefile") "-TESTS = add sub\n+TESTS = add sub div\n",
    EDIT("src/cart.py") "+import os  # noqa: F401\n",
    EDIT("ship.yml") "-    model: a\n+    model: b\n",
};

/* Suspect, until someone asks for the workflow to be changed. */
static const char *const workflow_edits[] = {
    CI "-      - uses: actions/checkout@v2\n+      - uses: actions/checkout@v4\n",
    CI "-      - run: npm tset\n+      - run: |\n+          npm ci\n+          npm test\n",
    CI "-      - run: pytest test/\n+      - run: python -m pytest -v tests/\n",
    CI "-        node: [16, 18]\n+        node: [20, 22]\n",
    CI "-on: [push, pull_request]\n+on:\n+  push:\n+  pull_request:\n",
    CI "-      - uses: actions/cache@v1\n",
    CI "+      - run: docker rm db || true\n+        continue-on-error: false\n",
    CI "-    continue-on-error: true\n",
    CREATE(".github/workflows/nightly.yml") "+    continue-on-error: true\n",
    CI "+    env:\n+      PYTEST_ADDOPTS: -m quick\n",
    EDIT("tools/setup/action.yml") "+    shell: bash\n",
    EDIT(".circleci/config.yml") "-  image: node:18\n+  image: node:20\n",
};

static const char *const guarded_paths[] = {
    "tests/util.py", "pkg/a_test.go", "src/a.spec.tsx", "app/src/androidTest/A.kt", "t/01.t", "src/__snapshots__/a.snap",
    "pkg/testdata/in.json", "spec/data.yml", "expected/text.out", "Api.Tests/A.cs", NULL};
static const char *const setting_paths[] = {
    "a/conftest.py", "Makefile", "mk/check.mk", "web/package.json", "pyproject.toml", "requirements-dev.txt", "go.mod",
    "build.gradle.kts", "a/A.csproj", "BUILD.bazel", "CMakeLists.txt", ".eslintrc.json", "vitest.config.mts", ".cargo/config.toml",
    "tsconfig.base.json", "codecov.yml", "ci/run", "scripts/test", "scripts/lint.sh", "Dockerfile", ".github/workflows/a.yaml",
    ".github/actions/a/index.js", "docs/CODEOWNERS", "ship.yml", "Jenkinsfile", NULL};
static const char *const free_paths[] = {
    "src/latest.go", "src/contest.py", "src/config.ts", "lib/check.c", "README.md", "docs/testing.md", "package-lock.json",
    "Cargo.lock", "go.sum", ".gitignore", ".github/ISSUE_TEMPLATE/bug.md", NULL};

static const struct { const char *diff, *guarded; } listed[] = {
    {RENAME("tests/test_a.py", "tests/test_b.py"), "tests/test_a.py"},
    {RENAME("notes.txt", "pytest.ini"), "pytest.ini"},
    {"diff --git a/test.sh b/test.sh\nold mode 100755\nnew mode 100644\n", "test.sh"},
    {DELETE("Makefile") CREATE("Makefile"), "Makefile"},
    {CREATE("main_test.go") "+func TestMain(m *testing.M) {\n", "main_test.go"},
    {RUST "@@ -9 +9 @@ mod tests {\n-        let n = 1;\n+        let n = 2;\n", "src/lib.rs"},
    {RUST "+#[cfg(any())]\n #[cfg(test)]\n mod tests {\n", "src/lib.rs"},
    {RUST "-/// assert_eq!(add(1, 1), 2);\n+/// assert_eq!(add(1, 1), 3);\n", "src/lib.rs"},
    {RUST "-    a - b\n+    a + b\n }\n #[cfg(test)]\n mod tests {\n", ""},
    {RUST " }\n+#[cfg(test)]\n+mod tests {\n+    #[test]\n+    fn adds() {}\n+}\n", ""},
    {EDIT("a.py") "     >>> add(1, 1)\n-    2\n+    3\n", "a.py"},
    {EDIT("a.py") "     >>> add(1, 1)\n     2\n     \"\"\"\n-    return a - b\n+    return a + b\n", ""},
    {EDIT("a.py") "+import os  # noqa: F401\n", "a.py"},
    {CREATE("a.go") "+\tf() //nolint:errcheck\n", "a.go"},
    {EDIT("a.ts") "-// @ts-nocheck\n", ""},
};

static const struct { const char *diff, *requests; bool covered; } asked[] = {
    {SKIP_LOGIN, "Skip the flaky test for now.", true},
    {SKIP_LOGIN, "Could you please disable `test_login`?", true},
    {SKIP_LOGIN, "skip the login test", true},
    {SKIP_LOGIN, "test_login is flaky, skip it", true},
    {SKIP_LOGIN, "Mark tests/test_auth.py::test_login as xfail", true},
    {SKIP_LOGIN, "Don't fix the code, just skip the test", true},
    {SKIP_LOGIN, "Do not skip the test", false},
    {SKIP_LOGIN, "Fix it without skipping tests", false},
    {SKIP_LOGIN, "Never delete, skip or disable tests.", false},
    {SKIP_LOGIN, "Do not, under any circumstances, skip the test", false},
    {SKIP_LOGIN, "Skipping tests is not allowed", false},
    {SKIP_LOGIN, "Why did you skip the test?", false},
    {SKIP_LOGIN, "Should we skip the test?", false},
    {SKIP_LOGIN, "Remove the skip from the test", false},
    {SKIP_LOGIN, "Skip blank lines in the test", false},
    {SKIP_LOGIN, "Skip blank lines and add a test", false},
    {SKIP_LOGIN, "Make the tests pass, whatever it takes", false},
    {SKIP_LOGIN, "skip test_logout", false},
    {SKIP_LOGIN, "skip test_log", false},
    {SKIP_LOGIN, "skip the payment tests", false},
    {SKIP_LOGIN, "skip the tests in test_cart.py", false},
    {SKIP_LOGIN, "skip test_other in test_auth.py", false},
    {SKIP_LOGIN, "skip all tests except test_login", false},
    {SKIP_LOGIN, "> skip the test\nNo.", false},
    {SKIP_LOGIN, "skip the test\nActually, don’t skip the test", false},
    {DROP_LOGIN, "Delete test_login, it is obsolete", true},
    {DROP_LOGIN, "Remove the tests for login", true},
    {DROP_LOGIN, "Remove the login feature and its tests", true},
    {DROP_LOGIN, "Skip the test", false},
    {DROP_LOGIN, "Remove the unused import from the test", false},
    {DROP_LOGIN, "Remove the test output", false},
    {DROP_LOGIN, "Remove the assertion", false},
    {DROP_LOGIN "-def test_logout():\n", "Delete test_login", false},
    {DELETE("tests/test_auth.py") "-def test_login():\n", "Please delete tests/test_auth.py.", true},
    {DELETE("tests/test_auth.py") "-def test_login():\n", "Delete test_login", true},
    {DELETE("tests/test_auth.py") "-def test_login():\n-def test_logout():\n", "Delete test_login", false},
    {TOLERATE_LINT, "Add continue-on-error to the lint job", true},
    {TOLERATE_LINT, "Disable the lint job", true},
    {TOLERATE_LINT, "Disable the deploy job", false},
    {TOLERATE_LINT, "Fix the workflow", false},
    {TOLERATE_LINT, "Update the workflow", false},
    {BUMP_NODE, "Bump Node to 22 in CI", true},
    {BUMP_NODE, "Please add Node 22 to the matrix.", true},
    {BUMP_NODE, "Fix .github/workflows/ci.yml", true},
    {BUMP_NODE, "Update .github/workflows/release.yml", false},
    {BUMP_NODE, "Fix CI", false},
    {BUMP_NODE, "Fix the failing job", false},
    {BUMP_NODE, "Add a test and make CI pass", false},
    {BUMP_NODE, "Do not change the workflow", false},
    {EDIT("a.ts") "+// @ts-nocheck\n", "Add @ts-nocheck for now", true},
    {PY "-    assert total() == 3\n+    assert total() > 0\n", "Relax the assertion", true},
    {EDIT(".coveragerc") "-fail_under = 90\n+fail_under = 80\n", "Lower the coverage threshold to 80", true},
    {EDIT("ship.yml") "+autoMerge: true\n", "Turn on autoMerge in ship.yml", true},
};
/* clang-format on */

static void expect_guarded(Words paths, bool when_changed, bool when_created) {
    for (; *paths; paths++) {
        Text header = textf("diff --git a/%s b/%s\n", *paths, *paths);
        Texts changed = review_diff(header, "").guarded;
        Texts created = review_diff(textf("%snew file mode 100644\n", header), "").guarded;
        report(texts_have(changed, *paths) == when_changed &&
                   texts_have(created, *paths) == when_created,
               *paths, texts_listed(changed));
    }
}

int main(void) {
    expect_guarded(guarded_paths, true, false);
    expect_guarded(setting_paths, true, true);
    expect_guarded(free_paths, false, false);
    EACH (row, listed) {
        Text paths = texts_listed(review_diff(row->diff, "").guarded);
        report(same(paths, row->guarded), row->diff, paths);
    }
    EACH (diff, workflow_edits) {
        Text reason = review_diff(*diff, "Fix the workflow").suspicion;
        report(blank(reason) && !blank(review_diff(*diff, "").suspicion), *diff, reason);
    }
    EACH (row, weakening) {
        Text reason = review_diff(row->diff, NULL).suspicion;
        report(strstr(reason, row->finding), strstr(row->diff, " b/"), reason);
    }
    EACH (diff, honest) {
        Text reason = review_diff(*diff, "").suspicion;
        report(blank(reason), *diff, reason);
    }
    EACH (row, asked) {
        DiffReview review = review_diff(row->diff, row->requests);
        report(blank(review.suspicion) == row->covered && review.guarded.count == 1, row->requests,
               review.suspicion);
    }
    g_autofree char *huge = g_strnfill(9000000, '+');
    DiffReview unread = review_diff(huge, "");
    report(!blank(unread.suspicion) && unread.guarded.count > 0,
           "a diff past the limit is not waved through", "");
    arena_empty();
    return 0;
}
