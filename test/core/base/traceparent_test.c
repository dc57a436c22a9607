#include "base/traceparent.h"

#include "support/check.h"

#define IDS "-7d1c09e2b6a84f3390aa51c4e8f2d601-5be0a13c77d94f02-"

static bool gives(const char *header, const char *expected) {
    return rr_bytes_equal(rr_traceparent(rr_bytes_of(header)), rr_bytes_of(expected));
}

TEST(a_valid_header_is_kept_without_the_space_around_it) {
    CHECK(gives("00" IDS "01", "00" IDS "01"));
    CHECK(gives(" \t00" IDS "ff\t ", "00" IDS "ff"));
}

TEST(a_later_version_is_kept_without_its_unknown_fields) {
    CHECK(gives("01" IDS "00", "01" IDS "00"));
    CHECK(gives("fe" IDS "01-anything at all", "fe" IDS "01"));
}

TEST(invalid_headers_are_ignored) {
    static const char *const headers[] = {
        "",
        "ff" IDS "01",
        "0A" IDS "01",
        "00" IDS "0F",
        "00" IDS "1",
        "00" IDS "01-more",
        "00" IDS "01\n",
        "00" IDS "01,00" IDS "01",
        "01" IDS "012",
        "00-7D1C09E2B6A84F3390AA51C4E8F2D601-5be0a13c77d94f02-01",
        "00-00000000000000000000000000000000-5be0a13c77d94f02-01",
        "00-7d1c09e2b6a84f3390aa51c4e8f2d601-0000000000000000-01",
        "00-7d1c09e2b6a84f3390aa51c4e8f2d601_5be0a13c77d94f02-01",
    };
    for (size_t at = 0; at < RR_COUNT(headers); at++) {
        check_note("%s", headers[at]);
        CHECK(gives(headers[at], ""));
    }
}
