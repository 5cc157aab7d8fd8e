/* Downloads through the system's apt sources and keys, with lists and a cache of its own. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/text.h"
#include "venue/guest/debian.h"

#define MOST_PARTS 16
#define KEYRING "/usr/share/keyrings/debian-archive-keyring.gpg"

/* The system's hooks would tidy the system's cache. */
static const char configuration[] = "#clear APT::Update::Pre-Invoke;\n"
                                    "#clear APT::Update::Post-Invoke;\n"
                                    "#clear APT::Update::Post-Invoke-Success;\n"
                                    "#clear APT::Update::Post-Invoke-Stats;\n"
                                    "#clear APT::Architectures;\n"
                                    "Acquire::Languages \"none\";\n";

/* What follows `mark` in PACKAGE:ARCH/SUITE, or NULL. */
static char *suffix_of(const char *package, char mark)
{
    const char *start = strchr(package, mark);

    return start ? xmemdup(start + 1, strcspn(start + 1, mark == ':' ? "/" : ":")) : NULL;
}

static bool is_name(const char *text, size_t length)
{
    return isalnum((unsigned char)*text) &&
           strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789+-.") == length;
}

const struct target *apt_target_of(const char *package, struct error *err)
{
    OWNED_MEMORY char *arch = suffix_of(package, ':');
    OWNED_MEMORY char *suite = suffix_of(package, '/');
    const struct target *named = arch ? target_named(arch) : NULL;

    if (!is_name(package, strcspn(package, ":/")) || (arch && !named) ||
        strchr(package, ':') != strrchr(package, ':')) {
        error_set(err, ERROR_USAGE,
                  "'%s' is not the name of a Debian package for amd64, i386 or arm64", package);
        return NULL;
    }
    if (suite &&
        (!is_name(suite, strlen(suite)) || strchr(package, '/') != strrchr(package, '/'))) {
        error_hint(err, "write it as in debian:linux-image-amd64/trixie-backports");
        error_set(err, ERROR_USAGE, "'%s' does not end with the name of a Debian suite", package);
        return NULL;
    }
    /* A kernel's name ends with its flavour. */
    return named
               ?: strstr(package, "-686") ? &target_i386
              : strstr(package, "-arm64") ? &target_arm64
                                          : &target_amd64;
}

static bool append(const char *work, const char *name, const char *text, struct error *err)
{
    OWNED_MEMORY char *path = xformat("%s/%s", work, name);
    OWNED_FD int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);

    return (fd >= 0 && file_write_all(fd, text, strlen(text))) ||
           fail(err, ERROR_FAILED, "cannot write in %s: %s", work, strerror(errno));
}

static bool make_state(const char *work, const struct target *target, struct error *err)
{
    OWNED_MEMORY char *lists = xformat("%s/lists/partial", work);
    OWNED_MEMORY char *archives = xformat("%s/cache/archives/partial", work);
    OWNED_MEMORY char *text =
        xformat("%sAPT::Architecture \"%s\";\nAPT::Architectures { \"%s\"; };\n", configuration,
                target->name, target->name);

    if (!file_make_directories(lists, 0755) || !file_make_directories(archives, 0755))
        return fail(err, ERROR_FAILED, "cannot write in %s: %s", work, strerror(errno));
    return append(work, "apt.conf", text, err);
}

static bool run_apt(const char *work, const char *const *words, struct buffer *output,
                    struct error *err)
{
    SCOPED(strlist) argv = {0};

    strlist_add_all(&argv,
                    LIST(words[0], "-q", "-c", "apt.conf", "-oDir::State::status=/dev/null"));
    strlist_format(&argv, "-oDir::State::Lists=%s/lists", work);
    strlist_format(&argv, "-oDir::Cache=%s/cache", work);
    strlist_add_all(&argv, words + 1);
    return child_run_tool(
        &(struct tool){
            .argv = strlist_view(&argv), .package = "apt", .directory = work, .output = output},
        err);
}

