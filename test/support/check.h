/* Tests in C. A file of TESTs is a program; give it words to run only the tests whose names hold one. */
#ifndef RR_CHECK_H
#define RR_CHECK_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

typedef struct check_test {
    const char *name;
    void (*run)(void);
    struct check_test *next;
} check_test;

void check_register(check_test *test);

#define TEST(name)                                                                                           \
    static void test_##name(void);                                                                           \
    __attribute__((constructor)) static void register_##name(void) {                                         \
        static check_test test = {#name, test_##name, NULL};                                                 \
        check_register(&test);                                                                               \
    }                                                                                                        \
    static void test_##name(void)

/* Runs the chosen tests, prints the count and returns the exit status. */
int check_run(char **words);

/* Ends the test. Outside one, as in a fuzzer or on another thread, it aborts. */
_Noreturn void check_fail(const char *file, int line, const char *format, ...) RR_PRINTF(3, 4);

/* Words to go with any failure from here to the end of the test, such as the case of a loop. */
void check_note(const char *format, ...) RR_PRINTF(1, 2);

void check_equal(const char *file, int line, const char *what, int64_t actual, int64_t expected);
void check_text(const char *file, int line, const char *what, const char *actual, const char *expected);

#define CHECK(condition) ((condition) ? (void)0 : check_fail(__FILE__, __LINE__, "%s", #condition))
#define CHECK_EQ(actual, expected)                                                                           \
    check_equal(__FILE__, __LINE__, #actual, (int64_t)(actual), (int64_t)(expected))
#define CHECK_TEXT(actual, expected) check_text(__FILE__, __LINE__, #actual, actual, expected)

/* Every test starts from the same seed, which is 1 unless SEED says otherwise. */
void random_seed(uint64_t seed);
uint64_t random_bits(void);
uint64_t random_below(uint64_t limit);
bool random_one_in(uint64_t chances);
/* As likely to have few digits as many. */
uint64_t random_magnitude(unsigned most_bits);
rr_bytes random_bytes(uint8_t *room, size_t size);

#endif
