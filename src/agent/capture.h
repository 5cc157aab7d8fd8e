/* Keeps the two ends of an output stream of any length. */
#pragma once

#include "agent/protocol.h"

struct capture {
    struct stream_ends *ends;
    int64_t *dropped_bytes;
    size_t oldest; /* once the tail is full it is a ring, which starts here */
};

void capture_add(struct capture *capture, const char *bytes, size_t length);
/* Puts the tail in order. */
void capture_finish(struct capture *capture);
