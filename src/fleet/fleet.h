/*
 * Many hosts' files, merged. Add the files, merge once, and then any format may read it. Every file
 * ends up counted, or listed with the reason why not. docs/fleet.md has the rules.
 */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "base/error.h"
#include "base/json.h"
#include "base/warnings.h"
#include "fleet/pool.h"
#include "machine/machine.h"
#include "render/format.h"
#include "report/observed/cost_sum.h"

#define FLEET_NOTE_ENDING ".failed"

/* What ran and how. Costs from two studies never meet. */
struct fleet_study {
    char *title;
    const char *basis; /* a result's, or "estimated" */
    bool emulated;
    char *metric; /* NULL in an estimate, whose costs are shares of the CPU time */
    enum better better;
    json_t *definition; /* all else that sets it apart */
};

/* One cost that one file gives. */
struct fleet_measure {
    size_t study;
    json_t *subject; /* what was compared with what, and at which parameter values */
    struct host_figure figure;
};

struct fleet_machine {
    struct machine facts;
    json_t *state; /* what hosts are compared by: a text for each vulnerability, and for SMT */
};

/* What one service or one CPU model pays, on one host or on several. */
struct fleet_term {
    char *name;
    const char *kind; /* a service's, or "cpu" */
    struct cost_sum sum;
    size_t host_count;
    size_t last_host;
};

/* What is kept of an estimate of a whole machine. */
struct fleet_assessment {
    const char *basis;
    bool lacks_counts; /* of system calls, as without root */
    struct cost_sum whole;
    struct fleet_term *services;
    size_t service_count;
};

/* The assessments that have one basis, added up. */
struct fleet_sum {
    const char *basis;
    json_t *hosts; /* these three hold names */
    json_t *floor_hosts;
    json_t *uncounted_hosts;
    struct cost_sum whole;
    struct fleet_term *cpus; /* these two have the most cores lost first */
    size_t cpu_count;
    struct fleet_term *services;
    size_t service_count;
};

/* A file that spectax wrote. */
struct fleet_source {
    char *path;
    char *created;                 /* NULL: it is no result file */
    struct fleet_machine *machine; /* or NULL */
    bool is_status;
    uint64_t fingerprint; /* of its samples: two files with the same one are copies */
    uint64_t *prefixes;   /* the fingerprint after each sample, which a truncated copy ends with */
    size_t prefix_count;
    struct fleet_measure *measures;
    size_t measure_count;
    struct fleet_assessment *assessment; /* or NULL */
};

struct fleet_host {
    char *name;
    struct fleet_source *sources;
    size_t source_count;
    bool has_measures;       /* in any source, even one that is not counted */
    struct strlist failures; /* why something that was asked of it gave nothing */

    /* The merge fills these. */
    const struct fleet_machine *machine;
    size_t group; /* NOT_FOUND: nothing is known of it */
    bool has_cost;
    const struct fleet_source *assessed; /* the one that counts in the sums, or NULL */
    char *no_result;                     /* why it gave none, or NULL */
    json_t *differences;                 /* objects with `what`, `host` and `group`; NULL: none */
};

struct fleet_group {
    const char *cpu; /* each is NULL where the hosts do not say */
    const char *microcode;
    const char *kernel;
    size_t *hosts;
    size_t host_count;
    json_t *names; /* of those hosts */
    json_t *usual; /* for each aspect of the state, what most of its hosts have */
};

/* One subject of one study in one group. */
struct fleet_cost {
    size_t study;
    size_t group;
    size_t arrival;
    const json_t *subject;
    struct host_figure *figures; /* one for each host */
    size_t host_count;
    struct pooled pooled;
};

struct fleet_unread {
    char *path;
    const char *kind; /* "damaged" or "foreign" */
    char *reason;
};

struct fleet {
    char *title;
    struct fleet_host *hosts;
    size_t host_count;
    struct fleet_study *studies;
    size_t study_count;
    struct fleet_group *groups;
    size_t group_count;
    struct fleet_cost *costs; /* by study, and then by group */
    size_t cost_count;
    struct fleet_sum *sums;
    size_t sum_count;
    struct fleet_unread *unread;
    size_t unread_count;
    json_t *uncounted;             /* for each reason, the names of the hosts that it holds for */
    json_t *warnings;              /* likewise */
    struct warnings warning_codes; /* the same sentences in the same order, with their codes */
    json_t *host_places;
    json_t *study_places;
};

struct fleet *fleet_new(const char *title);
void fleet_free(struct fleet *fleet);
DEFINE_OWNED(fleet)

/*
 * Reads and merges a directory in which each file or subdirectory is named after a host. It fails
 * only when the directory cannot be listed, or holds no host.
 */
struct fleet *fleet_open(const char *directory, struct error *err);
/* `path` is as the report shows it. The stream must be one that can be rewound. */
void fleet_add_file(struct fleet *fleet, const char *host, const char *path, FILE *stream);
/* Call it once, after the last file. */
void fleet_merge(struct fleet *fleet);
/* Every format names each host that differs or gave no result. */
struct view fleet_view(const struct fleet *fleet);

/* Adds it if it is new. It holds until the next one is added. */
struct fleet_host *fleet_host(struct fleet *fleet, const char *name);
/* Adds a host to a sentence of `uncounted`. */
void fleet_remark(json_t *remarks, const struct fleet_host *host, const char *format, ...)
    PRINTF(3, 4);
void fleet_warn(struct fleet *fleet, const struct fleet_host *host, const char *code,
                const char *format, ...) PRINTF(4, 5);

/* A key's place in a hash table of places. A key that is new gets `next`. */
size_t fleet_place(json_t *places, const char *key, size_t next);
/* The same for a JSON value, whatever the order of its keys. */
size_t fleet_place_of(json_t *places, const json_t *key, size_t next);
