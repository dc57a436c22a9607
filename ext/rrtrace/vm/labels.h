/* Ruby's strings, modules and methods as UTF-8 text. These run no Ruby code, check no interrupts and keep no
 * reference. They need the GVL, and are not for the GC. Only rr_label_listed_frame allocates an object,
 * which the hook on allocations and the watchdog rely on. All append. */
#ifndef RR_VM_LABELS_H
#define RR_VM_LABELS_H

#include <ruby.h>

#include "base/buffer.h"

/* A String in any encoding. Anything else adds nothing. */
void rr_label_string(rr_buffer *out, VALUE string);

void rr_label_id(rr_buffer *out, ID id);

/* "A::B", or "(anonymous Base)". These two return false if the module may yet get a name. */
bool rr_label_module(rr_buffer *out, VALUE module);

/* "Foo#bar", "Foo.bar", or "#<Foo>.bar" for a method of one object. `owner` may be a singleton class. */
bool rr_label_method(rr_buffer *out, VALUE owner, ID name);

/* A frame as rb_profile_frames lists it. `code` gives the label if that is no method. */
void rr_label_listed_frame(rr_buffer *out, VALUE method, VALUE code);

/* What rr_label_module and rr_label_method would return, without making the text. */
bool rr_label_is_final(VALUE module);

/* Once, when the extension loads. */
void rr_labels_init(void);

#endif
