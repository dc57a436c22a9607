/* No literal survives the SQL scrubber, in any dialect, and names do. */
#include "base/sql.h"

#include <stdlib.h>

#include "support/check.h"

static const char *scrubbed_bytes(rr_bytes sql, rr_sql_dialect dialect) {
    static rr_buffer out;
    out.size = 0;
    rr_sql_scrub(&out, sql, dialect);
    return rr_buffer_terminated(&out);
}

static const char *scrubbed(const char *sql, rr_sql_dialect dialect) {
    return scrubbed_bytes(rr_bytes_of(sql), dialect);
}

TEST(values_go_and_names_stay) {
    static const struct {
        rr_sql_dialect dialect;
        const char *sql, *bare; /* NULL for the same */
    } cases[] = {
        {RR_SQL_UNKNOWN, "SELECT \"users\".* FROM \"users\" WHERE \"users\".\"id\" = $1 LIMIT ?2", NULL},
        {RR_SQL_UNKNOWN, "SELECT t1.a2 FROM t1 JOIN \"b\" ON \"b\".\"id\" = \"t1\".\"b_id\"", NULL},
        {RR_SQL_UNKNOWN, "a = 'it''s' AND b IN (1, -2.5e+3, .5, 0xFF) OR TRUE",
         "a = ? AND b IN (?, -?, ?, ?) OR ?"},
        {RR_SQL_UNKNOWN, "(x'00ff', E'a\\nb', 'line\r\nbreak', 'é', 'a\\\\', 7)", "(?, ?, ?, ?, ?, ?)"},
        {RR_SQL_UNKNOWN, "SELECT $$it's$$, $a$ $$ secret $a$, b", "SELECT ?, ?, b"},
        {RR_SQL_UNKNOWN, "a /* user's secret */ FROM b -- it's\nWHERE 'secret'", "a  FROM b \nWHERE ?"},
        {RR_SQL_UNKNOWN, "name = \"secret\" OR b IN (\"a secret\", \"b\")", "name = ? OR b IN (?, ?)"},
        {RR_SQL_UNKNOWN, "a = 'x\\' AND b = 'secret'", "a = ?"},
        {RR_SQL_UNKNOWN, "SELECT /* a /* b */ it's */ 'secret'", "SELECT"},
        {RR_SQL_UNKNOWN, "a = 'never closed", "a = ?"},
        {RR_SQL_UNKNOWN, "SELECT [a], ARRAY['b', 1], [o'b] = 'secret'", "SELECT [a], ARRAY[?, ?], ?"},
        {RR_SQL_UNKNOWN, "a = q'[it's secret]'", "a = ?"},
        {RR_SQL_SQLITE, "SELECT [o'b] FROM t WHERE a = 'c:\\' AND b = 'secret'",
         "SELECT [o'b] FROM t WHERE a = ? AND b = ?"},
        {RR_SQL_SQLITE, "INSERT INTO \"t\" (\"a\") VALUES (\"b\"), (\"c\") RETURNING \"id\"",
         "INSERT INTO \"t\" (\"a\") VALUES (?), (?) RETURNING \"id\""},
        {RR_SQL_SQLITE, "\"a\" IN (SELECT \"b\" FROM \"c\") AND \"d\" BETWEEN \"e\" AND \"f\" AND \"g\"",
         "\"a\" IN (SELECT \"b\" FROM \"c\") AND \"d\" BETWEEN ? AND ? AND \"g\""},
        {RR_SQL_POSTGRESQL, "\"o'b\" #>> '{a}' /* a /* b */ it's */ = c[1]", "\"o'b\" #>> ?  = c[?]"},
        {RR_SQL_MYSQL, "INTO `t1` VALUES (\"secret\", 'a\"b') # it's\nLIMIT 1--2",
         "INTO `t1` VALUES (?, ?) \nLIMIT ?--?"},
        {RR_SQL_SERVER, "[a]]'b] = N'secret' + $12 + €3.50 + @0 FROM #t",
         "[a]]'b] = ? + $? + €? + @0 FROM #t"},
    };
    for (size_t at = 0; at < RR_COUNT(cases); at++)
        CHECK_TEXT(scrubbed(cases[at].sql, cases[at].dialect),
                   cases[at].bare ? cases[at].bare : cases[at].sql);
}

