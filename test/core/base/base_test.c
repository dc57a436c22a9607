/* Buffers, tables, checksums and details, mostly against plain models of them. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "analysis/histogram.h"
#include "base/crc32.h"
#include "base/error.h"
#include "base/map.h"
#include "support/traces.h"
#include "wire/details.h"

TEST(varints_are_leb128) {
    rr_buffer buffer = {0};
    rr_buffer_varint(&buffer, 624485);
    CHECK_TEXT(rr_buffer_terminated(&buffer), "\xe5\x8e\x26");
    rr_buffer_free(&buffer);
}

TEST(numbers_read_back_and_cut_ones_fail) {
    rr_buffer buffer = {0};
    for (int round = 0; round < 5000; round++) {
        int64_t number = round == 0 ? INT64_MIN : (int64_t)random_magnitude(64);
        buffer.size = 0;
        rr_buffer_varint(&buffer, rr_zigzag(number));
        rr_cursor whole = rr_cursor_over(rr_buffer_bytes(&buffer));
        CHECK_EQ(rr_unzigzag(rr_cursor_varint(&whole)), number);
        CHECK(!whole.failed && !rr_cursor_more(&whole));
        rr_cursor cut = rr_cursor_over((rr_bytes){buffer.data, buffer.size - 1});
        CHECK(rr_cursor_varint(&cut) == 0 && cut.failed);

        char decimal[24];
        snprintf(decimal, sizeof decimal, "%" PRId64, number);
        buffer.size = 0;
        rr_buffer_decimal(&buffer, number);
        CHECK_TEXT(rr_buffer_terminated(&buffer), decimal);
    }
    rr_buffer_free(&buffer);
}

TEST(a_cursor_never_leaves_its_bytes) {
    rr_cursor cursor = rr_cursor_over(rr_bytes_of("\5abc"));
    CHECK(rr_cursor_sized(&cursor).size == 0 && cursor.failed);
    cursor = rr_cursor_over(rr_bytes_of("abc"));
    CHECK(rr_cursor_take(&cursor, UINT64_MAX).size == 0 && cursor.failed);
    cursor = rr_cursor_over(rr_bytes_of("\7\7"));
    CHECK(rr_cursor_below(&cursor, 8) == 7 && !cursor.failed);
    CHECK(rr_cursor_below(&cursor, 7) == 0 && cursor.failed);
    cursor = rr_cursor_over(rr_bytes_of("\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\1"));
    CHECK(rr_cursor_varint(&cursor) == 0 && cursor.failed);
}

TEST(printf_grows_the_buffer) {
    for (int width = 1; width < 300; width++) {
        rr_buffer buffer = {0};
        rr_buffer_printf(&buffer, "%*d", width, 7);
        CHECK(buffer.size == (size_t)width && buffer.data[width - 1] == '7');
        rr_buffer_free(&buffer);
    }
}

TEST(arrays_grow_with_zeros) {
    RR_ARRAY(int) numbers = {0};
    *RR_PUSH(numbers) = 5;
    *RR_AT(numbers, 1000) = 6;
    int sum = 0;
    for (size_t at = 0; at < numbers.count; at++) sum += numbers.items[at];
    CHECK(numbers.count == 1001 && sum == 11);
    free(numbers.items);
}

TEST(a_map_agrees_with_an_array) {
    enum { KEYS = 300 };
    uint64_t keys[KEYS], values[KEYS] = {0};
    for (uint64_t at = 0; at < KEYS; at++) keys[at] = at % 2 ? at << 32 : at;
    rr_map map = {0};
    for (int round = 0; round < 3000; round++) {
        size_t changed = random_below(KEYS), count = 0;
        rr_map_set(&map, keys[changed], values[changed] = random_one_in(3) ? 0 : random_bits());
        for (size_t at = 0; at < KEYS; at++) {
            CHECK_EQ(rr_map_get(&map, keys[at]), values[at]);
            count += values[at] != 0;
        }
        CHECK_EQ(map.count, count);
    }
    rr_map_free(&map);
}

TEST(interned_strings_keep_dense_ids) {
    static const uint8_t zeros[500];
    rr_interner interner = {0};
    uint32_t id;
    for (uint32_t size = 0; size < sizeof zeros; size++) {
        CHECK(!rr_interner_find(&interner, (rr_bytes){zeros, size}, &id));
        CHECK_EQ(rr_intern(&interner, (rr_bytes){zeros, size}), size);
    }
    for (uint32_t size = 0; size < sizeof zeros; size++) {
        CHECK(rr_interner_find(&interner, (rr_bytes){zeros, size}, &id) && id == size);
        CHECK_EQ(rr_intern(&interner, rr_interned(&interner, size)), size);
    }
    rr_interner_free(&interner);
}

static uint32_t crc_bit_by_bit(rr_bytes bytes) {
    uint32_t crc = UINT32_MAX;
    for (size_t bit = 0; bit < bytes.size * 8; bit++)
        crc = crc >> 1 ^ ((crc ^ bytes.data[bit / 8] >> bit % 8) & 1 ? 0xedb88320U : 0);
    return ~crc;
}

TEST(the_checksum_is_crc32_however_it_is_split) {
    CHECK_EQ(rr_crc32(0, "123456789", 9), 0xcbf43926U);
    uint8_t room[400];
    for (size_t size = 0; size < sizeof room; size++) {
        rr_bytes bytes = random_bytes(room, size);
        size_t split = random_below(size + 1);
        CHECK_EQ(rr_crc32(rr_crc32(0, room, split), room + split, size - split), crc_bit_by_bit(bytes));
    }
}

TEST(an_error_names_its_cause_and_keeps_errno) {
    rr_error error;
    errno = ENOENT;
    CHECK(!rr_fail_errno(&error, "cannot read %s", "a b"));
    CHECK_EQ(errno, ENOENT);
    CHECK_TEXT(error.message, "cannot read a b: No such file or directory");
    rr_fail_errno(&error, "%5000d", 1);
    CHECK_EQ(strlen(error.message), sizeof error.message - 1);
}

TEST(details_read_back) {
    uint8_t room[200];
    rr_details details = RR_DETAILS_IN(room);
    rr_details_int(&details, "fd", -3);
    rr_details_text(&details, "path", rr_bytes_of("/tmp"));
    rr_details_name(&details, "method", 70000);
    rr_details_frames(&details, "callers", (uint32_t[]){1, 300}, 2);
    rr_details_add(&details, &(rr_detail){RR_DETAIL_FLOAT, rr_bytes_of("share"), .real = 0.25});
    rr_bytes all = rr_details_bytes(&details);
    rr_detail found;
    CHECK(rr_details_find(all, "fd", RR_DETAIL_INT, &found) && found.number == -3);
    CHECK(rr_details_find(all, "path", RR_DETAIL_TEXT, &found) &&
          rr_bytes_equal(found.bytes, rr_bytes_of("/tmp")));
    CHECK(rr_details_find(all, "method", RR_DETAIL_NAME, &found) && found.number == 70000);
    CHECK(rr_details_find(all, "callers", RR_DETAIL_FRAMES, &found));
    CHECK(rr_bytes_equal(found.bytes, rr_bytes_of("\1\xac\2")));
    CHECK(rr_details_find(all, "share", RR_DETAIL_FLOAT, &found) && found.real == 0.25);
    CHECK(!rr_details_find(all, "fd", RR_DETAIL_TEXT, &found));
}

TEST(details_stay_in_their_room_and_cut_text_says_so) {
    rr_bytes text = rr_bytes_of("größer als der Platz, der dafür übrig ist: 日本語日本語");
    size_t cuts = 0;
    for (size_t capacity = 0; capacity < 120; capacity++) {
        rr_details details = {rr_alloc(capacity), 0, capacity};
        rr_details_text(&details, "message", text);
        rr_details_int(&details, "big", INT64_MIN);
        rr_cursor cursor = rr_cursor_over(rr_details_bytes(&details));
        for (rr_detail detail; rr_details_next(&cursor, &detail);) {
            if (detail.type != RR_DETAIL_TEXT || rr_bytes_equal(detail.bytes, text)) continue;
            CHECK(is_utf8(detail.bytes) && memcmp(detail.bytes.data + detail.bytes.size - 3, "…", 3) == 0);
            cuts++;
        }
        CHECK(!cursor.failed);
        free(details.data);
    }
    CHECK(cuts > 0);
}

static int compare_durations(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

TEST(percentiles_are_exact_for_few_values_and_within_one_percent_for_many) {
    int64_t values[600];
    for (size_t count = 1; count <= RR_COUNT(values); count += 7) {
        rr_histogram histogram = {0};
        for (size_t at = 0; at < count; at++)
            rr_histogram_add(&histogram, values[at] = (int64_t)random_magnitude(60));
        qsort(values, count, sizeof *values, compare_durations);
        CHECK(histogram.min == values[0] && histogram.max == values[count - 1]);
        for (unsigned percent = 1; percent <= 100; percent++) {
            int64_t exact = values[(count * percent + 99) / 100 - 1];
            int64_t error = llabs(rr_histogram_percentile(&histogram, percent) - exact);
            CHECK(error <= (count <= RR_HISTOGRAM_EXACT ? 0 : exact / 100));
        }
        rr_histogram_free(&histogram);
    }
}