/* Replaces the system's sources with one suite of the Debian mirror that they use. */
static bool switch_to_suite(const char *work, const char *suite, struct error *err)
{
    const char *label =
        text_ends_with(suite, "-security") ? "Label: Debian-Security" : "Label: Debian";
    SCOPED(buffer) listing = {0};
    SCOPED(strlist) mirrors = {0};

    if (!run_apt(work, LIST("apt-get", "indextargets", "--format", "$(REPO_URI)", label), &listing,
                 err))
        return false;
    strlist_split(&mirrors, buffer_text(&listing), "\n");
    if (!mirrors.count) {
        error_hint(err,
                   "check the network, or download the .deb files and give --kernel the image's");
        return fail(err, ERROR_UNAVAILABLE,
                    "this system's apt sources have no Debian mirror to take %s from", suite);
    }

    OWNED_MEMORY char *source =
        xformat("deb %s%s %s main\n", access(KEYRING, R_OK) == 0 ? "[signed-by=" KEYRING "] " : "",
                mirrors.items[0], suite);
    /* The path is relative to `work`, where apt runs. */
    if (!append(work, "suite.list", source, err) ||
        !append(work, "apt.conf",
                "Dir::Etc::SourceList \"./suite.list\";\nDir::Etc::SourceParts \"/dev/null\";\n",
                err))
        return false;
    if (run_apt(work, LIST("apt-get", "update"), NULL, err))
        return true;
    if (err->kind != ERROR_FAILED)
        return false;
    error_hint(err, "check the suite's name and the network, and update debian-archive-keyring");
    return fail(err, ERROR_UNAVAILABLE, "apt cannot read Debian's suite %s", suite);
}

/* Adds the parts of a kernel that the package depends on. False if apt does not know it. */
static bool add_parts(const char *package, const char *work, struct strlist *parts)
{
    SCOPED(buffer) record = {0};
    SCOPED(strlist) dependencies = {0};

    run_apt(work, LIST("apt-cache", "show", "--no-all-versions", package), &record,
            &(struct error){0});
    /* apt takes a name that it does not know for a regex. */
    OWNED_MEMORY char *name = text_field(buffer_text(&record), "Package");
    if (!name || !text_equal(name, package))
        return false;

    OWNED_MEMORY char *depends = text_field(buffer_text(&record), "Depends");
    strlist_split(&dependencies, depends ?: "", ",");
    for (size_t i = 0; i < dependencies.count; i++) {
        char *first = text_trim(dependencies.items[i]);

        first[strcspn(first, " |")] = '\0';
        for (const char *const *prefix = debian_part_prefixes; *prefix; prefix++)
            if (text_after(first, *prefix))
                strlist_add_once(parts, first);
    }
    return true;
}

bool apt_download_kernel(const char *package, const char *work, struct strlist *debs,
                         struct error *err)
{
    OWNED_MEMORY char *suite = suffix_of(package, '/');
    const struct target *target = apt_target_of(package, err);
    SCOPED(strlist) parts = {0};
    SCOPED(strlist) download = {0};

    if (!target || !make_state(work, target, err))
        return false;
    /* One source that is down need not be the one that has kernels. */
    if (!run_apt(work, LIST("apt-get", "update"), NULL, err) && err->kind != ERROR_FAILED) {
        error_hint(err, "without apt, name a kernel with --kernel");
        return false;
    }
    *err = (struct error){0};
    if (suite && !switch_to_suite(work, suite, err))
        return false;

    strlist_adopt(&parts, xmemdup(package, strcspn(package, ":/")));
    for (size_t i = 0; i < parts.count && i < MOST_PARTS; i++) {
        if (add_parts(parts.items[i], work, &parts))
            continue;
        error_hint(err, "check the name and the network, or give --kernel an image or a .deb");
        return fail(err, ERROR_UNAVAILABLE, "%s%s no %s for %s", suite ?: "this system's apt",
                    suite ? " has" : " sources offer", parts.items[i], target->name);
    }
    strlist_add_all(&download, LIST("apt-get", "download"));
    strlist_add_all(&download, strlist_view(&parts));
    if (!run_apt(work, strlist_view(&download), NULL, err))
        return false;
    file_glob_in(work, "*.deb", debs);
    return debs->count || fail(err, ERROR_FAILED, "apt-get downloaded no file for %s", package);
}
