/* GC pauses. One collection can take many: marking and sweeping both go on in steps between Ruby code. These
 * hooks run inside the GC, where nothing may allocate. */
#ifndef RR_SOURCES_GC_H
#define RR_SOURCES_GC_H

/* In the main Ractor, as it is about to start another. */
void rr_gc_before_ractor(void);

#endif
