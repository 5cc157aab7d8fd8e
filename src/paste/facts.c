#include <ctype.h>
#include <stdlib.h>

#include "base/text.h"
#include "machine/system.h"
#include "paste/names.h"
#include "paste/readers.h"

#define LONGEST_FLAGS 8192

enum fact {
    CPU,
    CPU_COUNT,
    THREADS,
    HYPERVISOR,
    MICROCODE,
    FAMILY,
};

/* lscpu's, in the languages met most, and those of /proc/cpuinfo. */
static const struct {
    enum fact fact;
    const char *const *labels;
} labels[] = {
    {CPU,
     LIST("Model name", "model name", "Modellname", "Nom de modèle", "Nombre del modelo",
          "Nome do modelo", "Имя модели", "型号名称", "型號", "モデル名", "모델 이름",
          "Назва моделі", "Nazwa modelu", "Název modelu", "Modelnaam", "Modellnamn", "hw.model")},
    {CPU_COUNT, LIST("CPU(s)", "CPU", "Processeur(s)", "Процесори", "Počet CPU", "CPU's", "CPU(er)",
                     "hw.ncpu")},
    {THREADS, LIST("Thread(s) per core", "Thread(s) pro Kern", "Thread(s) par cœur",
                   "Hilo(s) de procesamiento por núcleo", "Thread(s) per núcleo", "Потоков на ядро",
                   "每个核的线程数", "每核心執行緒數", "コアあたりのスレッド数", "코어 당 스레드",
                   "Потоків на ядро", "Wątków na rdzeń", "Vláken na jádro", "Draden per kern",
                   "Tråd(ar) per kärna", "kern.smp.threads_per_core")},
    {HYPERVISOR, LIST("Hypervisor vendor", "Hypervisor-Anbieter", "Constructeur d'hyperviseur",
                      "Fabricante del hipervisor", "Разработчик гипервизора", "超管理器厂商",
                      "Hypervisor 供應商", "ハイパーバイザのベンダー", "하이퍼바이저 제조",
                      "Виробник гіпервізора", "Fabricante do hipervisor", "Producent hipernadzorcy",
                      "Výrobce hypervizoru", "Hypervisorproducent", "Hypervisortillverkare")},
    {MICROCODE, LIST("microcode", "Microcode version")},
    {FAMILY, LIST("CPU family", "cpu family")},
};

struct reading {
    struct gathering *gathering;
    bool cpu_named; /* in this listing: one with cores of several types names each */
    bool cpus_counted;
    char *arch_label; /* as the first listing has it */
    char *kernel_arch;
    char *checked_cpu; /* the checker may spell it otherwise than lscpu */
    char *host;
};

static void read_fact(struct reading *reading, enum fact fact, const char *value)
{
    struct gathering *gathering = reading->gathering;
    struct machine *machine = gathering->machine;
    bool is_number = *value && strlen(value) < 7 && !value[strspn(value, "0123456789")];
    size_t number = is_number ? strtoul(value, NULL, 10) : 0;

    if (fact == CPU && !reading->cpu_named && !text_equal(value, "-")) {
        gathering_add_fact(gathering, "the CPU", &machine->cpu, value);
        reading->cpu_named = true;
    } else if (fact == CPU_COUNT && number && !reading->cpus_counted) {
        OWNED_MEMORY char *earlier = xformat("%zu", machine->cpu_count);

        if (machine->cpu_count && machine->cpu_count != number)
            gathering_conflict(gathering, "the number of CPUs", earlier, value);
        machine->cpu_count = number;
        reading->cpus_counted = true;
    } else if (fact == THREADS && number) {
        machine->smt_known = true;
        machine->smt |= number > 1;
    } else if (fact == HYPERVISOR && *value) {
        gathering_add_fact(gathering, "the hypervisor", &machine->hypervisor, value);
        machine->virtual = machine->virtual_known = true;
    } else if (fact == FAMILY) {
        machine_add_family(machine, value);
    } else if (fact == MICROCODE && text_after(value, "0x") && !*machine->microcode) {
        gathering_add_fact(gathering, "the microcode", &machine->microcode, value);
    }
}

