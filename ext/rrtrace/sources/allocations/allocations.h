/* Allocations: one new object in so many, with its class, size and stack. */
#ifndef RR_SOURCES_ALLOCATIONS_ALLOCATIONS_H
#define RR_SOURCES_ALLOCATIONS_ALLOCATIONS_H

/* In the main Ractor, before another starts. */
void rr_allocations_before_ractor(void);

#endif
