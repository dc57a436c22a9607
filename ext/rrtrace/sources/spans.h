/* Spans and marks, for the sources that make them in C. All of this needs the GVL. It runs no Ruby code, and
 * allocates nothing for ASCII text, symbols and numbers. */
#ifndef RR_SOURCES_SPANS_H
#define RR_SOURCES_SPANS_H

#include <ruby.h>

#include "wire/details.h"
#include "wire/record.h"

/* In bytes. */
enum {
    RR_SPAN_NAME_SIZE = 1024,
    RR_SPAN_VALUE_SIZE = 4096,
    RR_SPAN_ARGS_SIZE = 8192,
    RR_SPAN_MORE_SIZE = 1280
};

/* One event's arguments. It is large, so keep it in a function that has returned before a block runs. */
typedef struct {
    rr_details entries;
    uint8_t room[RR_SPAN_ARGS_SIZE];
} rr_span_args;

static inline void rr_span_args_init(rr_span_args *args) {
    args->entries = RR_DETAILS_IN(args->room);
}

/* These add nothing for nil or no bytes. `text` is valid UTF-8. */
void rr_span_args_value(rr_span_args *args, const char *label, VALUE value);
void rr_span_args_text(rr_span_args *args, const char *label, rr_bytes text);

/* Every entry of a Hash. */
void rr_span_args_hash(rr_span_args *args, VALUE hash);

/* Adds the class of the exception that is passing, inside the clean-up of an rb_ensure whose work has failed.
 */
void rr_span_args_error(rr_span_args *args);

/* For any event that the user names. The first raises unless it is a String or a Symbol. The second adds the
 * detail that rr_name_inline needs. */
void rr_span_check_name(VALUE name);
void rr_span_add_name(rr_details *details, VALUE name);

/* ENTER and LEAVE make a span, and INSTANT a mark. `name` is a String or a Symbol, and `args` may be NULL. */
void rr_span_emit(rr_record_type type, VALUE name, const rr_span_args *args);

/* Likewise, with up to RR_SPAN_MORE_SIZE bytes of details that stand beside the arguments. */
void rr_span_emit_with(rr_record_type type, VALUE name, const rr_span_args *args, rr_bytes more);

#endif
