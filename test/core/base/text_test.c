/* Any bytes become valid, inert text; and globs match as their header says. */
#include "base/glob.h"
#include "base/text.h"
#include "support/traces.h"

static const char *through(void (*convert)(rr_buffer *, rr_bytes), const char *text) {
    static rr_buffer out;
    out.size = 0;
    convert(&out, rr_bytes_of(text));
    return rr_buffer_terminated(&out);
}

TEST(bytes_that_are_not_utf8_are_spelt_out) {
    CHECK_TEXT(through(rr_text_utf8, "größe 🚀\n"), "größe 🚀\n");
    CHECK_TEXT(through(rr_text_utf8, "raw\xff\xfe"), "raw\\xFF\\xFE");
    CHECK_TEXT(through(rr_text_utf8, "\xc0\x80"), "\\xC0\\x80");                   /* overlong */
    CHECK_TEXT(through(rr_text_utf8, "\xed\xa0\x80"), "\\xED\\xA0\\x80");          /* a surrogate */
    CHECK_TEXT(through(rr_text_utf8, "\xf4\x90\x80\x80"), "\\xF4\\x90\\x80\\x80"); /* past Unicode */
    CHECK_TEXT(through(rr_text_utf8, "\xe6\x97"), "\\xE6\\x97");
}

TEST(json_and_terminals_get_no_live_characters) {
    CHECK_TEXT(through(rr_text_json, "a\"b\\c\n\x01\xff"), "\"a\\\"b\\\\c\\n\\u0001\\\\xFF\"");
    CHECK_TEXT(through(rr_text_terminal, "\x1b[2J\r\xc2\x9b\xe2\x80\xae"), "\\u001B[2J\\u000D\\u009B\\u202E");
}

TEST(random_bytes_come_out_valid) {
    uint8_t room[40];
    rr_buffer out = {0};
    for (int round = 0; round < 3000; round++) {
        rr_bytes text = random_bytes(room, random_below(sizeof room));
        out.size = 0;
        rr_text_json(&out, text);
        rr_text_terminal(&out, text);
        for (size_t at = 0; at < out.size; at++) CHECK(out.data[at] >= ' ' && out.data[at] != 0x7f);
        rr_text_utf8(&out, text);
        rr_text_transcode(&out, text, round % 2 ? "Shift_JIS" : "no such encoding");
        CHECK(is_utf8(rr_buffer_bytes(&out)) && strlen(rr_buffer_terminated(&out)) == out.size);
    }
    rr_buffer_free(&out);
}

TEST(a_prefix_splits_no_character) {
    rr_bytes text = rr_bytes_of("aé日🚀");
    static const size_t sizes[] = {0, 1, 1, 3, 3, 3, 6, 6, 6, 6, 10, 10};
    for (size_t limit = 0; limit < RR_COUNT(sizes); limit++)
        CHECK_EQ(rr_utf8_prefix(text, limit).size, sizes[limit]);
}

TEST(durations_have_three_digits) {
    CHECK_TEXT(rr_text_duration(0).text, "0 ns");
    CHECK_TEXT(rr_text_duration(999).text, "999 ns");
    CHECK_TEXT(rr_text_duration(9996).text, "10.0 µs");
    CHECK_TEXT(rr_text_duration(999600).text, "1.00 ms");
    CHECK_TEXT(rr_text_duration(-1250000).text, "-1.25 ms");
    CHECK_TEXT(rr_text_duration(INT64_MIN).text, "-9223372037 s");
}

TEST(counts_have_separators) {
    CHECK_TEXT(rr_text_count(999).text, "999");
    CHECK_TEXT(rr_text_count(1204000).text, "1,204,000");
    CHECK_TEXT(rr_text_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
}

TEST(globs) {
    static const struct {
        const char *glob, *path;
        bool matches;
    } cases[] = {
        {"**/app/**", "/srv/app/models/a.rb", true},
        {"**/app/**", "app/a.rb", true},
        {"**/app/**", "/srv/myapp/a.rb", false},
        {"*.rb", "lib/a.rb", false},
        {"*.rb", ".a.rb", true},
        {"?.rb", "é.rb", true},
        {"[!a-c].rb", "b.rb", false},
        {"[a-c].rb", "b.rb", true},
        {"{a,b{c,d}}.rb", "bd.rb", true},
        {"{a,b{c,d}}.rb", "b.rb", false},
        {"\\*.rb", "a.rb", false},
        {"{a,[b", "{a,[b", true},
    };
    for (size_t at = 0; at < RR_COUNT(cases); at++) {
        check_note("%s against %s", cases[at].glob, cases[at].path);
        CHECK_EQ(rr_glob_match(cases[at].glob, cases[at].path), cases[at].matches);
    }
}

TEST(any_glob_can_be_tried_and_matches_itself_once_quoted) {
    static const char signs[] = "**?[]{},\\/!-a";
    for (int round = 0; round < 20000; round++) {
        char glob[12] = "", quoted[24] = "";
        for (size_t at = random_below(sizeof glob); at--;) {
            quoted[2 * at] = '\\';
            quoted[2 * at + 1] = glob[at] = signs[random_below(sizeof signs - 1)];
        }
        check_note("%s", glob);
        rr_glob_match(glob, "a/a,a");
        CHECK(rr_glob_match(quoted, glob));
    }
}
