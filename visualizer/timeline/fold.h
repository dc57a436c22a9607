/* Folding takes frames out of the picture, so that the user's own code is what is left. */
#ifndef RR_TIMELINE_FOLD_H
#define RR_TIMELINE_FOLD_H

#include "trace/read/trace.h"

enum {
    RR_FOLD_GEMS = 1, /* of a run of library frames, only the outermost shows */
    RR_FOLD_C = 2,
};

/* A zeroed one folds nothing. Each thread needs its own. */
typedef struct {
    unsigned fold;
    RR_ARRAY(uint8_t) roles; /* by name */
} rr_folding;

/* `inside_library` says whether the span's caller is library code, and is set to whether the span is. */
bool rr_folding_hides(rr_folding *folding, const rr_trace *trace, uint32_t name, bool *inside_library);

#endif
