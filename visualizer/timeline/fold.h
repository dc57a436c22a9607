/* Folding takes frames out of the picture, so that the user's own code is what is left. */
#ifndef RR_TIMELINE_FOLD_H
#define RR_TIMELINE_FOLD_H

#include "analysis/own_code.h"

enum {
    RR_FOLD_GEMS = 1, /* of a run of library frames, only the outermost shows */
    RR_FOLD_C = 2,
};

/* A zeroed one folds nothing. Each thread needs its own. */
typedef struct {
    unsigned fold;
    RR_ARRAY(uint8_t) roles; /* by name */
    rr_own_code *own;
} rr_folding;

/* Makes `*own` at the first question, since a live trace does not say at once which code is the user's. */
static inline bool rr_is_own(rr_own_code **own, const rr_trace *trace, uint32_t name) {
    if (!*own) *own = rr_own_code_new(trace, NULL);
    return rr_own_code_has_name(*own, name);
}

/* The same, and also code that is in no gem or library: all that is drawn in the user's colour. */
bool rr_looks_own(rr_own_code **own, const rr_trace *trace, uint32_t name);

/* A template's frame is named by its folder and its file. */
bool rr_is_template(const rr_name *name);

/* Whether a frame's line is a part of its label. */
static inline bool rr_is_known_by_line(rr_own_code **own, const rr_trace *trace, uint32_t frame) {
    return rr_is_template(&trace->names.items[frame]) || rr_looks_own(own, trace, frame);
}

/* `inside_library` says whether the span's caller is library code, and is set to whether the span is. */
bool rr_folding_hides(rr_folding *folding, const rr_trace *trace, uint32_t name, bool *inside_library);

void rr_folding_free(rr_folding *folding);

#endif
