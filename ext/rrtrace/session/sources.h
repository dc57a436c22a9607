/* Calls one function of every source of events (sources/source.h). */
#ifndef RR_SESSION_SOURCES_H
#define RR_SESSION_SOURCES_H

#include <ruby.h>

void rr_sources_define(VALUE native);
void rr_sources_start(VALUE options);
void rr_sources_stop(void);
void rr_sources_forked(void);

#endif
