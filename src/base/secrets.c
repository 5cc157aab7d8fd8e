#include "base/secrets.h"

#include <ctype.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/text.h"

/* Stands between a command's arguments while they are masked as one text. */
#define WORD_BREAK "\x1f"
#define BLANKS " \t" WORD_BREAK
#define VALUE_ENDS BLANKS "\r\n'\"`;&|<>)"
#define MOST_FOUND 64
/* A shorter password would also be found inside ordinary words. */
#define SHORTEST_SOUGHT 4

static const char *const secret_endings[] = {
    "password",   "passwd",   "passphrase",  "_pwd",       "_pass",   "--pass",     "sshpass",
    "secret",     "token",    "apikey",      "api_key",    "api-key", "access_key", "secret_key",
    "secret-key", "cli_auth", "requirepass", "masterauth", NULL,
};

/* Programs that take a password in an option whose name does not say so. */
static const struct client {
    const char *name_start;
    const char *const *options; /* NULL: any argument may be USER/PASSWORD */
    bool only_attached;         /* "-p NAME" asks for the password, and NAME is a database */
    bool after_user;            /* USER:PASSWORD */
} clients[] = {
    {"mysql", LIST("-p"), true, false},
    {"mariadb", LIST("-p"), true, false},
    {"mongo", LIST("-p"), false, false},
    {"sshpass", LIST("-p"), false, false},
    {"sqlcmd", LIST("-P"), false, false},
    {"redis-", LIST("-a"), false, false},
    {"valkey-", LIST("-a"), false, false},
    {"memtier_benchmark", LIST("--authenticate", "-a"), false, false},
    {"curl", LIST("--user", "--proxy-user", "-u", "-U"), false, true},
    {"ab", LIST("-A", "-P"), false, true},
    {"sqlplus", NULL, false, true},
};

struct span {
    const char *start; /* NULL: nothing was found */
    size_t length;
};

struct scanner {
    const char *text;
    const struct client *client; /* of the current command, or NULL */
    bool after_env;
};

void secrets_clear(struct secrets *secrets)
{
    strlist_clear(&secrets->found);
}

static bool is_name_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || byte == '-' || byte == '.';
}

static size_t name_length(const char *at)
{
    size_t length = 0;

    while (is_name_byte(at[length]))
        length++;
    return length;
}

static bool name_is(struct span name, const char *word)
{
    return name.length == strlen(word) && strncasecmp(name.start, word, name.length) == 0;
}

static bool is_secret_name(struct span name)
{
    if (text_after(name.start, "--no-") || text_after(name.start, "--skip-") ||
        text_after(name.start, "--ask-"))
        return false;
    for (const char *const *ending = secret_endings; *ending; ending++) {
        size_t length = strlen(*ending);

        if (name.length >= length &&
            strncasecmp(name.start + name.length - length, *ending, length) == 0)
            return true;
    }
    return false;
}

