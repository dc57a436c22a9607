#ifndef RR_SOURCES_RACTORS_H
#define RR_SOURCES_RACTORS_H

#include <stdbool.h>

/* Begins to look out for Ractors other than the main one, for good. It calls Ruby. */
void rr_ractors_watch(void);

/* For any thread: whether there has been one. */
bool rr_ractors_seen(void);

#endif
