/* The search box, and stepping through its matches. */
#ifndef RR_UI_FIND_H
#define RR_UI_FIND_H

#include "ui/state.h"

/* False if the key is not for the search box. */
bool rr_type(rr_ui *ui, uint32_t key);
void rr_search_changed(rr_ui *ui);

/* Asks for the next match, or with -1 the one before. rr_take_steps goes there once the search is done. */
void rr_step(rr_ui *ui, int direction);
void rr_take_steps(rr_ui *ui);

#endif
