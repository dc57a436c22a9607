#include "trace/ingest/pairing.h"

/* The frame's own name is not compared: a class can get its name, or a method a new one, between the call and
 * the return. */
rr_pairing rr_pair_return(const rr_open_span *spans, size_t count, uint64_t word, bool c_call) {
    if (count && rr_returns_from(&spans[count - 1], word)) return (rr_pairing){count, true};
    uint32_t level = rr_level_of(word);
    int32_t slack = c_call ? RR_LEVEL_FRAME << RR_LEVEL_SHIFT : 0;
    for (; count; count--) {
        const rr_open_span *top = &spans[count - 1];
        if (!top->leaf && !(top->leveled && rr_level_below(top, level) < 0)) break;
    }
    for (size_t depth = count; depth && spans[depth - 1].leveled; depth--) {
        const rr_open_span *span = &spans[depth - 1];
        if (rr_level_below(span, level) > slack) break;
        if (depth > 1 && span[-1].leveled && span[-1].level == span->level) continue;
        if (span->level == level || span->key == rr_key_of(word)) return (rr_pairing){depth, true};
    }
    return (rr_pairing){count, false};
}

rr_pairing rr_pair_leave(const rr_open_span *spans, size_t count, uint32_t key, bool leaf) {
    enum { FARTHEST_MATCH = 1 << 14 };
    for (size_t depth = count; depth && count - depth < FARTHEST_MATCH; depth--) {
        if (leaf && !spans[depth - 1].leaf) break;
        if (spans[depth - 1].key == key) return (rr_pairing){depth, true};
    }
    return (rr_pairing){count, false};
}
