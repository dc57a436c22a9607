/* The JSON writer's punctuation and numbers. text_test.c has its escaping. */
#include "base/json.h"

#include <math.h>
#include <stdlib.h>

#include "support/check.h"

static rr_json *fresh(void) {
    static rr_buffer out;
    static rr_json json;
    out.size = 0;
    json = (rr_json){.out = &out};
    return &json;
}

static const char *written(rr_json *json) {
    return rr_buffer_terminated(json->out);
}

TEST(commas_stand_between_members_and_items_only) {
    rr_json *json = fresh();
    rr_json_object(json, NULL);
    rr_json_array(json, "list");
    rr_json_object(json, NULL);
    rr_json_end_object(json);
    rr_json_array(json, NULL);
    rr_json_end_array(json);
    rr_json_null(json, NULL);
    rr_json_new_line(json);
    rr_json_word(json, NULL, "");
    rr_json_end_array(json);
    rr_json_key(json, rr_bytes_of("a\"b"));
    rr_json_string(json, NULL, "c\n");
    rr_json_insert(json, rr_bytes_of("\"x\":1,\"y\":2"));
    rr_json_bool(json, "no", false);
    rr_json_end_object(json);
    rr_json_end_line(json);
    rr_json_int(json, NULL, INT64_MIN);
    CHECK_TEXT(written(json),
               "{\"list\":[{},[],null,\n\"\"],\"a\\\"b\":\"c\\n\",\"x\":1,\"y\":2,\"no\":false}\n"
               "-9223372036854775808");
}

TEST(the_buffer_may_be_emptied_between_calls) {
    rr_json *json = fresh();
    rr_json_array(json, NULL);
    rr_json_int(json, NULL, 1);
    json->out->size = 0;
    rr_json_int(json, NULL, 2);
    CHECK_TEXT(written(json), ",2");
}

TEST(scaled_numbers_are_exact) {
    rr_json *json = fresh();
    static const int64_t values[] = {0, 1, 1000, 1050, 999999, INT64_MAX};
    for (size_t at = 0; at < RR_COUNT(values); at++) rr_json_scaled(json, NULL, values[at], 3);
    CHECK_TEXT(written(json), "0,0.001,1,1.05,999.999,9223372036854775.807");
}

TEST(floats_are_short_and_strings_where_json_has_no_number) {
    rr_json *json = fresh();
    static const double values[] = {0.1, -2, 1e300, NAN, INFINITY, -INFINITY};
    for (size_t at = 0; at < RR_COUNT(values); at++) rr_json_float(json, NULL, values[at]);
    CHECK_TEXT(written(json), "0.1,-2.0,1e+300,\"NaN\",\"Infinity\",\"-Infinity\"");
}

TEST(any_finite_float_reads_back_exactly) {
    for (int round = 0; round < 2000; round++) {
        uint64_t bits = random_bits();
        double value;
        memcpy(&value, &bits, sizeof value);
        if (!isfinite(value)) continue;
        rr_json *json = fresh();
        rr_json_float(json, NULL, value);
        CHECK(strtod(written(json), NULL) == value);
    }
}
