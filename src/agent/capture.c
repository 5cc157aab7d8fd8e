/* Keeps the two ends of an output stream of any length. */
#include "agent/agent.h"

#include <string.h>

static size_t fill(struct buffer *end, const char *bytes, size_t length)
{
    size_t room = OUTPUT_END_BYTES - end->length;
    size_t taken = length < room ? length : room;

    if (taken)
        buffer_add(end, bytes, taken);
    return taken;
}

void capture_add(struct capture *capture, const char *bytes, size_t length)
{
    size_t used = fill(&capture->ends->head, bytes, length);

    used += fill(&capture->ends->tail, bytes + used, length - used);
    *capture->dropped_bytes += (int64_t)(length - used);
    while (used < length) {
        size_t room = OUTPUT_END_BYTES - capture->oldest;
        size_t taken = length - used < room ? length - used : room;

        memcpy(capture->ends->tail.data + capture->oldest, bytes + used, taken);
        capture->oldest = (capture->oldest + taken) % OUTPUT_END_BYTES;
        used += taken;
    }
}

void capture_finish(struct capture *capture)
{
    struct buffer *tail = &capture->ends->tail;

    if (!capture->oldest)
        return;

    OWNED_MEMORY char *newest = xmemdup(tail->data, capture->oldest);
    size_t older = tail->length - capture->oldest;
    memmove(tail->data, tail->data + capture->oldest, older);
    memcpy(tail->data + older, newest, capture->oldest);
    capture->oldest = 0;
}
