/* The search box, and stepping through its matches. */
#ifndef RR_UI_MODEL_FIND_H
#define RR_UI_MODEL_FIND_H

#include "ui/model/viewport.h"
#include "work/search.h"

typedef struct {
    const rr_trace *trace;
    const rr_viewport *view;
    rr_wake wake;

    bool typing;
    bool all_selected; /* the next key takes the place of the text */
    rr_buffer text;
    rr_search *search;
    int steps_left; /* to take when the search is done; below 0, backwards */
    rr_match at;
    uint64_t number; /* of `at`, from 1 */
} rr_find;

/* Each of these starts the search again. */
void rr_find_set(rr_find *find, const char *text);
void rr_find_type(rr_find *find, uint32_t character);
void rr_find_erase(rr_find *find);

/* Asks for the next match, or with -1 the one before. */
void rr_find_step(rr_find *find, int direction);

/* Makes the match at this index of the search's sample the present one. False if there is none. */
bool rr_find_pick(rr_find *find, size_t index);

/* Takes the steps once the search is done. True if that led to a match, which is then `at`. */
bool rr_find_update(rr_find *find);

void rr_find_free(rr_find *find);

#endif