/* lscpu wraps them inside words, and other programs between words, so both are tried. */
static size_t read_flags(struct machine *machine, const struct rows *rows, size_t at,
                         const char *start)
{
    SCOPED(buffer) glued = {0};
    SCOPED(buffer) spaced = {0};

    buffer_add_text(&glued, start);
    buffer_add_text(&spaced, start);
    for (; at + 1 < rows->count && glued.length < LONGEST_FLAGS; at++) {
        const char *next = rows->items[at + 1].text;

        if (next[strspn(next, "abcdefghijklmnopqrstuvwxyz0123456789_ ")])
            break;
        buffer_add_text(&glued, next);
        buffer_format(&spaced, " %s", next);
    }
    machine_add_flags(machine, glued.data);
    machine_add_flags(machine, spaced.data);
    return at;
}

static void read_labelled(struct reading *reading, const char *text)
{
    const char *colon = strchr(text, ':');

    if (!colon || colon - text > 80)
        return;

    OWNED_MEMORY char *label = text_trim(xmemdup(text, (size_t)(colon - text)));
    const char *value = colon + 1 + strspn(colon + 1, " ");
    /* In any language, lscpu opens with the architecture. Packages have one too, called amd64. */
    if (catalog_arch(value) && !text_equal(value, "amd64") && !text_equal(value, "arm64") &&
        !text_equal(value, "i386") &&
        (!*reading->gathering->machine->arch || text_after(label, "Archite") ||
         text_equal(label, reading->arch_label ?: ""))) {
        gathering_add_fact(reading->gathering, "the architecture",
                           &reading->gathering->machine->arch, value);
        reading->cpu_named = reading->cpus_counted = false;
        memory_replace(&reading->arch_label, xstrdup(label));
    }
    for (size_t i = 0; i < COUNT(labels); i++)
        if (text_index(labels[i].labels, label) >= 0)
            read_fact(reading, labels[i].fact, value);
}

/* The checker's heading, /proc/version and `uname -a`. */
static void read_kernel(struct reading *reading, const char *text)
{
    struct gathering *gathering = reading->gathering;
    const char *heading = text_after(text, "Kernel is ") ?: "";
    OWNED_MEMORY char *system = xmemdup(heading, strcspn(heading, " "));
    const struct os *os = os_named(system);
    const char *release =
        text_after(text_after(heading, os->name) ?: "", " ") ?: text_after(text, "Linux version ");
    SCOPED(strlist) words = {0};

    if (!release && text_after(text, "Linux ") && strstr(text, " #"))
        release = strchr(text + strlen("Linux "), ' ') + 1;
    if (!release || !isdigit((unsigned char)*release))
        return;

    OWNED_MEMORY char *word = xmemdup(release, strcspn(release, " "));
    gathering_add_fact(gathering, "the kernel", &gathering->machine->kernel, word);
    gathering->machine->os = gathering->machine->os ?: os->id;
    strlist_split(&words, release, " ");
    for (size_t i = 0; i < words.count; i++)
        if (catalog_arch(words.items[i]))
            memory_replace(&reading->kernel_arch, xstrdup(words.items[i]));
}

static void read_checker_hardware(struct reading *reading, const char *text, const char *before)
{
    struct machine *machine = reading->gathering->machine;
    const char *cpu = text_after(text, "CPU is ");
    const char *smt = strstr(text, "(SMT) is enabled:");
    const char *microcode = strstr(text, "* CPU microcode is") ? strstr(text, " ucode 0x") : NULL;

    /* A sentence may open with the same words, but not right after the kernel's line. */
    if (cpu &&
        (text_after(before, "Kernel is ") || text_after(before, "Checking for vulnerabilities")))
        gathering_add_fact(reading->gathering, "the CPU", &reading->checked_cpu, cpu);
    if (smt && (text_ends_with(smt, "YES") || text_ends_with(smt, "NO"))) {
        machine->smt_known = true;
        machine->smt |= text_ends_with(smt, "YES");
    }
    if (microcode) {
        const char *start = microcode + strlen(" ucode ");
        OWNED_MEMORY char *revision = xmemdup(start, strcspn(start, " )"));

        gathering_add_fact(reading->gathering, "the microcode", &machine->microcode, revision);
    }
}

