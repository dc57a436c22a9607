/* Says what a trace could not tell about a unit, and which option would. */
#ifndef RR_WHY_NOTES_H
#define RR_WHY_NOTES_H

#include "why/scene.h"
#include "why/unit.h"

/* Needs the unit's findings. `gaps` says that records were lost during it. */
void rr_why_add_notes(rr_why_unit *unit, const rr_scene *scene, bool gaps);

#endif
