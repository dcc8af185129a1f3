#include "agent/sandbox.h"

#include <glob.h>
#include <string.h>
#include <unistd.h>

#include "agent/agent.h"
#include "agent/proxy.h"
#include "git/cache.h"
#include "git/environment.h"
#include "process.h"
#include "secrets.h"

static const char *const system_folders[] = {"/usr",   "/bin",   "/sbin", "/lib",
                                             "/lib32", "/lib64", NULL};

/* The parts of /etc that programs need, and where nobody keeps a credential. */
static const char system_settings[] =
    "/etc/{alternatives,ld.so.*,localtime,timezone,os-release,debian_version,protocols,services,"
    "mime.types,fonts,terminfo,ssl/certs,ssl/openssl.cnf,ca-certificates,pki/tls/certs,"
    "pki/ca-trust,crypto-policies,java*,python3*,perl,php,R,maven/m2.conf,maven/logging}";

static bool is_under(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return g_str_equal(folder, "/") ||
           (!strncmp(path, folder, length) && (!path[length] || path[length] == '/'));
}

static char **toolchains(void) {
    g_auto(GStrv) entries = g_strsplit(text_from_environment("SHIP_TOOLCHAINS", ""), ":", -1);
    g_autoptr(GStrvBuilder) folders = g_strv_builder_new();
    for (char **entry = entries; *entry; entry++) {
        if (!*g_strstrip(*entry))
            continue;
        g_autofree char *expanded = is_under(*entry, "~")
                                        ? g_strconcat(g_get_home_dir(), *entry + 1, NULL)
                                        : g_strdup(*entry);
        g_autofree char *folder = g_canonicalize_filename(expanded, NULL);
        g_strv_builder_add(folders, folder);
    }
    return g_strv_builder_end(folders);
}

/* Binds a path at its own name, unless it can be seen already. */
static void show(GStrvBuilder *builder, GPtrArray *shown, const char *path) {
    if (!path || !g_file_test(path, G_FILE_TEST_EXISTS))
        return;
    for (guint i = 0; i < shown->len; i++)
        if (is_under(path, shown->pdata[i]))
            return;
    words_add(builder, WORDS("--ro-bind", path, path));
    g_ptr_array_add(shown, g_strdup(path));
}

/* Covers a file or folder wherever it would show through. */
static void hide(GStrvBuilder *builder, const GPtrArray *shown, const char *path) {
    g_autofree char *real = resolved_path(path);
    for (guint i = 0; real && i < shown->len; i++) {
        g_autofree char *source = resolved_path(shown->pdata[i]);
        if (!source || !is_under(real, source))
            continue;
        g_autofree char *inside = g_strconcat(shown->pdata[i], real + strlen(source), NULL);
        words_add(builder, g_file_test(real, G_FILE_TEST_IS_DIR)
                               ? WORDS("--tmpfs", inside)
                               : WORDS("--ro-bind", "/dev/null", inside));
    }
}

static void show_system(GStrvBuilder *builder, GPtrArray *shown) {
    for (const char *const *folder = system_folders; *folder; folder++) {
        g_autofree char *target = g_file_read_link(*folder, NULL);
        if (target)
            words_add(builder, WORDS("--symlink", target, *folder));
        else
            show(builder, shown, *folder);
    }
    glob_t settings = {0};
    glob(system_settings, GLOB_BRACE, NULL, &settings);
    for (size_t i = 0; i < settings.gl_pathc; i++)
        show(builder, shown, settings.gl_pathv[i]);
    globfree(&settings);
}

static void hide_the_runners_files(GStrvBuilder *builder, const GPtrArray *shown) {
    g_auto(GStrv) files = secret_files();
    for (char **file = files; *file; file++)
        hide(builder, shown, *file);
    hide(builder, shown, g_getenv("SHIP_SIGNING_KEY"));
    hide(builder, shown, g_getenv("PGPASSFILE"));
    hide(builder, shown, "/usr/etc");
    hide(builder, shown, "/usr/local/etc");
    hide(builder, shown, cache_folder());
}

GStrvBuilder *sandbox_begin(const Program *program, const char *tmp) {
    GStrvBuilder *builder = g_strv_builder_new();
    g_autoptr(GPtrArray) shown = g_ptr_array_new_with_free_func(g_free);
    words_add(builder,
              WORDS("bwrap", "--unshare-all", "--unshare-user", "--uid", "1000", "--gid", "1000",
                    "--cap-drop", "ALL", "--hostname", "sandbox", "--die-with-parent",
                    "--new-session", "--proc", "/proc", "--dev", "/dev"));
    words_add(builder, tmp ? WORDS("--bind", tmp, "/tmp") : WORDS("--tmpfs", "/tmp"));
    /* The kernel lets root's id write its settings, even with no capability. */
    if (geteuid() == 0)
        words_add(builder, WORDS("--remount-ro", "/proc"));
    show_system(builder, shown);
    g_auto(GStrv) folders = toolchains();
    for (char **folder = folders; *folder; folder++)
        show(builder, shown, *folder);
    show(builder, shown, program->files);
    show(builder, shown, program->interpreter);
    hide_the_runners_files(builder, shown);
    return builder;
}

void sandbox_seal(GStrvBuilder *builder, const char *directory) {
    words_add(builder,
              WORDS("--remount-ro", "/dev", "--remount-ro", "/", "--chdir", directory, "--"));
}

