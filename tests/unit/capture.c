#include "agent/agent.h"
#include "base/random.h"
#include "support/check.h"

TEST(both_ends_are_kept_whatever_the_chunks)
{
    static char stream[6 * OUTPUT_END_BYTES];
    struct random random = {5};

    for (size_t i = 0; i < sizeof(stream); i++)
        stream[i] = (char)random_next(&random);
    for (int trial = 0; trial < 200; trial++) {
        size_t total = random_below(&random, sizeof(stream));
        SCOPED(outcome) sent = {0};
        SCOPED(outcome) got = {0};
        SCOPED(buffer) message = {0};
        struct capture capture = {&sent.streams[0], &sent.facts.dropped_bytes[0], 0};

        for (size_t at = 0, length; at < total; at += length) {
            length = 1 + random_below(&random, total - at);
            capture_add(&capture, stream + at, length);
        }
        capture_finish(&capture);
        outcome_encode(&sent, &message);
        outcome_decode(&message, &got);

        const struct stream_ends *ends = &got.streams[0];
        assert_int_equal(ends->head.length + ends->tail.length,
                         total < 2 * OUTPUT_END_BYTES ? total : 2 * OUTPUT_END_BYTES);
        assert_int_equal(got.facts.dropped_bytes[0], total - ends->head.length - ends->tail.length);
        assert_memory_equal(buffer_text(&ends->head), stream, ends->head.length);
        assert_memory_equal(buffer_text(&ends->tail), stream + total - ends->tail.length,
                            ends->tail.length);
    }
}

TEST(a_message_is_whole_only_when_all_of_it_has_come)
{
    SCOPED(job) job = {.input = xstrdup("in")};
    SCOPED(buffer) message = {0};
    SCOPED(buffer) arrived = {0};
    size_t length;

    job_encode(&job, &message);
    for (size_t i = 0; i < message.length; i++) {
        assert_int_equal(wire_measure(&arrived, &length), WIRE_PARTIAL);
        buffer_add(&arrived, message.data + i, 1);
    }
    assert_int_equal(wire_measure(&arrived, &length), WIRE_WHOLE);
    assert_that(arrived.data, "nothing arrived");
    arrived.data[3] ^= 1;
    assert_int_equal(wire_measure(&arrived, &length), WIRE_BROKEN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_ends_are_kept_whatever_the_chunks),
        cmocka_unit_test(a_message_is_whole_only_when_all_of_it_has_come),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
