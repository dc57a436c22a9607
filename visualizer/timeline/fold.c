#include "timeline/fold.h"

#include "analysis/origin.h"

typedef enum { UNKNOWN, OWN, LIBRARY, NATIVE, OTHER } role;

bool rr_looks_own(rr_own_code **own, const rr_trace *trace, uint32_t name) {
    return rr_origin_of(trace->names.items[name].path).kind == RR_ORIGIN_APPLICATION ||
           rr_is_own(own, trace, name);
}

bool rr_is_template(const rr_name *name) {
    const char *file = strrchr(name->text, '/');
    return name->kind == RR_KIND_FRAME && file && file[1] && strstr(name->path, file);
}

static role role_of(rr_folding *folding, const rr_trace *trace, uint32_t id) {
    const rr_name *name = &trace->names.items[id];
    if (name->kind == RR_KIND_C_CALL) return NATIVE;
    if (!rr_kind_is_call(name->kind) && name->kind != RR_KIND_FRAME) return OTHER;
    if (rr_looks_own(&folding->own, trace, id)) return OWN;
    /* Each Ruby has a few more of its built-in methods written in Ruby. They fold as the rest do. */
    return rr_origin_of(name->path).kind == RR_ORIGIN_CORE ? NATIVE : LIBRARY;
}

bool rr_folding_hides(rr_folding *folding, const rr_trace *trace, uint32_t name, bool *inside_library) {
    uint8_t *known = RR_AT(folding->roles, name);
    if (*known == UNKNOWN) *known = (uint8_t)role_of(folding, trace, name);
    bool folded = *inside_library && folding->fold & RR_FOLD_GEMS;
    switch (*known) {
    case NATIVE: return folded || folding->fold & RR_FOLD_C;
    case LIBRARY: *inside_library = true; return folded;
    case OWN: *inside_library = false; return false;
    default: return false;
    }
}

void rr_folding_free(rr_folding *folding) {
    free(folding->roles.items);
    rr_own_code_free(folding->own);
}
