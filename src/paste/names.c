#include "paste/names.h"

#include <ctype.h>

#include "base/text.h"
#include "catalog/knobs.h"
#include "catalog/vulnerabilities.h"

static bool follows(const char *line, size_t at, const char *words)
{
    size_t length = strlen(words);

    return at >= length && line[at - length] == *words && text_after(line + at - length, words);
}

/* As the file is called, or as lscpu spells that. The kernel's log has other capitals, and other
 * words after them, so it does not match. */
static size_t match(const char *text, const char *known)
{
    size_t at = 1;

    if (*text != *known && *text != *known - 'a' + 'A')
        return 0;
    while (known[at] && (text[at] == known[at] || (known[at] == '_' && text[at] == ' ')))
        at++;
    /* "vm.pmap.pti.x" is another knob, and "mds.rst" and "spectre_v*" are no names. */
    bool goes_on =
        text_is_word_byte(text[at]) || (text[at] == '.' && text_is_word_byte(text[at + 1]));
    return known[at] || goes_on ? 0 : at;
}

static bool fill(struct name *name, const char *line, size_t start, size_t length)
{
    if (!length || length >= LONGEST_NAME)
        return false;
    *name = (struct name){.start = start, .end = start + length};
    for (size_t i = 0; i < length; i++)
        name->text[i] =
            (char)(line[start + i] == ' ' ? '_' : tolower((unsigned char)line[start + i]));
    name->is_knob = catalog_knob(name->text) != NULL;
    name->is_known = name->is_knob || catalog_vulnerability(name->text);
    name->announced =
        follows(line, start, "vulnerabilities/") || follows(line, start, "Vulnerability ");
    return true;
}

bool names_read_label(const char *line, size_t start, struct name *name)
{
    const char *label = line + start;
    size_t length = 1;

    if (!isalpha((unsigned char)*label))
        return false;
    while (length < LONGEST_NAME && label[length] && strchr(FILE_NAME_BYTES " ", label[length]))
        length++;
    if (label[length] != ':')
        return false;
    while (label[length - 1] == ' ')
        length--;
    return fill(name, line, start, length);
}

static bool name_at(const char *line, size_t at, struct name *name)
{
    const char *text = line + at;

    if (follows(line, at, "cpu/vulnerabilities/")) {
        size_t length = strspn(text, FILE_NAME_BYTES);

        return text[length] != '*' && text[length] != '?' && fill(name, line, at, length);
    }
    if (follows(line, at, "Vulnerability ") && isupper((unsigned char)*text) &&
        names_read_label(line, at, name))
        return true;
    for (size_t i = 0; i < catalog_vulnerability_count; i++)
        if (fill(name, line, at, match(text, catalog_vulnerabilities[i].name)))
            return true;
    /* Other vendors keep files of the same names there, with other meanings. */
    if (follows(line, at, "sys/kernel/"))
        return false;
    for (size_t i = 0; i < catalog_knob_value_count; i++)
        if (*text == *catalog_knob_values[i].knob &&
            fill(name, line, at, match(text, catalog_knob_values[i].knob)))
            return true;
    return false;
}

bool names_find(const char *line, size_t from, struct name *name)
{
    for (size_t at = from; line[at]; at++)
        if (isalpha((unsigned char)line[at]) &&
            (!at || (!text_is_word_byte(line[at - 1]) && line[at - 1] != '.')) &&
            name_at(line, at, name))
            return true;
    return false;
}
