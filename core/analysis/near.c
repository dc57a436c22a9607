#include "analysis/near.h"

#include <ctype.h>

enum { LONGEST = 128, FAR = 1000 };

static bool alike(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Characters added, dropped, changed or swapped, ignoring case; FAR if that is too many for `wanted`. */
static size_t slips(const char *wanted, const char *name) {
    size_t rows = strlen(wanted), columns = strlen(name);
    size_t allowed = RR_MIN(rows / 3, 3);
    if (columns >= LONGEST || RR_MAX(rows, columns) - RR_MIN(rows, columns) > allowed) return FAR;
    size_t table[3][LONGEST];
    for (size_t row = 0; row <= rows; row++) {
        size_t *now = table[row % 3];
        const size_t *above = table[(row + 2) % 3], *two_above = table[(row + 1) % 3];
        now[0] = row;
        for (size_t at = 1; at <= columns; at++) {
            now[at] = now[at - 1] + 1;
            if (row == 0) continue;
            now[at] = RR_MIN(now[at], above[at] + 1);
            now[at] = RR_MIN(now[at], above[at - 1] + !alike(wanted[row - 1], name[at - 1]));
            if (row > 1 && at > 1 && alike(wanted[row - 1], name[at - 2]) &&
                alike(wanted[row - 2], name[at - 1]))
                now[at] = RR_MIN(now[at], two_above[at - 2] + 1);
        }
    }
    return table[rows % 3][columns] <= allowed ? table[rows % 3][columns] : FAR;
}

static const char *without_class(const char *name) {
    const char *mark = strrchr(name, '#');
    if (!mark) mark = strrchr(name, '.');
    return mark && mark[1] ? mark + 1 : name;
}

bool rr_near_abbreviates(const char *wanted, const char *name) {
    size_t size = strlen(wanted), whole = strlen(name);
    if (size == 0 || size >= whole || strcmp(name + whole - size, wanted) != 0) return false;
    return strchr("#.:", name[whole - size - 1]) || strchr("#.", wanted[0]);
}

/* The likelier the kind of mistake, the lower its range of numbers. */
static size_t distance(const char *wanted, const char *name) {
    if (rr_near_abbreviates(wanted, name)) return 0;
    size_t in_method = slips(without_class(wanted), without_class(name));
    size_t in_whole = slips(wanted, name);
    if (in_whole < FAR && in_method < FAR) return 1 + in_whole;
    if (in_method < FAR) return 10 + in_method;
    if (in_whole < FAR) return 20 + in_whole;
    return wanted[0] && strcasestr(name, wanted) ? 30 + RR_MIN(strlen(name), LONGEST) : FAR;
}

void rr_near_offer(rr_near *near, const char *name) {
    size_t far = distance(near->wanted, name);
    if (far >= FAR) return;
    size_t place = 0;
    for (; place < near->count && near->distances[place] <= far; place++)
        if (strcmp(near->names[place], name) == 0) return;
    if (place == RR_NEAR_MOST) return;
    if (near->count < RR_NEAR_MOST) near->count++;
    for (size_t at = near->count - 1; at > place; at--) {
        near->names[at] = near->names[at - 1];
        near->distances[at] = near->distances[at - 1];
    }
    near->names[place] = name;
    near->distances[place] = far;
}

void rr_near_offer_trace(rr_near *near, const rr_trace *trace, rr_kind_filter *accepts) {
    for (size_t at = 0; at < trace->names.count; at++)
        if (accepts(trace->names.items[at].kind)) rr_near_offer(near, trace->names.items[at].text);
}

void rr_near_suggest(const rr_near *near, rr_buffer *out) {
    for (size_t at = 0; at < near->count; at++) {
        rr_buffer_string(out, at == 0 ? "; did you mean " : at + 1 < near->count ? ", " : " or ");
        rr_buffer_string(out, near->names[at]);
    }
    if (near->count) rr_buffer_byte(out, '?');
}
