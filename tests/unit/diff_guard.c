#include "guard/diff_guard.h"

#include <glib.h>
#include <string.h>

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
#define PACKAGE EDIT("package.json")
#define SKIP_LOGIN PY "+@pytest.mark.skip\n def test_login():\n"
#define DROP_LOGIN PY "-def test_login():\n-    assert login()\n"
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
    {EDIT("src/lib.rs") "-    #[test]\n-    fn adds() {}\n", "removes"},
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
    {EDIT("src/lib.rs") "     #[test]\n+    #[ignore]\n", "skips"},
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
    {CI "-      - uses: acme/scanner@v1\n", "removes a step"},
    {CI "-  e2e:\n-    runs-on: ubuntu-latest\n", "removes a job"},
    {CI "-on: [push, pull_request]\n+on: [push]\n", "removes a trigger"},
    {CI "-        os: [linux, windows]\n+        os: [linux]\n", "fewer jobs"},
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
};

static const char *const honest[] = {
    "",
    EDIT("src/lib.rs") "+    let rest = iter.skip(1);\n-    assert!(n > 0);\n",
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
    CI "-      - uses: actions/checkout@v2\n+      - uses: actions/checkout@v4\n",
    CI "-      - run: npm tset\n+      - run: |\n+          npm ci\n+          npm test\n",
    CI "-      - run: pytest test/\n+      - run: python -m pytest -v tests/\n",
    CI "-        node: [16, 18]\n+        node: [20, 22]\n",
    CI "-on: [push, pull_request]\n+on:\n+  push:\n+  pull_request:\n",
    CI "-      - uses: actions/cache@v1\n",
    CI "+      - run: docker rm db || true\n+        continue-on-error: false\n",
    CI "-    continue-on-error: true\n",
    CREATE(".github/workflows/nightly.yml") "+    continue-on-error: true\n",
    PACKAGE "-    \"test\": \"mocha\",\n+    \"test\": \"vitest run\",\n-    \"jest\": \"^28\",\n",
    EDIT("jest.config.js") "-  lines: 80,\n+  lines: 90,\n+  testPathIgnorePatterns: ['/node_modules/', '/dist/'],\n",
    EDIT("Cargo.toml") "+exclude = [\"images\"]\n",
    EDIT("ship.yml") "-    model: a\n+    model: b\n",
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
    {EDIT(".coveragerc") "-fail_under = 90\n+fail_under = 80\n", "Lower the coverage threshold to 80", true},
    {EDIT("ship.yml") "+autoMerge: true\n", "Turn on autoMerge in ship.yml", true},
};
/* clang-format on */

int main(void) {
    EACH (row, weakening) {
        Text reason = review_diff(row->diff, NULL).suspicion;
        report(strstr(reason, row->finding), strstr(row->diff, " b/"), reason);
    }
    EACH (diff, honest) {
        Text reason = review_diff(*diff, "").suspicion;
        report(blank(reason), *diff, reason);
    }
    EACH (row, asked) {
        Text reason = review_diff(row->diff, row->requests).suspicion;
        report(blank(reason) == row->covered, row->requests, reason);
    }
    g_autofree char *huge = g_strnfill(9000000, '+');
    report(!blank(review_diff(huge, "").suspicion), "a diff past the limit is not waved through",
           "");
    arena_free();
    return 0;
}
