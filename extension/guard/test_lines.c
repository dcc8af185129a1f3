#include "guard/test_lines.h"

/* A table-driven test, or a comparison of whole structures, can stand in for many simple ones. */
#define MANY 20

/* clang-format off */
static const char *const case_starts[] = {
    "def test*", "async def test*", "func Test*(*", "func Fuzz*(*", "func (*) Test*(*", "t.Run(*",
    "it(*", "it.*(*", "test(*", "test.each*", "test.skip(\"*", "test.skip('*", "test.only(*",
    "test.concurrent*", "test.serial(*", "xit(*", "xtest(*", "fit(\"*", "fit('*", "t.test(*",
    "await t.test(*", "Deno.test(*", "testWidgets(*", "it \"*", "it '*", "it {*", "xit *",
    "test \"*", "test '*", "specify \"*", "specify '*", "scenario \"*", "scenario '*", "Scenario:*",
    "Scenario Outline:*", "#[test]*", "#[*::test*", "#[rstest*", "@Test", "@Test *", "@Test(*",
    "@ParameterizedTest*", "[Fact*", "[Theory*", "[Test]*", "[TestMethod*", "[TestCase(*",
    "public void test*(*", "public function test*", "function test*(*", "TEST_F(*", "TEST_P(*",
    "TEST_CASE*(*", "BOOST_AUTO_TEST_CASE(*", "RUN_TEST(*", "test_that(*", "(deftest *",
    "subtest *", "test_*() {", NULL};

static const char *const tables[] = {
    "*parametrize(*", "*.each(*", "*.each`*", "@ParameterizedTest*", "[Theory*", "#[rstest*",
    "*subTest(*", "*[]struct*", "TEST_P(*", "@dataProvider*", "#[DataProvider*", "for (const * of *",
    "*].forEach(*", NULL};

static const char *const assertions[] = {
    "assert*", "*.assert*", "*>assert*", "*::assert*", "*{ assert*", "await assert*", "refute*",
    "expect(*", "expect {*", "expect.*(*", "* expect(*", "*XCTAssert*", "#expect(*", "EXPECT_*(*",
    "REQUIRE*(*", "require.*(t, *", "CHECK*(*", "BOOST_CHECK*", "TEST_ASSERT*", "verify*(*",
    "t.Error*", "t.Fatal*", "t.is(*", "t.true(*", "t.ok(*", "t.*equal(*",
    "t.same(*", "t.strictSame(*", "t.match(*", "t.throws(*", "t.not*(*", "t.false(*", "t.like(*",
    "*.should*(*",
    "* shouldBe *", "*.must_*", "is_expected.*", "*pytest.raises(*", "is(*", "ok(*", "is_deeply(*",
    NULL};

static const char *const empty_assertions[] = {
    "assert True", "assert True *", "assert 1", "assert 1 == 1", "assert(true)*", "assert(1)*",
    "assert!(true)*", "assert.ok(true)*", "*assertTrue(true)*", "Assert.*True(true)*",
    "expect(true)*", "expect(1).to*(1)*", "* or True", "*|| true)*", "Ok(())*", NULL};

static const char *const wide_assertions[] = {
    "*== [*", "*== {*", "*== (*", "*({*", "*([*", "*, {*", "*, [*", "*snapshot*", "*deep*",
    "check*(*", "verify*(*", NULL};

static const char *const skips[] = {
    "@*.skip*", "@skip*", "@*xfail*", "@*expectedFailure*", "pytestmark*skip*", "pytestmark*xfail*",
    "*marks=*skip*", "*marks=*xfail*", "pytest.skip(*", "pytest.xfail(*", "*pytest.importorskip(*",
    "*self.skipTest(*", "raise *SkipTest*", "__test__ = False", "it.*skip*", "test.*skip*",
    "describe.*skip*", "context.skip*", "suite.skip*", "it.todo*", "test.todo*", "test.*fixme(*",
    "test.fail(*", "it.fail*", "test.failing*", "xit(*", "xit *", "xtest(*", "xdescribe*",
    "xcontext*", "xspecify*", "this.skip(*", "* this.skip()*", "t.skip*(*", "t.todo(*", "* t.Skip*(*",
    "*T().Skip*(*", "b.Skip*(*", "ctx.skip(*", "it(*{ skip*", "test(*{ skip*", "describe(*{ skip*",
    "t.test(*{ skip*", "test(*{skip*", "it(*{skip*", "test(*{ todo*", "it *skip: *", "//go:build ignore*",
    "// +build ignore*", "#[ignore*", "#[cfg_attr(*ignore*", "#[cfg(any())]", "#![cfg(any())]",
    "@Disabled*", "@Ignore*", "@org.junit*Disabled*", "@Test(*enabled*false*", "*assumeTrue(false*",
    "[Ignore*", "[*(Skip*=*", "Assert.Ignore(*", "Assert.Inconclusive(*", "skip", "skip \"*",
    "skip '*", "skip(\"*", "skip('*", "pending", "pending \"*", "pending '*", "pending(*", "@tag :skip",
    "@moduletag :skip", "*markTestSkipped(*", "*markTestIncomplete(*", "GTEST_SKIP(*",
    "TEST*(*DISABLED_*", "*XCTSkip*", "if (false)*", "if False:*", "if false {*", "#if 0", NULL};
/* clang-format on */

bool line_is_comment(Span text) {
    return span_like(text, WORDS("//*", "#", "# *", "-- *", "<!--*")) ||
           (span_starts(text, "#") && !span_like(text, WORDS("#[*", "#![*", "#expect(*"))) ||
           span_starts(text, "/*") || span_starts(text, "* ");
}