/* $VARIABLE, $(command) and {setting} only refer to a password, and a regex's group holds none. */
static bool is_reference(const char *at)
{
    if (*at == '$' && at[1] != '{' && at[1] != '(') {
        size_t length = strspn(at + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");

        return length && !islower((unsigned char)at[1 + length]);
    }
    if (*at == '{')
        return at[1 + name_length(at + 1)] == '}';
    return *at == '$' || *at == '`' || (*at == '(' && at[1] && strchr("[.\\", at[1]));
}

static struct span value_at(const char *at, const char *ends)
{
    if (*at == '\'' || *at == '"')
        ends = *at++ == '"' ? "\"\n" WORD_BREAK : "'\n" WORD_BREAK;

    size_t length = is_reference(at) ? 0 : strcspn(at, ends);
    return (struct span){length ? at : NULL, length};
}

/* What follows an option as the next word, or attached to it. */
static struct span argument_at(const char *at)
{
    if (*at == *WORD_BREAK)
        return value_at(at + 1, WORD_BREAK);
    return value_at(at + strspn(at, " \t"), VALUE_ENDS);
}

static struct span after_mark(struct span span, char mark)
{
    const char *found = span.start ? memchr(span.start, mark, span.length) : NULL;

    if (!found || found + 1 == span.start + span.length || is_reference(found + 1))
        return (struct span){0};
    return (struct span){found + 1, (size_t)(span.start + span.length - found - 1)};
}

/* NAME=VALUE, "NAME": VALUE, NAME = VALUE, --NAME VALUE, and SQL's PASSWORD 'VALUE'. */
static struct span find_by_name(const struct scanner *scanner, struct span name)
{
    const char *end = name.start + name.length;
    bool is_option = *name.start == '-';
    bool starts_word = name.start > scanner->text && name.start[-1] == *WORD_BREAK;

    if (*end == '=')
        return value_at(end + 1,
                        starts_word && (is_option || scanner->after_env) ? WORD_BREAK : VALUE_ENDS);

    const char *next = end + (*end == '"' || *end == '\'');
    next += strspn(next, " \t");
    if (*next == '=' || *next == ':')
        return value_at(next + 1 + strspn(next + 1, " \t"),
                        *next == '=' ? "\r\n" WORD_BREAK : VALUE_ENDS ",");
    if (!*end || !strchr(BLANKS, *end) || end[strspn(end, BLANKS)] == '-')
        return (struct span){0};
    if (is_option || *next == '\'' || name_is(name, "requirepass") || name_is(name, "masterauth"))
        return argument_at(end);
    return (struct span){0};
}

/* scheme://USER:PASSWORD@host */
static struct span find_in_url(const char *authority)
{
    const char *at = memrchr(authority, '@', strcspn(authority, BLANKS "\r\n'\"/"));

    return after_mark((struct span){at ? authority : NULL, at ? (size_t)(at - authority) : 0}, ':');
}

static struct span find_by_client(const struct client *client, struct span name)
{
    if (!client->options && name.start[name.length] == '/' && isalpha((unsigned char)*name.start))
        return value_at(name.start + name.length + 1, VALUE_ENDS "@");
    for (const char *const *option = client->options; option && *option; option++) {
        const char *rest = text_after(name.start, *option);

        if (!rest || !*rest || (client->only_attached && strchr(BLANKS, *rest)) ||
            ((*option)[1] == '-' && is_name_byte(*rest)))
            continue;

        struct span value = argument_at(rest + (*rest == '='));
        return client->after_user ? after_mark(value, ':') : value;
    }
    return (struct span){0};
}

static void note_program(struct scanner *scanner, struct span name)
{
    scanner->after_env |= name_is(name, "env");
    for (const struct client *one = clients; one < clients + COUNT(clients); one++)
        if (name.start[name.length] != '/' && text_after(name.start, one->name_start) &&
            (strlen(one->name_start) > 2 || name.length == 2))
            scanner->client = one;
}

/* The password that the name at this place introduces, if any. */
static struct span find_after(struct scanner *scanner, struct span name)
{
    const char *end = name.start + name.length;
    const char *next = end + strspn(end, ": ");
    struct span found = {0};

    if (scanner->client && (name.start == scanner->text || strchr(BLANKS "'\"", name.start[-1])))
        found = find_by_client(scanner->client, name);
    if (found.start)
        return found;
    note_program(scanner, name);
    if (text_after(end, "://"))
        return find_in_url(end + 3);
    if (is_secret_name(name) || (name_is(name, "pwd") && name.start > scanner->text &&
                                 name.start[-1] == ';' && *end == '='))
        return find_by_name(scanner, name);
    if (name_is(name, "authorization") && *end == ':')
        return value_at(next, "\r\n'\"" WORD_BREAK);
    if (name_is(name, "identified") && strncasecmp(next, "by ", 3) == 0)
        return argument_at(next + 2);
    return found;
}

static void remember(struct secrets *secrets, struct span password)
{
    OWNED_MEMORY char *text = xmemdup(password.start, password.length);

    if (secrets->found.count < MOST_FOUND && !text_equal(text, SECRETS_MASK))
        strlist_add_once(&secrets->found, text);
}

/* How many bytes at `at` name a home directory, or 0. */
static size_t home_length(const struct secrets *secrets, const char *text, const char *at)
{
    /* A path may be attached to a short option, as in -I/home/user/include. */
    bool after_option =
        at - text >= 2 && at[-2] == '-' && (at - text == 2 || !is_name_byte(at[-3]));

    if (*at != '/' || (at > text && is_name_byte(at[-1]) && !after_option))
        return 0;

    const char *rest =
        secrets->home && strlen(secrets->home) > 1 ? text_after(at, secrets->home) : NULL;
    if (rest && !is_name_byte(*rest))
        return (size_t)(rest - at);
    rest = text_after(at, "/home/") ?: text_after(at, "/usr/home/");
    return rest && name_length(rest) ? (size_t)(rest - at) + name_length(rest) : 0;
}

void secrets_mask(struct secrets *secrets, char **text)
{
    struct scanner scanner = {.text = *text};
    struct buffer masked = {0};

    if (!*text)
        return;
    for (const char *at = *text; *at;) {
        size_t home = home_length(secrets, *text, at);
        size_t length = home ?: name_length(at);
        struct span password =
            length && !home ? find_after(&scanner, (struct span){at, length}) : (struct span){0};

        if (strchr(";|&\n", *at) && (at == *text || at[-1] != '\\'))
            scanner.client = NULL;
        if (password.start) {
            remember(secrets, password);
            buffer_add(&masked, at, (size_t)(password.start - at));
            buffer_add_text(&masked, SECRETS_MASK);
            at = password.start + password.length;
            continue;
        }
        secrets->found_home |= home > 0;
        buffer_add(&masked, home ? "~" : at, home || !length ? 1 : length);
        at += length ?: 1;
    }
    memory_replace(text, buffer_take(&masked));
}

void secrets_mask_words(struct secrets *secrets, struct strlist *words)
{
    if (!words->count)
        return;

    OWNED_MEMORY char *line = strlist_join(words, WORD_BREAK);
    secrets_mask(secrets, &line);
    strlist_clear(words);
    for (char *rest = line; rest;)
        strlist_add(words, strsep(&rest, WORD_BREAK));
}

void secrets_mask_value(struct secrets *secrets, const char *name, char **value)
{
    if (!*value || !**value || !is_secret_name((struct span){name, strlen(name)})) {
        secrets_mask(secrets, value);
        return;
    }
    remember(secrets, (struct span){*value, strlen(*value)});
    memory_replace(value, xstrdup(SECRETS_MASK));
}

void secrets_mask_message(struct secrets *secrets, char **text)
{
    secrets_mask(secrets, text);
    for (const char *const *password = strlist_view(&secrets->found); *text && *password;
         password++)
        if (strlen(*password) >= SHORTEST_SOUGHT)
            memory_replace(text, text_replace(*text, *password, SECRETS_MASK));
}
