/* The node exporter's node_cpu_vulnerabilities_info, as it serves it or as Prometheus gives it
 * back. The first word of the kernel's text is the label `state`, and the rest is `mitigation`. */
#include "base/text.h"
#include "paste/readers.h"

#define LONGEST_LABELS 4096

/* From NAME="VALUE" or "NAME": "VALUE". NULL if there is no such label. */
static char *label_value(const char *labels, const char *name)
{
    for (const char *at = labels; (at = strstr(at + 1, name));) {
        const char *value = at + strlen(name);

        value = text_after(value, "=\"") ?: text_after(value, "\":\"") ?: text_after(value, "\": \"");
        if (value && !text_is_word_byte(at[-1]) && strchr(value, '"'))
            return xmemdup(value, strcspn(value, "\""));
    }
    return NULL;
}

static void read_vulnerability(struct gathering *gathering, const char *name, const char *labels)
{
    OWNED_MEMORY char *state = label_value(labels, "state") ?: xstrdup("");
    OWNED_MEMORY char *words = label_value(labels, "mitigation") ?: xstrdup("");
    bool is_bare = text_equal(state, "mitigation") && !*words;

    if (!*state) {
        gathering->nameless++;
        return;
    }
    *state = (char)toupper((unsigned char)*state);

    /* A text with another first word, such as "KVM:", is given whole and called unknown. */
    bool is_whole = text_equal(state, "Unknown") && catalog_has_lead(words);
    OWNED_MEMORY char *raw =
        is_whole ? xstrdup(words) : xformat("%s%s%s", state, *words ? ": " : "", words);
    gathering_add_kernel_text(gathering, name, is_bare ? "" : raw, false);

    struct vulnerability *one = machine_find(gathering->machine, name);
    if (is_bare && one)
        memory_replace(&one->reason, xstrdup("the exporter gives only the word \"Mitigation\", and "
                                             "the rest of the kernel's text could reverse it"));
}

static void read_fact(struct gathering *gathering, const char *labels, const char *label,
                      const char *what, char **slot)
{
    OWNED_MEMORY char *value = label_value(labels, label);

    gathering_add_fact(gathering, what, slot, value ?: "");
}

char *node_exporter_take(struct gathering *gathering, const char *text)
{
    struct machine *machine = gathering->machine;
    OWNED_MEMORY char *first_instance = NULL;
    OWNED_MEMORY char *cpu = xstrdup("");
    struct buffer rest = {0};
    const char *copied = text;

    for (const char *at = strstr(text, "node_cpu_vulnerabilities_info") ? text : "";
         (at = strchr(at, '{')) && !gathering->failed; at++) {
        size_t length = 1 + strcspn(at + 1, "{}");
        OWNED_MEMORY char *labels = xmemdup(at, length < LONGEST_LABELS ? length : LONGEST_LABELS);

        /* A mailer may have wrapped the line. */
        memory_replace(&labels, text_replace(labels, "\n", " "));

        OWNED_MEMORY char *name = label_value(labels, "codename");
        OWNED_MEMORY char *instance = label_value(labels, "instance");
        if (strstr(labels, "sysname")) {
            read_fact(gathering, labels, "release", "the kernel", &machine->kernel);
            read_fact(gathering, labels, "machine", "the architecture", &machine->arch);
        }
        if (!*cpu && strstr(labels, "stepping"))
            read_fact(gathering, labels, "model_name", "the CPU", &cpu);
        /* The checker's metrics may be among these, and give a CPU's codename. */
        if (!name || strstr(labels, "cpuid="))
            continue;
        if (instance && first_instance && !text_equal(instance, first_instance))
            gathering_conflict(gathering, "the instance", first_instance, instance);
        first_instance = first_instance ?: TAKE(instance);
        read_vulnerability(gathering, name, labels);
        buffer_add(&rest, copied, (size_t)(at - copied));
        copied = at + length;
    }
    gathering_offer_cpu(gathering, cpu);
    buffer_add_text(&rest, copied);
    return buffer_take(&rest);
}
