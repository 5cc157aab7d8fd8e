#include "campaign/grub_text.h"

#include "base/file.h"
#include "base/text.h"
#include "campaign/kernels.h"
#include "campaign/trial.h"

#define SECTION_START "\n### BEGIN spectax"
#define SECTION_END "### END spectax ###\n"
#define NEXT_ENTRY "\nnext_entry="

static void list_commands(const char *script, struct strlist *commands)
{
    SCOPED(strlist) lines = {0};

    strlist_split(&lines, script, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = text_trim(lines.items[i]);

        if (*line && *line != '#')
            strlist_add(commands, line);
    }
}

bool grub_script_has(const char *script, const char *text, const char *also)
{
    SCOPED(strlist) lines = {0};

    list_commands(script, &lines);
    for (size_t i = 0; i < lines.count; i++)
        if (strstr(lines.items[i], text) && strstr(lines.items[i], also))
            return true;
    return false;
}

static void add_load(struct buffer *commands, const char *command, const char *image,
                     const struct strlist *parameters)
{
    buffer_format(commands, "\t%s %s", command, image);
    for (size_t i = 0; i < parameters->count; i++) {
        buffer_add_text(commands, " '");
        for (const char *at = parameters->items[i]; *at; at++)
            if (*at == '\'')
                buffer_add_text(commands, "'\\''");
            else
                buffer_add(commands, at, 1);
        buffer_add_text(commands, "'");
    }
    buffer_add_text(commands, "\n");
}

/* These write to the environment block, and savedefault would make the trial the default. */
static bool leaves_a_trace(const char *command)
{
    return text_index(LIST("savedefault", "recordfail", "initrdfail", "save_env"), command) >= 0;
}

char *grub_commands_from_script(const char *script, const char *release,
                                bool (*is_image)(const char *release, const char *path),
                                const struct strlist *parameters)
{
    SCOPED(strlist) lines = {0};
    SCOPED(buffer) commands = {0};
    bool in_entry = false;
    bool matches = false;

    list_commands(script, &lines);
    for (size_t i = 0; i < lines.count; i++) {
        SCOPED(strlist) parts = {0};

        strlist_split(&parts, lines.items[i], " \t");
        const char *command = parts.items[0];
        if (text_equal(command, "menuentry")) {
            buffer_truncate(&commands, 0);
            in_entry = true;
            matches = false;
        } else if (text_equal(command, "}")) {
            if (in_entry && matches)
                return buffer_take(&commands);
            in_entry = false;
        } else if (text_index(LIST("linux", "linux16", "linuxefi"), command) >= 0 &&
                   parts.count > 1) {
            matches = is_image(release, parts.items[1]);
            add_load(&commands, command, parts.items[1], parameters);
        } else if (text_equal(command, "if") && strstr(lines.items[i], "${initrdfail}\" = 1")) {
            /* Ubuntu's cloud images try without the initrd first. The trial does what worked. */
            buffer_format(&commands, "\tif %s; then\n",
                          strlist_has(parameters, TRIAL_NO_INITRD) ? "false" : "true");
        } else if (leaves_a_trace(command)) {
            /* It may be the only command in an `if`. */
            buffer_add_text(&commands, "\ttrue\n");
        } else {
            buffer_format(&commands, "\t%s\n", lines.items[i]);
        }
    }
    return NULL;
}

char *grub_commands_from_bls(const char *entry, const struct strlist *parameters)
{
    SCOPED(strlist) images = bls_values(entry, "linux");
    SCOPED(strlist) initrds = bls_values(entry, "initrd");
    SCOPED(strlist) device_trees = bls_values(entry, "devicetree");
    OWNED_MEMORY char *initrd = strlist_join(&initrds, " ");
    OWNED_MEMORY char *first = xmemdup(initrd, strcspn(initrd, " "));
    struct buffer commands = {0};

    if (!images.count)
        return NULL;
    buffer_add_text(&commands, "\tload_video\n\tset gfxpayload=keep\n\tinsmod gzio\n");
    add_load(&commands, "linux", images.items[0], parameters);
    if (initrds.count) {
        /* Red Hat's GRUB loads these first, from the initrd's directory. They hold microcode. */
        buffer_format(&commands,
                      "\tset spectax_early=\n\tfor name in $early_initrd; do\n"
                      "\t\tset spectax_early=\"$spectax_early %.*s$name\"\n\tdone\n"
                      "\tinitrd $spectax_early %s\n",
                      (int)(file_base_name(first) - first), first, initrd);
    }
    if (device_trees.count)
        buffer_format(&commands, "\tdevicetree %s\n", device_trees.items[0]);
    return buffer_take(&commands);
}

void grub_add_section(struct buffer *custom, const char *commands, struct grub_additions additions)
{
    /* After a kernel that does not load, GRUB would wait in its menu for ever. */
    buffer_format(custom,
                  SECTION_START "%s%s ###\n# For one boot. 'spectax restore' removes it.\n"
                                "menuentry 'spectax trial' --unrestricted --id " GRUB_ENTRY_ID
                                " {\n%s\tboot\n\treboot\n}\n" SECTION_END,
                  additions.file ? " new-file" : "", additions.variable ? " new-variable" : "",
                  commands);
}

static void splice(struct buffer *buffer, size_t start, size_t end, const char *text)
{
    struct buffer changed = {0};

    buffer_add(&changed, buffer->data, start);
    buffer_add_text(&changed, text);
    buffer_add(&changed, buffer->data + end, buffer->length - end);
    buffer_clear(buffer);
    *buffer = changed;
}

bool grub_cut_section(struct buffer *custom, struct grub_additions *additions)
{
    const char *start = strstr(buffer_text(custom), SECTION_START);
    const char *end = start ? strstr(start, "\n" SECTION_END) : NULL;
    if (!end)
        return false;

    OWNED_MEMORY char *heading = xmemdup(start + 1, strcspn(start + 1, "\n"));
    additions->file = text_has_word(heading, "new-file");
    additions->variable = text_has_word(heading, "new-variable");
    splice(custom, (size_t)(start - custom->data),
           (size_t)(end - custom->data) + strlen("\n" SECTION_END), "");
    return true;
}

bool grub_env_is_valid(const struct buffer *block)
{
    const char *text = buffer_text(block);

    if (!text_after(text, "# GRUB Environment Block\n") || strlen(text) != block->length)
        return false;

    const char *padding = strrchr(text, '\n') + 1;
    return !padding[strspn(padding, "#")];
}

char *grub_env_next(const struct buffer *block)
{
    const char *line = strstr(buffer_text(block), NEXT_ENTRY);
    const char *value = line ? line + strlen(NEXT_ENTRY) : NULL;

    return value ? xmemdup(value, strcspn(value, "\n")) : NULL;
}

bool grub_env_set_next(struct buffer *block, const char *value)
{
    size_t size = block->length;
    const char *last_end = strrchr(block->data, '\n');
    const char *start = strstr(block->data, NEXT_ENTRY) ?: last_end;
    const char *end = strchr(start + 1, '\n') ?: start;
    OWNED_MEMORY char *line = value ? xformat(NEXT_ENTRY "%s", value) : xstrdup("");
    size_t used = (size_t)(last_end + 1 - block->data) - (size_t)(end - start) + strlen(line);

    if (used > size)
        return false;
    splice(block, (size_t)(start - block->data), (size_t)(end - block->data), line);
    buffer_truncate(block, used);
    buffer_add_repeated(block, '#', size - used);
    return true;
}
