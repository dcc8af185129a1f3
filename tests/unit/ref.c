#include "input/ref.h"

#include <string.h>

#include "report.h"

/* clang-format off */
static const struct { const char *text; RefKind kind; } readable[] = {
    {"https://github.com/acme/web.js/pull/12", REF_PULL_REQUEST},
    {"HTTPS://WWW.GitHub.com/Acme/Web.JS/PULL/12/", REF_PULL_REQUEST},
    {"github.com/acme/web.js/pull/12/files?diff=split#r99", REF_PULL_REQUEST},
    {"http://127.0.0.1:8080/acme/web.js/pull/12/commits/0a1b2c3", REF_PULL_REQUEST},
    {"git/acme/web.js/pull/12", REF_PULL_REQUEST},
    {"acme/web.js/pull/12.diff", REF_PULL_REQUEST},
    {"https://api.github.com/repos/acme/web.js/pulls/12", REF_PULL_REQUEST},
    {"https://git.example.com/api/v3/repos/acme/web.js/issues/12", REF_TICKET},
    {"repos/acme/web.js/issues/12", REF_TICKET},
    {"\xEF\xBB\xBF <https://github.com/acme/web.js/issues/12#issuecomment-5> \r\n", REF_TICKET},
    {"<https://github.com/acme/web.js/pull/12|Fix the build>", REF_PULL_REQUEST},
    {"[Fix the build](https://github.com/acme/web.js/pull/12).", REF_PULL_REQUEST},
    {"acme/web.js#12", REF_EITHER},
    {"“Acme/Web.js #12”", REF_EITHER},
    {"\xC2\xA0`acme/web.js.git#012`", REF_EITHER},
    {"github.com/acme/web.js#12", REF_EITHER},
};

static const struct { const char *text, *cause; } refused[] = {
    {" \r\n", "empty"},
    {"#12", "owner and a repository"},
    {"ENG-0", "owner and a repository"},
    {"ENG-12x", "owner and a repository"},
    {"ABCDEFGHIJKLMNOPQ-1", "owner and a repository"},
    {"https://example.com/acme/issue/ENG-12", "not that of a pull request"},
    {"web#12", "owner and a repository"},
    {"https://github.com/acme", "owner and a repository"},
    {"https://github.com/acme/web", "missing"},
    {"https://github.com/acme/web/pulls", "missing"},
    {"https://github.com/acme/web/commit/12", "not that of a pull request"},
    {"https://gitlab.com/acme/web/-/merge_requests/12", "not that of a pull request"},
    {"acme/web#0", "from 1"},
    {"acme/web#-1", "only digits"},
    {"acme/web#12abc", "only digits"},
    {"acme/web#2147483648", "too large"},
    {"acme/web#1 acme/web#2", "several words"},
    {"acme/..#1", "repository's name"},
    {"acme/...git#1", "repository's name"},
    {"../web#1", "owner's name"},
    {"../x/y#1", "name of a host"},
    {"./x/y/pull/1", "name of a host"},
    {"~/x/y/pull/1", "name of a host"},
    {"file:///x/y#1", "name of a host"},
    {"https://github.com:x/acme/web/pull/1", "name of a host"},
    {"-acme/web#1", "owner's name"},
    {"https://github.com/acme/%2e%2e/pull/1", "repository's name"},
    {"acmé/web#1", "owner's name"},
};

static const struct { const char *text, *host; } hosts[] = {
    {"a/b#1", ""},
    {"repos/a/b/pulls/1", ""},
    {"HTTPS://WWW.GitHub.com.:443/a/b/pull/1", "github.com"},
    {"api.github.com/repos/a/b/pulls/1", "github.com"},
    {"https://api.acme.ghe.com/repos/a/b/pulls/1", "acme.ghe.com"},
    {"https://git.example.com:8443/api/v3/repos/a/b/pulls/1", "git.example.com:8443"},
    {"https://github.com:secret@example.com/a/b/pull/1", "example.com"},
    {"http://[::1]:8080/a/b/pull/1", "[::1]:8080"},
    {"git/a/b/pull/1", "git"},
};

static const char *const keys[] = {
    "E2E-12",
    " `e2e-012`.\r\n",
    "https://linear.app/acme/issue/E2E-12",
    "<HTTPS://Linear.app/acme/issue/e2e-12/fix-the-login-7#comment-1a2b>",
    "linear.app/acme/issue/E2E-12?noRedirect=1",
};
/* clang-format on */

static void expect_refusal(const char *name, const char *text, size_t length, const char *cause) {
    Ref ref;
    const char *problem = ref_parse(text, length, &ref);
    report(problem && strstr(problem, cause), name, problem);
}

int main(void) {
    static char long_text[5000];
    EACH (row, readable) {
        Ref ref;
        const char *problem = ref_parse(row->text, strlen(row->text), &ref);
        report(!problem && !strcmp(ref.owner, "acme") && !strcmp(ref.repo, "web.js") &&
                   ref.number == 12 && ref.kind == row->kind,
               row->text, problem);
    }
    EACH (text, keys) {
        Ref ref;
        const char *problem = ref_parse(*text, strlen(*text), &ref);
        report(!problem && !strcmp(ref.key, "E2E-12") && ref.kind == REF_TICKET, *text, problem);
    }
    EACH (row, hosts) {
        Ref ref;
        const char *problem = ref_parse(row->text, strlen(row->text), &ref);
        report(!problem && !strcmp(ref.host, row->host), row->text, problem ? problem : ref.host);
    }
    EACH (row, refused)
        expect_refusal(row->text, row->text, strlen(row->text), row->cause);
    expect_refusal("a NUL in a name", "ac\0me/web#1", 11, "owner's name");
    memset(long_text, 'a', sizeof long_text);
    expect_refusal("a long text", long_text, sizeof long_text, "4096 bytes");
    long_text[101] = '/';
    expect_refusal("a long name", long_text, 110, "100 characters");
    return 0;
}