TEST(adapters_name_their_dialects) {
    CHECK_EQ(rr_sql_dialect_of("SQLite"), RR_SQL_SQLITE);
    CHECK_EQ(rr_sql_dialect_of("PostGIS"), RR_SQL_POSTGRESQL);
    CHECK_EQ(rr_sql_dialect_of("Trilogy"), RR_SQL_MYSQL);
    CHECK_EQ(rr_sql_dialect_of("SQLServer"), RR_SQL_SERVER);
    CHECK_EQ(rr_sql_dialect_of("OracleEnhanced"), RR_SQL_UNKNOWN);
}

/* One way to write a token. Its body is random pieces, each of which may mean something in another place. */
typedef struct {
    const char *opening, *closing;
    enum { NAME, HIDDEN, NUMBER } holds;
    const char *doubled; /* characters that are escaped by doubling them */
    const char *slashed; /* and by a backslash */
    const char *banned;
} form;

#define STRING(opening)                                                                                      \
    { opening, "'", HIDDEN, .doubled = "'" }
#define COMMON                                                                                               \
    STRING("'"), {"-- ", "\n", HIDDEN, .banned = "\n\r"}, {"/* ", " */", HIDDEN, .banned = "*"},             \
        {"", "", .holds = NUMBER}, {"-.", "e+7", .holds = NUMBER}, {                                         \
        "0x", "F", .holds = NUMBER                                                                           \
    }

static const form SQLITE[] = {COMMON,
                              {"= \"", "\"", HIDDEN, .doubled = "\""},
                              {"IN (1, \"", "\")", HIDDEN, .doubled = "\""},
                              {"t.\"", "\"", NAME, .doubled = "\""},
                              {"[", "]", NAME, .banned = "]"},
                              {"`", "`", NAME, .doubled = "`"},
                              {"--", "\n", HIDDEN, .banned = "\n"},
                              {"/* /* ", " */", HIDDEN, .banned = "*"},
                              {"x'", "'", .holds = NUMBER}};
static const form POSTGRESQL[] = {
    COMMON,
    STRING("U&'"),
    {"E'", "'", HIDDEN, .slashed = "'\\"},
    {"'", "'", HIDDEN, .slashed = "'\\"}, /* standard_conforming_strings = off */
    {"$$", "$$", HIDDEN, .banned = "$"},
    {"$tag$", "$tag$", .holds = HIDDEN},
    {"ARRAY['", "']", HIDDEN, .doubled = "'"},
    {"a['", "']", HIDDEN, .doubled = "'"},
    {"a #>> '", "'", HIDDEN, .doubled = "'"},
    {"a[", "]", .holds = NUMBER},
    {"\"", "\"", NAME, .doubled = "\""},
    {"--", "\r", HIDDEN, .banned = "\n\r"},
    {"/* /* */ ", " */", HIDDEN, .banned = "*"}};
static const form MYSQL[] = {COMMON, /* with NO_BACKSLASH_ESCAPES */
                             {"'", "'", HIDDEN, .slashed = "'\\"},
                             {"_utf8mb4'", "'", HIDDEN, .slashed = "'\"\\"},
                             {"= \"", "\"", HIDDEN, .slashed = "\"\\"},
                             {"= \"", "\"", HIDDEN, .doubled = "\""},
                             {"`", "`", NAME, .doubled = "`"},
                             {"#", "\n", HIDDEN, .banned = "\n"},
                             {"1--'", "'", HIDDEN, .slashed = "'\\"},
                             {"/*!80000 '", "' */", HIDDEN, .slashed = "'\\"},
                             {"/* /* ", " */", HIDDEN, .banned = "*"}};
static const form SERVER[] = {COMMON,
                              STRING("N'"),
                              {"[", "]", NAME, .doubled = "]"},
                              {"t.\"", "\"", NAME, .doubled = "\""},
                              {"= \"", "\"", HIDDEN, .doubled = "\""}, /* QUOTED_IDENTIFIER OFF */
                              {"$", ".50", .holds = NUMBER},
                              {"£", "", .holds = NUMBER},
                              {"/* /* */ ", " */", HIDDEN, .banned = "*"}};

