/* Does what a key or a click asks for. */
#ifndef RR_UI_ACTIONS_H
#define RR_UI_ACTIONS_H

#include "ui/state.h"

void rr_act(rr_ui *ui, rr_action action, int64_t number);

#endif
