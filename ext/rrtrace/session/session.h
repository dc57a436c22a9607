/* Starting and stopping, as Rrtrace::Session calls them. */
#ifndef RR_SESSION_SESSION_H
#define RR_SESSION_SESSION_H

#include <ruby.h>

void rr_session_define(VALUE native);

#endif
