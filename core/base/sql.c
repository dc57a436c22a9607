#include "base/sql.h"

#include "base/text.h"

typedef const uint8_t *sql_place;

typedef struct {
    sql_place at, end;
    uint8_t *to; /* no token grows, so room for the statement is enough */
    rr_sql_dialect dialect;
    /* SQLite and SQL Server can read "word" as a string. These say whether one would stand here. */
    bool value_expected, in_between, in_list;
    long depth, list_depth;
    bool after_array;
    sql_place brackets_checked;
} scanner;

rr_sql_dialect rr_sql_dialect_of(const char *adapter) {
    static const struct {
        const char *word;
        rr_sql_dialect dialect;
    } adapters[] = {{"mysql", RR_SQL_MYSQL},   {"trilogy", RR_SQL_MYSQL},    {"maria", RR_SQL_MYSQL},
                    {"sqlite", RR_SQL_SQLITE}, {"postg", RR_SQL_POSTGRESQL}, {"sqlserver", RR_SQL_SERVER}};
    for (size_t at = 0; at < RR_COUNT(adapters); at++)
        if (strcasestr(adapter, adapters[at].word)) return adapters[at].dialect;
    return RR_SQL_UNKNOWN;
}

static bool is_digit(uint8_t byte) {
    return byte >= '0' && byte <= '9';
}

static bool is_letter(uint8_t byte) {
    return ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || byte == '_' || byte >= 0x80;
}

static bool is_one_of(uint8_t byte, const char *set) {
    return byte && strchr(set, byte);
}

static uint8_t byte_at(const scanner *scan, sql_place at) {
    return at < scan->end ? *at : 0;
}

static bool may_be(const scanner *scan, rr_sql_dialect dialect) {
    return scan->dialect == dialect || scan->dialect == RR_SQL_UNKNOWN;
}

static bool holds_any(sql_place from, sql_place to, const char *set) {
    while (from < to && !is_one_of(*from, set)) from++;
    return from < to;
}

static sql_place word_end(const scanner *scan, sql_place at) {
    while (at < scan->end && (is_letter(*at) || is_digit(*at))) at++;
    return at;
}

static void keep(scanner *scan, sql_place until) {
    while (scan->at < until) *scan->to++ = *scan->at++;
    scan->value_expected = scan->after_array = false;
}

/* NULL stands for an end that is missing or in doubt. */
static void replace(scanner *scan, sql_place until) {
    *scan->to++ = '?';
    scan->at = until ? until : scan->end;
    scan->value_expected = scan->after_array = false;
}

/* Just past the closing character, which stands for itself when it is doubled. Whether a backslash escapes it
 * is a setting in MySQL and PostgreSQL. */
static sql_place quoted_end(const scanner *scan, sql_place opening, uint8_t closing,
                            bool backslash_may_escape) {
    for (sql_place at = opening + 1; at < scan->end; at++) {
        if (*at == '\\' && backslash_may_escape) {
            if (byte_at(scan, ++at) == closing) return NULL;
        } else if (*at == closing && byte_at(scan, ++at) != closing) {
            return at;
        }
    }
    return NULL;
}

static void string(scanner *scan, sql_place quote) {
    replace(scan,
            quoted_end(scan, quote, '\'', may_be(scan, RR_SQL_MYSQL) || may_be(scan, RR_SQL_POSTGRESQL)));
}

static void number(scanner *scan) {
    sql_place at = scan->at + 1;
    while (at < scan->end &&
           (is_digit(*at) || is_letter(*at) || *at == '.' ||
            ((*at == '+' || *at == '-') && (at[-1] | 0x20) == 'e' && is_digit(byte_at(scan, at + 1)))))
        at++;
    replace(scan, at);
}

static void name(scanner *scan, sql_place end) {
    end ? keep(scan, end) : replace(scan, NULL);
}

static void double_quoted(scanner *scan) {
    sql_place end = quoted_end(scan, scan->at, '"', may_be(scan, RR_SQL_MYSQL));
    bool is_name = end && scan->dialect == RR_SQL_POSTGRESQL;
    if (end && !is_name && scan->dialect != RR_SQL_MYSQL && word_end(scan, scan->at + 1) == end - 1)
        is_name =
            byte_at(scan, end) == '.' || scan->to[-1] == '.' || !(scan->value_expected || scan->in_list);
    is_name ? keep(scan, end) : replace(scan, end);
}

/* What may open a string or a comment in a dialect that does not take the text around it for a name. */
static const char OPENERS[] = "'\"`$#-/";

static void backquoted(scanner *scan) {
    sql_place end = quoted_end(scan, scan->at, '`', false);
    bool doubtful = end && scan->dialect == RR_SQL_UNKNOWN && holds_any(scan->at + 1, end - 1, OPENERS);
    name(scan, doubtful ? NULL : end);
}

