/* Details: the labelled values that an event carries beyond its name, such as a system call's fd or an
 * exception's message. Rings and files hold the same encoding, and `dump` and the window show every entry
 * by its label, so an event source adds one without touching a reader.
 *
 * An entry is a type byte, a label size byte, the label, and a value whose form depends on the type. Every
 * type from FRAMES on, and any that is added, starts with its size, so that a reader can pass over it. */
#ifndef RR_WIRE_DETAILS_H
#define RR_WIRE_DETAILS_H

#include "base/buffer.h"

typedef enum {
    RR_DETAIL_NIL,
    RR_DETAIL_FALSE,
    RR_DETAIL_TRUE,
    RR_DETAIL_INT,    /* zigzag varint */
    RR_DETAIL_FLOAT,  /* 8 bytes */
    RR_DETAIL_TEXT,   /* varint size, then bytes in any encoding */
    RR_DETAIL_NAME,   /* a name id as a varint; shown as its text */
    RR_DETAIL_FRAMES, /* varint size, then name ids as varints; each shown as "path:line" */
    RR_DETAIL_GROUP,  /* varint size, then entries of the types up to TEXT: a user's `args` */
    /* Varint size, then in a ring the frames' name ids, outermost first, and in a file the number of a stack
     * in its catalog. All are varints. */
    RR_DETAIL_STACK,
    RR_DETAIL_TYPES
} rr_detail_type;

/* Writes into memory that the caller owns, and never allocates, so a signal handler may use it. An entry
 * that does not fit is left out; text is cut to fit and then ends in an ellipsis. */
typedef struct {
    uint8_t *data;
    size_t size, capacity;
} rr_details;

#define RR_DETAILS_IN(array) ((rr_details){(array), 0, sizeof(array)})

static inline rr_bytes rr_details_bytes(const rr_details *details) {
    return (rr_bytes){details->data, details->size};
}

typedef struct {
    rr_detail_type type;
    rr_bytes label;
    int64_t number; /* INT and NAME */
    double real;    /* FLOAT */
    rr_bytes bytes; /* TEXT, FRAMES, GROUP and STACK */
} rr_detail;

void rr_details_add(rr_details *details, const rr_detail *detail);
void rr_details_int(rr_details *details, const char *label, int64_t value);
void rr_details_text(rr_details *details, const char *label, rr_bytes text);
void rr_details_name(rr_details *details, const char *label, uint32_t name);
/* Takes as many of the first ones as fit in 1 KiB. */
void rr_details_frames(rr_details *details, const char *label, const uint32_t *names, size_t count);

/* Of a detail in the form of a file. */
uint32_t rr_detail_stack(const rr_detail *detail);

/* Reads the next entry of a known type. False at the end, and at malformed bytes, which also set
 * `cursor->failed`. */
bool rr_details_next(rr_cursor *cursor, rr_detail *detail);

/* Finds the entry with this label and type. */
bool rr_details_find(rr_bytes details, const char *label, rr_detail_type type, rr_detail *detail);

#endif
