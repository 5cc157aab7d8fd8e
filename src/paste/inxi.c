/* `inxi -Ca`. Its "Type: NAME status: TEXT" becomes "NAME: TEXT", for the reader of listings. */
#include "base/text.h"
#include "paste/names.h"
#include "paste/readers.h"

/* The words from `*at` up to the next key, which is a word that ends in a colon. */
static char *take_words(const char **at)
{
    struct buffer words = {0};

    while (words.length < 4 * LONGEST_VALUE) {
        const char *word = *at + strspn(*at, GAP);
        size_t length = strcspn(word, " \n");

        if (!length || word[length - 1] == ':' || *word == '`')
            break;
        buffer_separate(&words, " ");
        buffer_add(&words, word, length);
        *at = word + length;
    }
    return buffer_take(&words);
}

static void read_system(struct gathering *gathering, const char *text)
{
    struct machine *machine = gathering->machine;
    const char *section = strstr(text, "CPU:") ?: "";
    const char *model = strstr(section, "model:");

    if (model && model - section < 100) {
        model += strlen("model:");

        OWNED_MEMORY char *cpu = take_words(&model);
        gathering_offer_cpu(gathering, cpu);
    }
    if (strstr(section, " smt: enabled"))
        machine->smt = machine->smt_known = true;
    facts_read_summary(gathering, text, "microcode:");
}

/* The kernel's command line is wrapped, and must be read whole. */
static char *join_parameters(const char *text)
{
    const char *kernel = strstr(text, "Kernel:") ?: "";
    const char *start = strstr(kernel, " parameters:");

    if (!start || start - kernel > 400)
        return xstrdup(text);

    const char *end = start + strlen(" parameters:");
    OWNED_MEMORY char *words = take_words(&end);
    return xformat("%.*s\nKernel command line: %s\n%s", (int)(start - text), text, words, end);
}

char *inxi_take(struct gathering *gathering, const char *text)
{
    SCOPED(buffer) rest = {0};
    const char *copied = text;

    for (const char *type = text; (type = strstr(type, "Type:")); type++) {
        const char *name = type + strlen("Type:") + strspn(type + strlen("Type:"), GAP);
        size_t length = strspn(name, FILE_NAME_BYTES);
        const char *key = name + length + strspn(name + length, GAP);
        const char *value = text_after(key, "status:") ?: text_after(key, "mitigation:");

        if (!length || !value)
            continue;
        value += strspn(value, GAP);

        /* inxi cuts "Mitigation: " out of a text, even after "KVM: ". */
        const char *of_kvm = *key == 's' ? text_after(value, "KVM:") : NULL;
        const char *lead = *key == 'm' ? "Mitigation: " : "";
        if (of_kvm) {
            value = of_kvm + strspn(of_kvm, GAP);
            lead = catalog_has_lead(value) ? "KVM: " : "KVM: Mitigation: ";
        }
        buffer_add(&rest, copied, (size_t)(type - copied));
        buffer_format(&rest, "     %.*s: %s", (int)length, name, lead);
        copied = value;
    }
    if (copied == text)
        return xstrdup(text);
    buffer_add_text(&rest, copied);
    read_system(gathering, text);
    return join_parameters(rest.data);
}