/* A name in SQLite and SQL Server, and an array or a subscript in PostgreSQL. */
static void bracket(scanner *scan) {
    if (scan->dialect == RR_SQL_SERVER) {
        name(scan, quoted_end(scan, scan->at, ']', false));
    } else if (scan->dialect == RR_SQL_SQLITE) {
        sql_place closing = memchr(scan->at, ']', (size_t)(scan->end - scan->at));
        name(scan, closing ? closing + 1 : NULL);
    } else if (scan->dialect != RR_SQL_UNKNOWN || scan->after_array || scan->at < scan->brackets_checked) {
        keep(scan, scan->at + 1);
    } else {
        sql_place end = scan->brackets_checked = quoted_end(scan, scan->at, ']', false);
        name(scan, end && !holds_any(scan->at, end, OPENERS) ? scan->at + 1 : NULL);
    }
}

/* `sign` and the digits after it, if they number a bound value here. */
static void placeholder(scanner *scan, bool numbered) {
    sql_place end = scan->at + 1;
    while (is_digit(byte_at(scan, end))) end++;
    keep(scan, numbered && byte_at(scan, end) != '.' ? end : scan->at + 1);
}

static void dollar(scanner *scan) {
    sql_place tag_end = is_digit(byte_at(scan, scan->at + 1)) ? scan->at + 1 : word_end(scan, scan->at + 1);
    if (byte_at(scan, tag_end) != '$' || !may_be(scan, RR_SQL_POSTGRESQL)) {
        placeholder(scan, scan->dialect != RR_SQL_SERVER); /* there, $12 is money */
        return;
    }
    size_t size = (size_t)(++tag_end - scan->at);
    sql_place closing = memmem(tag_end, (size_t)(scan->end - tag_end), scan->at, size);
    replace(scan, closing ? closing + size : NULL);
}

/* Only some dialects end a line at a lone carriage return. */
static void line_comment(scanner *scan) {
    sql_place at = scan->at;
    while (at < scan->end && *at != '\n' && *at != '\r') at++;
    bool doubtful = byte_at(scan, at) == '\r' && byte_at(scan, at + 1) != '\n';
    scan->at = doubtful ? scan->end : at;
}

/* In MySQL, two dashes with no space after them are two minus signs. */
static void dashes(scanner *scan) {
    bool spaced = byte_at(scan, scan->at + 2) <= ' ';
    sql_place start = scan->at;
    if (scan->dialect == RR_SQL_MYSQL && !spaced) {
        keep(scan, start + 1);
        return;
    }
    line_comment(scan);
    if (scan->dialect == RR_SQL_UNKNOWN && !spaced && holds_any(start, scan->at, "'\"`/"))
        scan->at = scan->end;
}

/* PostgreSQL and SQL Server let these nest. MySQL reads some as code, in which a string can hide the end. */
static void block_comment(scanner *scan) {
    sql_place body = scan->at + 2, at = body;
    bool nests = may_be(scan, RR_SQL_POSTGRESQL) || may_be(scan, RR_SQL_SERVER);
    bool code =
        may_be(scan, RR_SQL_MYSQL) && (is_one_of(byte_at(scan, body), "!+") ||
                                       (byte_at(scan, body) == 'M' && byte_at(scan, body + 1) == '!'));
    for (size_t open = 1; open && at < scan->end;) {
        bool opens = *at == '/' && byte_at(scan, at + 1) == '*';
        if ((opens && scan->dialect == RR_SQL_UNKNOWN) || (code && (opens || is_one_of(*at, "'\"`#-")))) {
            at = scan->end;
        } else if (opens && nests) {
            open++;
            at += 2;
        } else if (*at == '*' && byte_at(scan, at + 1) == '/') {
            open--;
            at += 2;
        } else {
            at++;
        }
    }
    scan->at = at;
}

/* The size of the sign with which SQL Server writes money, or 0. */
static size_t currency_sign(const scanner *scan) {
    static const uint32_t ranges[][2] = {{0xa2, 0xa5},     {0x9f2, 0x9f3},   {0xe3f, 0xe3f},
                                         {0x17db, 0x17db}, {0x20a0, 0x20cf}, {0xfdfc, 0xfdfc},
                                         {0xfe69, 0xfe69}, {0xff04, 0xff04}, {0xffe0, 0xffe6}};
    if (*scan->at < 0x80 || !may_be(scan, RR_SQL_SERVER)) return 0;
    uint32_t sign;
    size_t size = rr_utf8_next((rr_bytes){scan->at, (size_t)(scan->end - scan->at)}, &sign);
    for (size_t at = 0; at < RR_COUNT(ranges); at++)
        if (sign >= ranges[at][0] && sign <= ranges[at][1]) return size;
    return 0;
}

