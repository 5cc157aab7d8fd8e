#include "catalog/vectors.h"

#include "base/text.h"

/* In the order of their bits. */
static const char *const vector_names[] = {
    "user_kernel", "user_user", "guest_host", "guest_guest", "cross_thread", NULL,
};

static const char *const vector_boundaries[] = {
    "the kernel from processes",      "processes from each other",
    "the host from virtual machines", "virtual machines from each other",
    "SMT threads from each other",
};

static const struct deployment deployments[] = {
    {"single-tenant", 0,
     "all code on the machine is trusted, now and after a break-in: no browser, plug-in, CI job "
     "or guest runs other people's code"},
    {"multi-user", FROM_USER | CROSS_THREAD,
     "users run code of their own choice, and none runs a virtual machine"},
    {"containers", FROM_USER | CROSS_THREAD,
     "untrusted containers share this kernel, and none runs a virtual machine"},
    {"hypervisor", FROM_GUEST | CROSS_THREAD,
     "virtual machines are untrusted, but every process on the host is trusted, including QEMU "
     "(if not, use --threat hypervisor,multi-user)"},
};

static void add_by_bit(unsigned vectors, const char *const *texts, struct strlist *list)
{
    for (unsigned bit = 0; vector_names[bit]; bit++)
        if (vectors & 1U << bit)
            strlist_add(list, texts[bit]);
}

void catalog_vector_names(unsigned vectors, struct strlist *names)
{
    add_by_bit(vectors, vector_names, names);
}

void catalog_vector_boundaries(unsigned vectors, struct strlist *phrases)
{
    add_by_bit(vectors, vector_boundaries, phrases);
}

unsigned catalog_dropped_vector(const char *option)
{
    int bit = text_index(vector_names, text_after(option, "no_") ?: "");

    return bit < 0 ? 0 : 1U << bit;
}

/* People also write user-kernel and user-to-kernel. */
static int find_vector(const char *word)
{
    SCOPED(strlist) parts = {0};

    strlist_split(&parts, word, "-_ ");
    if (parts.count != 2 && !(parts.count == 3 && text_equal(parts.items[1], "to")))
        return -1;

    OWNED_MEMORY char *name = xformat("%s_%s", parts.items[0], parts.items[parts.count - 1]);
    return text_index(vector_names, name);
}

static const struct deployment *find_deployment(const char *name)
{
    for (size_t i = 0; i < COUNT(deployments); i++)
        if (text_equal(deployments[i].name, name))
            return &deployments[i];
    return NULL;
}

static bool refuse(const char *word, struct error *err)
{
    SCOPED(strlist) names = {0};

    for (size_t i = 0; i < COUNT(deployments); i++)
        strlist_add(&names, deployments[i].name);
    strlist_add_all(&names, vector_names);

    OWNED_MEMORY char *choices = strlist_join(&names, ", ");
    error_hint(err, "give one or more of: %s", choices);
    return fail(err, ERROR_USAGE, "'%s' is neither a deployment nor an attack vector", word);
}

bool catalog_parse_deployment(const char *text, struct deployment *deployment, struct error *err)
{
    SCOPED(strlist) words = {0};

    *deployment = (struct deployment){text, 0, "untrusted code can attack only in the ways named"};
    strlist_split(&words, text, ",");
    for (size_t i = 0; i < words.count; i++) {
        const struct deployment *kind = find_deployment(text_trim(words.items[i]));
        int bit = find_vector(words.items[i]);

        if (!kind && bit < 0)
            return refuse(words.items[i], err);
        if (kind && words.count == 1)
            *deployment = *kind;
        deployment->vectors |= kind ? kind->vectors : 1U << bit;
    }
    return words.count || refuse(text, err);
}
