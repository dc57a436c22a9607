/* What a trace keeps of an ActiveSupport event's payload. Payloads hold parameters, cache keys and mail, so
 * only keys that are known to be harmless are taken. For the main Ractor, with the GVL. */
#ifndef RR_SOURCES_PAYLOADS_H
#define RR_SOURCES_PAYLOADS_H

#include "sources/spans.h"

typedef struct rr_payload_kind rr_payload_kind;

/* By the event's name. NULL if nothing is kept. */
const rr_payload_kind *rr_payload_kind_of(rr_bytes event);

bool rr_payload_is_sql(const rr_payload_kind *kind);

/* Whether events of this kind are among the large parts of a request, and so wanted though nobody listens. */
bool rr_payload_is_major(const rr_payload_kind *kind);

/* Runs Ruby code only for a job, or for a connection whose class does not name its database. */
void rr_payload_read(rr_span_args *args, const rr_payload_kind *kind, VALUE payload);

void rr_payloads_init(void);

#endif