static char *search_path(void) {
    GString *path = g_string_new(NULL);
    g_auto(GStrv) folders = toolchains();
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *bin = g_build_filename(*folder, "bin", NULL);
        g_string_append_printf(path, "%s:", g_file_test(bin, G_FILE_TEST_IS_DIR) ? bin : *folder);
    }
    return g_string_free(g_string_append(path, "/usr/local/bin:/usr/bin:/bin"), FALSE);
}

static char **passed_variables(void) {
    return g_strsplit_set(text_from_environment("SHIP_AGENT_ENV", ""), ", \t\r\n", -1);
}

char **sandbox_environment(void) {
    static const char home[] = "HOME=" SANDBOX_HOME;
    g_autofree char *path = search_path();
    g_auto(GStrv) passed = passed_variables();
    char **environment = g_strdupv((char **)WORDS(
        home, "USER=agent", "LANG=C.UTF-8", "TERM=dumb", "CI=true", "SHIP_TASK=/ship/task.json",
        "SHIP_RESULT=/ship/out/result.json", "XDG_CACHE_HOME=/cache", "npm_config_cache=/cache/npm",
        "CARGO_HOME=/cache/cargo", "GOMODCACHE=/cache/go-mod", "GRADLE_USER_HOME=/cache/gradle",
        "MAVEN_OPTS=-Dmaven.repo.local=/cache/maven"));
    environment = g_environ_setenv(environment, "PATH", path, TRUE);
    return environment_inherit(environment, (const char *const *)passed);
}

char *sandbox_try(const Program *program, const char *argument) {
    g_autoptr(GStrvBuilder) builder = sandbox_begin(program, NULL);
    words_add(builder, WORDS("--tmpfs", SANDBOX_HOME, "--tmpfs", "/cache"));
    sandbox_seal(builder, SANDBOX_HOME);
    program_add_words(program, builder);
    words_add(builder, WORDS(argument));
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_auto(GStrv) environment = sandbox_environment();
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GString) err = g_string_new(NULL);
    if (process_run(&(Invocation){.argv = (const char *const *)argv,
                                  .environment = (const char *const *)environment},
                    (ProcessLimits){.seconds = 60, .output_bytes = 65536}, out, err) == 0)
        return NULL;
    return g_strstrip(g_utf8_make_valid(err->str, (gssize)err->len));
}

/* A read-only folder does not block the sockets in it, so these must stay out of sight whole. */
static char *check_toolchain(const char *folder) {
    g_autofree char *real = resolved_path(folder);
    g_autofree char *home = resolved_path(g_get_home_dir());
    if (!real)
        return g_strdup_printf(
            "SHIP_TOOLCHAINS lists %s, which does not exist. Correct or remove it.", folder);
    bool too_wide = (home && is_under(home, real)) || is_under(real, "/run") ||
                    is_under(real, "/proc") || is_under(real, "/dev") ||
                    g_strv_contains(WORDS("/", "/tmp", "/etc", "/var", "/home"), real);
    return too_wide
               ? g_strdup_printf("SHIP_TOOLCHAINS lists %s, which would show the agent keys or "
                                 "sockets. List the tools' own folders instead.",
                                 folder)
               : NULL;
}

static char *check_settings(void) {
    g_auto(GStrv) folders = toolchains();
    for (char **folder = folders; *folder; folder++) {
        char *fault = check_toolchain(*folder);
        if (fault)
            return fault;
    }
    g_auto(GStrv) passed = passed_variables();
    for (char **name = passed; *name; name++) {
        const char *value = text_from_environment(*name, "");
        if (strchr(*name, '='))
            return g_strdup(
                "SHIP_AGENT_ENV takes names only. Set each variable for the runner, and "
                "list its name there.");
        if (secrets_appear_in(value, strlen(value)))
            return g_strdup_printf("SHIP_AGENT_ENV lists %s, which holds one of the runner's "
                                   "secrets. Take it off the list.",
                                   *name);
    }
    return proxy_check();
}

static const char *cure(void) {
    g_autofree char *restricted = NULL;
    if (g_file_test("/.dockerenv", G_FILE_TEST_EXISTS) ||
        g_file_test("/run/.containerenv", G_FILE_TEST_EXISTS))
        return "Start the container with --security-opt seccomp=unconfined --security-opt "
               "apparmor=unconfined --security-opt systempaths=unconfined.";
    if (g_file_get_contents("/proc/sys/kernel/apparmor_restrict_unprivileged_userns", &restricted,
                            NULL, NULL) &&
        *restricted == '1')
        return "AppArmor restricts user namespaces here. As root, run: apt install "
               "apparmor-profiles && ln -s /usr/share/apparmor/extra-profiles/bwrap-userns-restrict "
               "/etc/apparmor.d/ && apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict";
    return "Allow user namespaces: check the sysctls user.max_user_namespaces and "
           "kernel.unprivileged_userns_clone, and a systemd unit's RestrictNamespaces.";
}

char *agent_check_sandbox(void) {
    g_auto(Program) nothing = {0};
    if (!program_exists("bwrap") || !program_exists("socat") || !program_find(&nothing, "true"))
        return g_strdup("The sandbox needs bwrap and socat. Run: apt install bubblewrap socat");
    char *fault = check_settings();
    if (fault)
        return fault;
    g_autofree char *complaint = sandbox_try(&nothing, NULL);
    return complaint ? g_strdup_printf("No sandbox can start (%s). %s", complaint, cure()) : NULL;
}
