/* Records, as support/producer.h spells them, and the spans that they must become. */
#include "support/producer.h"

static void check_replay(const char *script, const char *expected) {
    check_note("%s", script);
    producer *producer = producer_new();
    producer_play(producer, script);
    rr_trace *trace = producer_finish(producer);
    CHECK_TEXT(outline(trace), expected);
    audit(trace);
    CHECK_EQ(warnings_of(trace), 0);
    rr_trace_close(trace);
}

TEST(calls_nest) {
    check_replay(">a2 >b4 <b4 >a4 <a4 <a2 >c2", "a(b a) c+");
    check_replay("+a +b -b +a -a -a", "a(b a)");
}

TEST(a_lost_return_cuts_its_call) {
    check_replay(">a2 >b4 >b6 >b8 <a2", "a(b(b(b!)!)!)");
    check_replay(">a2 >b4 >b6 >c4 <c4 <a2", "a(b(b!)! c)");
    check_replay("+a +b +c -a", "a(b(c!)!)");
}

TEST(a_return_without_a_call_is_ignored) {
    check_replay("<b4 <a2 >c2 <c2", "c");
    check_replay(">a2 <b4 >c4 <c4 <a2", "a(c)");
    check_replay(">a2 <a4 >c4 <c4 <a2", "a(c)");
    check_replay("+a -b +c -c -a", "a(c)");
}

TEST(a_method_may_change_its_name_while_it_runs) {
    check_replay(">a2 >b4 <c4 <a2", "a(b)");
}

TEST(a_c_call_may_return_from_a_frame_deeper) {
    check_replay(">a2 >C3 <C5 >b4 <b4 <a2", "a(C b)");
}

TEST(a_frame_that_died_where_a_block_now_stands_is_no_caller) {
    check_replay(">a2 >b4 >c6,1 <c6 <a2", "a(b! c)");
    check_replay(">a2 >b4 >c8,1 <c8 <b4 <a2", "a(b(c))");
}

TEST(levels_wrap) {
    check_replay(">a16777214 >b0 <b0 <a16777214", "a(b)");
}

TEST(each_fiber_has_its_own_stack) {
    check_replay(">a2 @1.2 >b2 @1.1 >c4 <c4 @1.2 <b2 @2.3 >d2 <d2 @1.1 <a2", "a(c) | b | d");
}

TEST(a_collected_fiber_or_an_ended_thread_leaves_its_calls_open) {
    check_replay("@1.2 >a2 >b4 @1.1 ~2 >c2 <c2", "a(b+)+ | c");
    check_replay("@2.2 =3 =0 >a2 =4 [S ]S", "running | a+");
}

TEST(messages_fall_between_the_calls_around_them) {
    check_replay(">a2 >C3 [S ]S <C3 [G ]G *M / >b4 [S / ]S <b4 <a2", "a(C(S) G *M b(S))");
}

TEST(no_call_runs_inside_a_system_call) {
    check_replay(">a2 [S >b4 <b4 ]S <a2", "a(S! b)");
}

TEST(a_span_goes_with_the_frame_that_it_stands_on) {
    check_replay(">a2 [U >b4 <b4 ]U <a2", "a(U(b))");
    check_replay(">a2 [U <a2 >b2 <b2", "a(U!) b");
}

TEST(repeated_states_are_one) {
    check_replay("=0 =2 =2 =1 =0", "running suspended ready running+");
}

TEST(dropped_calls_are_a_gap_that_cuts_what_was_open) {
    check_replay(">a2 !40 <a2 >b2 <b2 !45",
                 "*the collector stalled{\"dropped\":40} *the collector stalled{\"dropped\":5} | a! b");
}

/* Plays a random tree, losing some returns as a stack overflow does, and writes the outline that is due. A
 * lost return shows only at the next record, so a tree's root keeps its own. */
static void play_tree(producer *producer, rr_buffer *expected, uint32_t depth) {
    uint8_t name = (uint8_t)('a' + random_below(3));
    uint32_t level = (depth + 1) * RR_LEVEL_FRAME;
    producer_record(producer, RR_RECORD_CALL, level, name);
    rr_buffer_byte(expected, name);
    uint64_t children = depth < 6 ? random_below(4) : 0;
    for (uint64_t child = 0; child < children; child++) {
        rr_buffer_byte(expected, child ? ' ' : '(');
        if (random_one_in(10)) producer_record(producer, RR_RECORD_RETURN, level + 500, name);
        if (random_one_in(10)) producer_play(producer, "@2.2 >z2 <z2 @1.1");
        if (random_one_in(20)) producer_drain(producer);
        play_tree(producer, expected, depth + 1);
    }
    if (children) rr_buffer_byte(expected, ')');
    if (depth && random_one_in(5))
        rr_buffer_byte(expected, '!');
    else
        producer_record(producer, RR_RECORD_RETURN, level, name);
}

TEST(random_trees_with_lost_records_keep_their_shape) {
    for (int round = 0; round < 200; round++) {
        check_note("round %d", round);
        producer *producer = producer_new();
        rr_buffer expected = {0};
        play_tree(producer, &expected, 0);
        rr_trace *trace = producer_finish(producer);
        char *actual = strdup(outline(trace));
        char *other_thread = strstr(actual, " | z");
        if (other_thread) *other_thread = '\0';
        CHECK_TEXT(actual, rr_buffer_terminated(&expected));
        free(actual);
        rr_buffer_free(&expected);
        rr_trace_close(trace);
    }
}