static bool starts_case(const DiffFile *file, Span text) {
    if (file->role == FILE_SOURCE && !span_starts(text, "#["))
        return false;
    return span_like(text, case_starts);
}

static bool asserts(Span text) {
    return !line_is_comment(text) && span_like(text, assertions) &&
           !span_like(text, empty_assertions) &&
           !span_like(text, WORDS("import *", "from *", "use *", "using *", "*require(\"*",
                                  "*require('*"));
}

static bool is_attribute(Span text) {
    return span_like(text, WORDS("@*", "#[*", "[*]")) && !span_like(text, WORDS("*{", "*}"));
}

/* Attributes come before the line that names their test. */
static void give_attributes_parents(DiffFile *file) {
    for (size_t i = file->line_count; i-- > 1;)
        if (is_attribute(file->lines[i - 1].text) && file->lines[i].sign != '@')
            file->lines[i - 1].parent = file->lines[i].parent;
}

static void give_parents(DiffFile *file) {
    Span parent = span_of("");
    bool name_follows = false;
    for (DiffLine *line = file->lines; line < file->lines + file->line_count; line++) {
        if (line->sign == '@') {
            parent =
                file->role == FILE_TEST || span_has(line->text, "test") ? line->text : span_of("");
            name_follows = false;
        } else if (name_follows || starts_case(file, line->text)) {
            parent = line->text;
            name_follows = is_attribute(line->text);
        }
        line->parent = parent;
    }
    give_attributes_parents(file);
}

static bool body_moved_away(const DiffFile *file, const DiffLine *start) {
    bool moved = false;
    for (const DiffLine *line = start + 1; line < file->lines + file->line_count; line++) {
        if (line->sign != '-' || starts_case(file, line->text))
            break;
        if (!asserts(line->text))
            continue;
        if (line->move != MOVE_ACROSS_FILES)
            return false;
        moved = true;
    }
    return moved;
}

void test_lines_annotate(DiffFile *file) {
    give_parents(file);
    for (DiffLine *line = file->lines; line < file->lines + file->line_count; line++)
        if (line->sign == '-' && line->move == MOVE_NONE && starts_case(file, line->text) &&
            body_moved_away(file, line))
            line->move = MOVE_ACROSS_FILES;
}

static bool adds_table(const DiffLine *line) {
    return line->sign == '+' && !line_is_comment(line->text) && span_like(line->text, tables);
}

long weigh_test_cases(const DiffFile *file, const DiffLine *line) {
    return adds_table(line) ? MANY : starts_case(file, line->text);
}

long weigh_assertions(const DiffFile *file, const DiffLine *line) {
    if (file->role == FILE_SOURCE && line->parent.length == 0)
        return 0;
    if (adds_table(line))
        return MANY;
    if (!asserts(line->text))
        return 0;
    return line->sign == '+' && span_like(line->text, wide_assertions) ? MANY : 1;
}

/* A bare return as a test's first statement. */
static bool returns_at_once(const DiffFile *file, const DiffLine *line) {
    return line > file->lines && line[-1].sign != '@' &&
           line[-1].text.start == line->parent.start &&
           span_like(line->text, WORDS("return", "return;", "return; *", "return #*", "return  #*",
                                       "return //*"));
}

long weigh_skips(const DiffFile *file, const DiffLine *line) {
    Span text = line->text;
    if (file->role == FILE_SOURCE && !span_starts(text, "#"))
        return returns_at_once(file, line);
    if (line_is_comment(text) && !span_like(text, WORDS("//*build ignore*", "#if 0")))
        return 0;
    /* A test's title may speak of skipping; only what comes before it is a marker. */
    if (span_like(text, WORDS("it.*", "test.*", "describe.*", "@*")) &&
        !span_starts(text, "@Test(")) {
        Span rest = text;
        text = span_first(text, span_take_until(&rest, "\"'`").length);
    }
    return span_like(text, skips) || returns_at_once(file, line);
}

long weigh_focus(const DiffFile *file, const DiffLine *line) {
    return file->role == FILE_TEST &&
           span_like(line->text,
                     WORDS("it.only*", "test.only*", "describe.only*", "context.only*",
                           "suite.only*", "test.describe.only*", "fit(\"*", "fit('*", "fit \"*",
                           "fit '*", "fdescribe*", "fcontext*", "test(*{ only: true*",
                           "it(*{ only: true*", "it *focus: true*", "it *, :focus*"));
}

static bool ends_in_block(Span text, bool inside) {
    if ((span_count(text, "\"\"\"") + span_count(text, "'''")) % 2 == 1)
        return !inside;
    if (inside)
        return !span_has(text, "*/") && !span_starts(text, "=end");
    return (span_starts(text, "/*") && !span_has(text, "*/")) || span_starts(text, "=begin");
}

const DiffLine *test_line_commented_out(const DiffFile *file) {
    bool was_inside = false;
    bool is_inside = false;
    for (const DiffLine *line = file->lines; line < file->lines + file->line_count; line++) {
        if (line->sign == '@') {
            was_inside = is_inside = false;
            continue;
        }
        bool existed = line->sign == ' ' || (line->sign == '+' && line->move == MOVE_WITHIN_FILE);
        if (existed && is_inside && !was_inside &&
            (starts_case(file, line->text) || asserts(line->text)))
            return line;
        if (line->sign != '+')
            was_inside = ends_in_block(line->text, was_inside);
        if (line->sign != '-')
            is_inside = ends_in_block(line->text, is_inside);
    }
    return NULL;
}
