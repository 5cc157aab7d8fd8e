/* One table for each message drives its encoding, its decoding and its release. */
#include "agent/protocol.h"

enum shape {
    PLAIN,
    TEXT,
    TEXTS,
    BYTES,
};

struct member {
    enum shape shape;
    size_t offset;
    size_t size;
};

/* clang-format off */
#define MEMBER(shape, type, name) {shape, offsetof(struct type, name), sizeof(((struct type *)0)->name)}
/* clang-format on */

static const struct member context_members[] = {
    MEMBER(TEXTS, context, environment),
    MEMBER(TEXT, context, directory),
    MEMBER(TEXT, context, cpus),
    MEMBER(TEXT, context, scratch),
};

static const struct member job_members[] = {
    MEMBER(PLAIN, job, how),  MEMBER(TEXTS, job, argv),    MEMBER(TEXTS, job, environment),
    MEMBER(TEXT, job, input), MEMBER(TEXT, job, counters), MEMBER(TEXTS, job, unset),
    MEMBER(TEXT, job, cpus),  MEMBER(BYTES, job, observe),
};

static const struct member outcome_members[] = {
    MEMBER(PLAIN, outcome, facts),
    MEMBER(PLAIN, outcome, service),
    MEMBER(BYTES, outcome, service_log),
    MEMBER(TEXTS, outcome, allocators),
    MEMBER(BYTES, outcome, streams[STREAM_OUT].head),
    MEMBER(BYTES, outcome, streams[STREAM_OUT].tail),
    MEMBER(BYTES, outcome, streams[STREAM_ERR].head),
    MEMBER(BYTES, outcome, streams[STREAM_ERR].tail),
    MEMBER(TEXTS, outcome, speculation_lines),
    MEMBER(BYTES, outcome, counters_before),
    MEMBER(BYTES, outcome, counters_after),
    MEMBER(BYTES, outcome, observed),
};

static const struct member guest_setup_members[] = {
    MEMBER(PLAIN, guest_setup, how),      MEMBER(BYTES, guest_setup, groups),
    MEMBER(TEXTS, guest_setup, stages),   MEMBER(BYTES, guest_setup, stage_modes),
    MEMBER(TEXT, guest_setup, host_name),
};

static void encode(const struct member *members, size_t count, const void *value,
                   struct buffer *message)
{
    for (uint32_t tag = 0; tag < count; tag++) {
        const void *member = (const char *)value + members[tag].offset;
        const struct buffer *bytes = member;

        if (members[tag].shape == PLAIN)
            wire_add(message, tag, member, members[tag].size);
        else if (members[tag].shape == TEXT)
            wire_add_text(message, tag, *(char *const *)member);
        else if (members[tag].shape == TEXTS)
            for (const char *const *text = strlist_view(member); *text; text++)
                wire_add_text(message, tag, *text);
        else if (bytes->length)
            wire_add(message, tag, bytes->data, bytes->length);
    }
}

static void decode(const struct member *members, size_t count, const struct buffer *message,
                   void *value)
{
    for (struct field field = {0}; wire_next(message, &field) && field.tag < count;) {
        const struct member *described = &members[field.tag];
        void *member = (char *)value + described->offset;

        if (described->shape == PLAIN)
            wire_copy(&field, member, described->size);
        else if (described->shape == TEXT)
            memory_replace(member, xstrdup(field.data));
        else if (described->shape == TEXTS)
            strlist_add(member, field.data);
        else
            buffer_add(member, field.data, field.length);
    }
}

static void clear(const struct member *members, size_t count, void *value)
{
    for (size_t i = 0; i < count; i++) {
        void *member = (char *)value + members[i].offset;

        if (members[i].shape == TEXT)
            memory_replace(member, NULL);
        else if (members[i].shape == TEXTS)
            strlist_clear(member);
        else if (members[i].shape == BYTES)
            buffer_clear(member);
    }
}

#define DEFINE_MESSAGE(name, type) \
    void name##_encode(const struct name *value, struct buffer *message) \
    { \
        wire_begin(message, type); \
        encode(name##_members, COUNT(name##_members), value, message); \
    } \
    void name##_decode(const struct buffer *message, struct name *value) \
    { \
        decode(name##_members, COUNT(name##_members), message, value); \
    } \
    void name##_clear(struct name *value) \
    { \
        clear(name##_members, COUNT(name##_members), value); \
    }

DEFINE_MESSAGE(context, MESSAGE_CONTEXT)
DEFINE_MESSAGE(job, MESSAGE_JOB)
DEFINE_MESSAGE(outcome, MESSAGE_OUTCOME)
DEFINE_MESSAGE(guest_setup, MESSAGE_GUEST)