static void add_token(rr_buffer *sql, const form *form) {
    static const char *const pieces[] = {"'",  "\"", "`",  "\\", "[", "]", "$$", "$", "--", "/*",
                                         "*/", "#",  "\n", "\r", " ", "é", "(",  ")", "a"};
    rr_buffer_string(sql, form->opening);
    for (uint64_t left = form->holds == NUMBER ? 0 : random_below(5); left; left--) {
        if (form->holds == HIDDEN && random_one_in(2)) rr_buffer_string(sql, "secret");
        for (const char *at = pieces[random_below(RR_COUNT(pieces))]; *at; at++) {
            if (form->banned && strchr(form->banned, *at)) continue;
            if (form->doubled && strchr(form->doubled, *at)) rr_buffer_byte(sql, (uint8_t)*at);
            if (form->slashed && strchr(form->slashed, *at)) rr_buffer_byte(sql, '\\');
            rr_buffer_byte(sql, (uint8_t)*at);
        }
    }
    if (form->holds == NUMBER) rr_buffer_string(sql, "4242");
    if (form->holds == HIDDEN && random_one_in(2)) rr_buffer_string(sql, "secret");
    rr_buffer_printf(sql, "%s , ", form->closing);
}

static void check_hidden(rr_bytes sql, rr_sql_dialect dialect) {
    const char *bare = scrubbed_bytes(sql, dialect);
    if (strstr(bare, "secret") || strstr(bare, "4242"))
        check_fail(__FILE__, __LINE__, "dialect %d made <%.*s> into <%s>", dialect, (int)sql.size, sql.data,
                   bare);
}

/* The statement is also read with its dialect unknown, and cut short. Most must be read to their end. */
static void check_dialect(rr_sql_dialect dialect, const form *forms, size_t count) {
    enum { ROUNDS = 20000 };
    static rr_buffer sql;
    int whole = 0;
    for (int round = 0; round < ROUNDS; round++) {
        sql.size = 0;
        for (int token = 0; token < 5; token++) add_token(&sql, &forms[random_below(count)]);
        rr_buffer_string(&sql, "the_end");
        check_hidden(rr_buffer_bytes(&sql), dialect);
        check_hidden(rr_buffer_bytes(&sql), RR_SQL_UNKNOWN);
        check_hidden((rr_bytes){sql.data, random_below(sql.size)}, dialect);
        whole += strstr(scrubbed_bytes(rr_buffer_bytes(&sql), dialect), "the_end") != NULL;
    }
    CHECK(whole > ROUNDS / 3);
}

TEST(no_literal_of_sqlite_survives) {
    check_dialect(RR_SQL_SQLITE, SQLITE, RR_COUNT(SQLITE));
}

TEST(no_literal_of_postgresql_survives) {
    check_dialect(RR_SQL_POSTGRESQL, POSTGRESQL, RR_COUNT(POSTGRESQL));
}

TEST(no_literal_of_mysql_survives) {
    check_dialect(RR_SQL_MYSQL, MYSQL, RR_COUNT(MYSQL));
}

TEST(no_literal_of_sql_server_survives) {
    check_dialect(RR_SQL_SERVER, SERVER, RR_COUNT(SERVER));
}

TEST(any_bytes_stay_in_bounds) {
    static const char alphabet[] = "'\"`\\[]$-/*#@?.1eM! \r\n\xe2";
    for (int round = 0; round < 20000; round++) {
        size_t size = 1 + random_below(12);
        uint8_t *sql = malloc(size); /* exact, for the sanitizer */
        CHECK(sql);
        for (size_t at = 0; at < size; at++) sql[at] = (uint8_t)alphabet[random_below(sizeof alphabet - 1)];
        size_t written = strlen(scrubbed_bytes((rr_bytes){sql, size}, (rr_sql_dialect)random_below(5)));
        free(sql);
        CHECK(written <= size);
    }
}
