/* What a trace says about its process: the machine, the deployment, and how it was traced. */
#ifndef RR_SESSION_FACTS_H
#define RR_SESSION_FACTS_H

#include <ruby.h>

#include "wire/details.h"

/* `given` maps symbols to strings, and `options` is Rrtrace::Options#to_h. */
void rr_facts_describe(rr_details *details, VALUE given, VALUE options);

#endif
