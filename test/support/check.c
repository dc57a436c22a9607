#include "check.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static check_test *tests, **last = &tests;
static _Thread_local jmp_buf *way_out;
static _Thread_local uint64_t state = 1;
static char note[256];

void check_register(check_test *test) {
    *last = test;
    last = &test->next;
}

void check_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
}

void check_fail(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s:%d: ", file, line);
    vfprintf(stderr, format, arguments);
    fprintf(stderr, note[0] ? "\n  at %s\n" : "%s\n", note);
    va_end(arguments);
    if (way_out) longjmp(*way_out, 1);
    abort();
}

void check_equal(const char *file, int line, const char *what, int64_t actual, int64_t expected) {
    if (actual != expected) check_fail(file, line, "%s is %" PRId64 ", not %" PRId64, what, actual, expected);
}

void check_text(const char *file, int line, const char *what, const char *actual, const char *expected) {
    if (strcmp(actual, expected) != 0)
        check_fail(file, line, "%s\n  is:  %s\n  not: %s", what, actual, expected);
}

static bool chosen(const check_test *test, char **words) {
    for (char **word = words; *word; word++)
        if (strstr(test->name, *word)) return true;
    return !*words;
}

static bool passes(const check_test *test) {
    const char *seed = getenv("SEED");
    random_seed(seed ? strtoull(seed, NULL, 10) : 1);
    note[0] = '\0';
    jmp_buf failed;
    way_out = &failed;
    if (setjmp(failed)) {
        way_out = NULL;
        fprintf(stderr, "FAILED: %s\n\n", test->name);
        return false;
    }
    test->run();
    way_out = NULL;
    return true;
}

int check_run(char **words) {
    int counts[2] = {0, 0};
    for (const check_test *test = tests; test; test = test->next)
        if (chosen(test, words)) counts[passes(test)]++;
    printf("%d passed, %d failed\n", counts[true], counts[false]);
    fflush(stdout);
    /* A test that failed has not cleaned up, and a report of its leaks would bury the cause. */
    if (counts[false]) _Exit(1);
    return counts[true] == 0;
}

void random_seed(uint64_t seed) {
    state = seed;
}

/* SplitMix64. */
uint64_t random_bits(void) {
    uint64_t bits = state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

uint64_t random_below(uint64_t limit) {
    return random_bits() % limit;
}

bool random_one_in(uint64_t chances) {
    return random_below(chances) == 0;
}

uint64_t random_magnitude(unsigned most_bits) {
    uint64_t bits = random_below(most_bits + 1);
    return bits ? random_bits() >> (64 - bits) : 0;
}

rr_bytes random_bytes(uint8_t *room, size_t size) {
    for (size_t at = 0; at < size; at++) room[at] = (uint8_t)random_bits();
    return (rr_bytes){room, size};
}
