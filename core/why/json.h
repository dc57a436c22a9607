/* Units and overviews as members of a JSON object that the caller has opened.
 */
#ifndef RR_WHY_JSON_H
#define RR_WHY_JSON_H

#include "base/json.h"
#include "why/overview.h"

void rr_why_unit_json(rr_json *json, const rr_why_unit *unit, const char *file);

/* "groups", "lines" and "notes". The first two have at most `most` items, unless that is 0. */
void rr_why_overview_json(rr_json *json, const rr_why_overview *overview, size_t most);

#endif
