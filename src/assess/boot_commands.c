#include "assess/boot_commands.h"

#include "base/text.h"
#include "catalog/boot_parameters.h"

/* It sorts after the files of cloud images, which replace the variable. */
#define GRUB_DROP_IN "/etc/default/grub.d/zz-spectax.cfg"
#define GRUB_VARIABLE "GRUB_CMDLINE_LINUX_DEFAULT"
#define KERNEL_CMDLINE "/etc/kernel/cmdline"
/* Of the command after "--". */
#define LONGEST_KEPT_WHOLE 40

/* The last value of a parameter wins, so the present ones stay where they are. */
static void for_update_grub(const char *words, struct instructions *out)
{
    strlist_add(&out->apply, "sudo mkdir -p /etc/default/grub.d");
    strlist_format(
        &out->apply,
        "echo '" GRUB_VARIABLE "=\"$" GRUB_VARIABLE "' '%s\"' | sudo tee -a " GRUB_DROP_IN, words);
    strlist_add(&out->apply, "sudo update-grub");
    strlist_format(&out->undo, "sudo sed -i '/ %s\"$/d' " GRUB_DROP_IN, words);
    strlist_add(&out->undo, "sudo update-grub");
}

static void add_grubby(struct strlist *commands, const char *option, const char *words)
{
    OWNED_MEMORY char *quoted = text_shell_line(LIST(words));

    if (*words)
        strlist_format(commands, "sudo grubby --update-kernel=ALL %s=%s", option, quoted);
}

/* grubby overwrites a parameter of the same name, so undoing has to put that back. */
static void for_grubby(const char *replaced, const char *words, struct instructions *out)
{
    add_grubby(&out->apply, "--remove-args", replaced);
    add_grubby(&out->apply, "--args", words);
    add_grubby(&out->undo, "--remove-args", words);
    add_grubby(&out->undo, "--args", replaced);
}

/* An entry may have several options lines. Only root can list the directory, hence find. */
static void for_systemd_boot(const json_t *loader, const char *words, struct instructions *out)
{
    OWNED_MEMORY char *find =
        text_shell_line(LIST("sudo", "find", json_text_at(loader, "directory", ""), "-name",
                             json_text_at(loader, "entry", "")));

    strlist_format(&out->apply, "%s -exec sed -i '$a options %s' {} +", find, words);
    strlist_format(&out->undo, "%s -exec sed -i '/^options %s$/d' {} +", find, words);
    if (json_is_true(json_object_get(loader, "has_kernel_cmdline"))) {
        strlist_format(&out->apply, "sudo sed -i '$a %s' " KERNEL_CMDLINE, words);
        strlist_format(&out->undo, "sudo sed -i '/^%s$/d' " KERNEL_CMDLINE, words);
    }
    strlist_add(&out->undo, "# also remove it from the entry of any kernel installed since");
}

static void for_unknown_loader(const char *replaced, const char *words, struct instructions *out)
{
    strlist_format(&out->apply, "# add to the kernel command line: %s", words);
    strlist_format(&out->undo, "# remove from the kernel command line: %s", words);
    if (!*replaced)
        return;
    strlist_format(&out->apply, "# remove from it: %s", replaced);
    strlist_format(&out->undo, "# add to it again: %s", replaced);
}

/* The present parameters that set the same things as `words`, as they are spelt. */
static char *replaced_by(const char *present, const char *words)
{
    OWNED_MEMORY char *printable = text_printable(present);
    SCOPED(strlist) spelt = {0};
    SCOPED(strlist) old = {0};
    SCOPED(strlist) new = {0};
    SCOPED(strlist) replaced = {0};

    cmdline_split(printable, &spelt);
    cmdline_split_normalized(printable, &old);
    cmdline_split_normalized(words, &new);
    for (size_t i = 0; i < old.count; i++)
        if (cmdline_conflicts(old.items[i], &new))
            strlist_add(&replaced, spelt.items[i]);
    return cmdline_join(&replaced);
}

/* A result may come from anyone, and root will paste these paths. */
static bool has_entry(const json_t *loader)
{
    const char *directory = json_text_at(loader, "directory", "");
    const char *entry = json_text_at(loader, "entry", "");

    return *directory == '/' && text_ends_with(directory, "/loader/entries") &&
           text_is_shell_safe(directory) && text_ends_with(entry, ".conf") &&
           text_is_shell_safe(entry + (*entry == '*'));
}

void boot_commands(const json_t *loader, const char *present, const char *words,
                   struct instructions *instructions)
{
    const char *name = json_text_at(loader, "name", "");
    OWNED_MEMORY char *replaced = replaced_by(present, words);

    if (text_equal(name, "update-grub"))
        for_update_grub(words, instructions);
    else if (text_equal(name, "grubby"))
        for_grubby(replaced, words, instructions);
    else if (text_equal(name, "systemd-boot") && has_entry(loader))
        for_systemd_boot(loader, words, instructions);
    else
        for_unknown_loader(replaced, words, instructions);
}

void instructions_clear(struct instructions *instructions)
{
    strlist_clear(&instructions->apply);
    strlist_clear(&instructions->undo);
}

/* Up to the next space that a shell takes as the end of a word. A pipe stays with its command. */
static size_t word_length(const char *text, bool is_comment)
{
    const char *at = text_after(text, "| sudo tee -a ") ?: text;
    char quote = 0;

    if (text_after(text, "-- ") && strlen(text) <= LONGEST_KEPT_WHOLE)
        return strlen(text);

    for (; *at && (quote || *at != ' '); at++) {
        if (is_comment)
            continue;
        if (*at == '\\' && quote != '\'' && at[1])
            at++;
        else if (*at == quote)
            quote = 0;
        else if (!quote && strchr("'\"", *at))
            quote = *at;
    }
    return (size_t)(at - text);
}

void instructions_wrap(const char *command, size_t width, struct strlist *lines)
{
    bool is_comment = *command == '#';
    SCOPED(buffer) line = {0};

    for (size_t length; *command; command += length + (command[length] == ' ')) {
        length = word_length(command, is_comment);
        if (width && line.length && line.length + length + strlen("  \\") > width) {
            buffer_add_text(&line, is_comment ? "" : " \\");
            strlist_adopt(lines, buffer_take(&line));
            buffer_add_text(&line, is_comment ? "#" : " ");
        }
        buffer_separate(&line, " ");
        buffer_add(&line, command, length);
    }
    strlist_add(lines, buffer_text(&line));
}
