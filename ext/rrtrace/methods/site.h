/* Where the program is: the nearest line of Ruby code and the callers below it. Frames of C methods, of
 * Ruby's <internal:> files and of rrtrace itself are left out. Runs no Ruby code; needs the GVL and may
 * allocate. */
#ifndef RR_METHODS_SITE_H
#define RR_METHODS_SITE_H

#include "vm/stack.h"
#include "wire/details.h"
#include "wire/kind.h"

enum { RR_CALLERS_MOST = 128 };

typedef struct {
    VALUE code; /* as rb_profile_frame_path takes it; nil if no Ruby code is running */
    uint32_t line;
    bool own;      /* the nearest Ruby code is rrtrace's */
    bool indirect; /* a frame above the site was left out */
    size_t count;
    uint32_t frames[1 + RR_CALLERS_MOST]; /* RR_KIND_FRAME names: the site, then its callers */
} rr_site;

/* Looks at no more than `most` frames, beginning at `from`. Both `stack` and `from` may be NULL. */
void rr_site_capture(rr_site *site, const rr_vm_stack *stack, const rr_stack_frame *from, size_t most);

static inline void rr_site_capture_all(rr_site *site, const rr_vm_stack *stack, const rr_stack_frame *from) {
    rr_site_capture(site, stack, from, 1 + RR_CALLERS_MOST);
}

/* The name for an event at this site. */
uint32_t rr_site_name(const rr_site *site, rr_kind kind, const rr_buffer *text);

/* Adds `method`. A frame does not know the name that define_method gave it, so pass the event's `owner` and
 * `name` (a Symbol) where there are any, and nil otherwise. */
void rr_site_add_method(const rr_site *site, rr_details *details, VALUE owner, VALUE name);

/* Adds `callers`, which do not repeat the site. */
void rr_site_add_callers(const rr_site *site, rr_details *details);

/* Adds a method's name as text. */
void rr_details_method(rr_details *details, const char *label, VALUE owner, ID name);

/* Once, when the extension loads. */
void rr_site_init(void);

#endif