/* A short word in lower case, padded with NULs so that comparing it is one instruction. */
typedef struct {
    char letters[8];
} keyword;

static keyword keyword_of(sql_place from, sql_place to) {
    keyword word = {0};
    if (to - from <= (long)sizeof word.letters)
        for (long at = 0; at < to - from; at++) word.letters[at] = (char)(from[at] | 0x20);
    return word;
}

#define IS(word, text) (memcmp((word).letters, (keyword){text}.letters, sizeof(keyword)) == 0)

static void note_keyword(scanner *scan, keyword word) {
    if (IS(word, "in") || IS(word, "values")) {
        if (!scan->in_list) scan->list_depth = scan->depth;
        scan->in_list = true;
    } else if (scan->depth <= scan->list_depth || IS(word, "select")) {
        scan->in_list = false;
    }
    bool bound = IS(word, "between") || (scan->in_between && IS(word, "and"));
    if (bound) scan->in_between = IS(word, "between");
    scan->value_expected = bound || IS(word, "like") || IS(word, "glob") || IS(word, "match") ||
                           IS(word, "regexp") || IS(word, "is") || IS(word, "not") || IS(word, "when") ||
                           IS(word, "then") || IS(word, "else") || IS(word, "default");
    scan->after_array = IS(word, "array");
}

static void word(scanner *scan) {
    size_t sign = currency_sign(scan);
    sql_place end = sign ? scan->at + sign : word_end(scan, scan->at);
    while (!sign && byte_at(scan, end) == '$') end = word_end(scan, end + 1);
    keyword word = keyword_of(scan->at, end);
    bool prefix = byte_at(scan, end) == '\'';
    if (prefix && (IS(word, "b") || IS(word, "e") || IS(word, "n") || IS(word, "x"))) {
        string(scan, end);
    } else if (prefix && scan->dialect == RR_SQL_UNKNOWN && (IS(word, "q") || IS(word, "nq"))) {
        replace(scan, NULL); /* Oracle's q'[it's]' */
    } else if (IS(word, "true") || IS(word, "false")) {
        replace(scan, end);
    } else {
        keep(scan, end);
        note_keyword(scan, word);
    }
}

static void punctuation(scanner *scan) {
    uint8_t byte = *scan->at;
    scan->depth += (byte == '(') - (byte == ')');
    keep(scan, scan->at + 1);
    scan->value_expected = byte == '=' || byte == '<' || byte == '>' || byte == '|' || byte == '+';
}

static void token(scanner *scan) {
    uint8_t byte = *scan->at, next = byte_at(scan, scan->at + 1);
    if (byte <= ' ')
        *scan->to++ = *scan->at++;
    else if (is_letter(byte))
        word(scan);
    else if (byte == '"')
        double_quoted(scan);
    else if (byte == '\'')
        string(scan, scan->at);
    else if (is_digit(byte) || (byte == '.' && is_digit(next)))
        number(scan);
    else if (byte == '`' && (may_be(scan, RR_SQL_MYSQL) || may_be(scan, RR_SQL_SQLITE)))
        backquoted(scan);
    else if (byte == '[')
        bracket(scan);
    else if (byte == '$')
        dollar(scan);
    else if (byte == '?')
        placeholder(scan, may_be(scan, RR_SQL_SQLITE));
    else if (byte == '@')
        placeholder(scan, scan->dialect == RR_SQL_SERVER);
    else if (byte == '-' && next == '-')
        dashes(scan);
    else if (byte == '/' && next == '*')
        block_comment(scan);
    else if (byte == '#' && scan->dialect == RR_SQL_MYSQL)
        line_comment(scan);
    else if (byte == '#' && scan->dialect == RR_SQL_UNKNOWN)
        scan->at = scan->end;
    else
        punctuation(scan);
}

void rr_sql_scrub(rr_buffer *out, rr_bytes sql, rr_sql_dialect dialect) {
    if (sql.size == 0) return;
    /* The space gives the first token something to look back at. */
    uint8_t *start = rr_buffer_reserve(out, sql.size + 1);
    *start = ' ';
    scanner scan = {sql.data, sql.data + sql.size, start + 1, dialect, .brackets_checked = sql.data};
    while (scan.at < scan.end) token(&scan);
    sql_place first = start;
    while (first < scan.to && *first <= ' ') first++;
    while (first < scan.to && scan.to[-1] <= ' ') scan.to--;
    memmove(start, first, (size_t)(scan.to - first));
    out->size += (size_t)(scan.to - first);
}
