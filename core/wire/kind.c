#include "wire/kind.h"

const char *rr_kind_label(rr_kind kind) {
    static const char *const labels[RR_KIND_COUNT] = {
        "unknown", "call",   "c_call", "block",  "span",   "syscall", "gc",  "state", "stall",
        "mark",    "thread", "raise",  "rescue", "define", "assign",  "gap", "frame"};
    return labels[kind];
}
