/* The few GCC and Clang extensions that the project uses. */
#ifndef RR_BASE_COMPILER_H
#define RR_BASE_COMPILER_H

#define RR_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define RR_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define RR_INLINE static inline __attribute__((always_inline))
#define RR_NOINLINE __attribute__((noinline))
/* For data that a hot path reads from another file: it is then reached with no load of its address. */
#ifdef _WIN32
#define RR_HIDDEN
#else
#define RR_HIDDEN __attribute__((visibility("hidden")))
#endif
/* To MinGW's GCC, `printf` means Microsoft's formats. */
#ifdef __clang__
#define RR_PRINTF(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))
#else
#define RR_PRINTF(format_at, arguments_at) __attribute__((format(gnu_printf, format_at, arguments_at)))
#endif

#define RR_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define RR_MIN(a, b) ((a) < (b) ? (a) : (b))
#define RR_MAX(a, b) ((a) > (b) ? (a) : (b))

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || __SIZEOF_POINTER__ != 8
#error "rrtrace needs a 64-bit little-endian machine"
#endif

#endif
