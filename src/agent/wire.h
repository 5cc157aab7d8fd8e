/*
 * Framing between spectax and its agent: a message is a type and a run of tagged fields.
 * Both ends come from one build and share a byte order, so there is no version to agree on.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

#define WIRE_LARGEST ((size_t)32 << 20)

enum message {
    MESSAGE_GUEST = 0x53500001, /* in the initramfs: struct guest_setup */
    MESSAGE_CONTEXT,            /* to the agent; answered by READY or FAILURE */
    MESSAGE_JOBS, /* JOB messages; answered by one OUTCOME or more and READY, or by FAILURE */
    MESSAGE_JOB,
    MESSAGE_READ,  /* glob patterns; answered by FILES */
    MESSAGE_HELLO, /* from the agent, first */
    MESSAGE_READY,
    MESSAGE_FAILURE,
    MESSAGE_OUTCOME,
    MESSAGE_FILES,
    MESSAGE_PAUSED, /* from the agent, after a turn that did not end its job: struct turn_report */
    MESSAGE_TURN,   /* to an agent that has paused its job: struct turn_request */
    MESSAGE_OUTPUT, /* during a job; the tag is the stream */
    MESSAGE_ALIVE,  /* during a job, every few seconds */
};

void wire_begin(struct buffer *message, enum message type);
void wire_add(struct buffer *message, uint32_t tag, const void *bytes, size_t length);
/* Adds nothing for NULL. */
void wire_add_text(struct buffer *message, uint32_t tag, const char *text);

enum wire_state {
    WIRE_PARTIAL,
    WIRE_WHOLE,
    WIRE_BROKEN,
};

/* Looks at the first message in `bytes`. When it is whole, gives its length. */
enum wire_state wire_measure(const struct buffer *bytes, size_t *length);
/* Moves the first `length` bytes of `bytes` into `message`. */
void wire_extract(struct buffer *bytes, size_t length, struct buffer *message);
enum message wire_type(const struct buffer *message);

/* Reads the next message. False if the link has closed, or a signal has ended the wait. */
bool wire_receive(int link, struct buffer *pending, struct buffer *message);

struct field {
    uint32_t tag;
    const char *data; /* followed by a NUL */
    size_t length;
    size_t next;
};

/* Walks the fields of a whole message. Zero-initialise `field`. */
bool wire_next(const struct buffer *message, struct field *field);
/* Copies a field that holds a plain struct, if the size fits. */
void wire_copy(const struct field *field, void *into, size_t size);