static void read_boot_line(struct gathering *gathering, const struct rows *rows, size_t at)
{
    const char *text = rows->items[at].text;
    const char *line = strstr(text, "BOOT_IMAGE=") ?: text_after(text, "/proc/cmdline:") ?: text_after(text, "Kernel command line:");

    if (!line && at && text_ends_with(rows->items[at - 1].text, "cat /proc/cmdline") &&
        strchr(text, '='))
        line = text;
    if (!line)
        return;

    OWNED_MEMORY char *words = catalog_filter_boot_line(line);
    if (gathering->machine->boot_known && !text_equal(words, gathering->machine->boot_params))
        gathering_conflict(gathering, "the boot line's mitigation part",
                           gathering->machine->boot_params, words);
    gathering_add_fact(gathering, "the boot line", &gathering->machine->boot_params, words);
    gathering->machine->boot_known = true;
}

/* It is compared and never kept. */
static void read_host(struct reading *reading, const char *start)
{
    OWNED_MEMORY char *host = xmemdup(start, strcspn(start, " :]$#"));

    if (reading->host && !text_equal(reading->host, host))
        gathering_conflict(reading->gathering, "the host", reading->host, host);
    memory_replace(&reading->host, TAKE(host));
}

/* Such as "[me@web1 ~]$ lscpu". */
static void read_prompt(struct reading *reading, const char *text)
{
    const char *command = strstr(text, "$ ") ?: strstr(text, "# ");
    const char *at = command ? memchr(text, '@', (size_t)(command - text)) : NULL;
    bool asks = false;

    for (const char *const *word =
             LIST("lscpu", "vulnerabilities", "_enabled", "sysctl", "meltdown");
         at && *word; word++)
        asks |= strstr(command, *word) != NULL;
    if (!asks || strstr(command, "ssh "))
        return;

    read_host(reading, at + 1);
}

/* The word after the next `label`, or NULL. */
static char *take_word_after(const char **text, const char *label)
{
    const char *at = strstr(*text, label);

    if (!at)
        return NULL;
    at += strlen(label) + strspn(at + strlen(label), GAP);
    *text = at + strcspn(at, " \n,<\"");
    return xmemdup(at, (size_t)(*text - at));
}

void facts_read_summary(struct gathering *gathering, const char *text, const char *microcode_label)
{
    struct machine *machine = gathering->machine;
    const char *at = text;
    OWNED_MEMORY char *word = take_word_after(&at, microcode_label);

    if (word && text_after(word, "0x") && !*machine->microcode) {
        OWNED_MEMORY char *lower = text_lower(word);

        gathering_add_fact(gathering, "the microcode", &machine->microcode, lower);
    }
    for (at = text; memory_replace(&word, take_word_after(&at, "Kernel:")), word;) {
        if (!isdigit((unsigned char)*word))
            continue;
        gathering_add_fact(gathering, "the kernel", &machine->kernel, word);

        /* "(x86_64)", "arch: x86_64" or "x86_64". */
        const char *next = text_after(at, " arch:") ?: at;
        next += strspn(next, " (");
        OWNED_MEMORY char *arch = xmemdup(next, strspn(next, FILE_NAME_BYTES));
        if (catalog_arch(arch))
            gathering_add_fact(gathering, "the architecture", &machine->arch, arch);
    }
}

void facts_read(struct gathering *gathering, const struct rows *rows)
{
    struct reading reading = {.gathering = gathering, .checked_cpu = xstrdup("")};
    struct machine *machine = gathering->machine;

    for (size_t i = 0; i < rows->count && !gathering->failed; i++) {
        const char *text = rows->items[i].text;
        const char *flags = strstr(text, " fpu ");

        /* Ansible's heading. */
        if (text_ends_with(text, " | rc=0 >>"))
            read_host(&reading, text);
        read_checker_hardware(&reading, text, i ? rows->items[i - 1].text : "");
        read_labelled(&reading, text);
        read_kernel(&reading, text);
        read_boot_line(gathering, rows, i);
        read_prompt(&reading, text);
        if (flags &&
            (strstr(flags, " tsc") || text_after(text, "Flags:") || text_after(text, "flags")))
            i = read_flags(gathering->machine, rows, i, flags);
    }
    if (!*machine->cpu)
        memory_replace(&machine->cpu, TAKE(reading.checked_cpu));
    if (!*machine->arch && reading.kernel_arch)
        memory_replace(&machine->arch, TAKE(reading.kernel_arch));
    free(reading.arch_label);
    free(reading.kernel_arch);
    free(reading.checked_cpu);
    free(reading.host);
}
