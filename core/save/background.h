/* Saves that nobody waits for. One native thread writes them in turn, and lives only while there are any. It
 * takes none of the program's signals, and says on stderr what fails. */
#ifndef RR_SAVE_BACKGROUND_H
#define RR_SAVE_BACKGROUND_H

#include "save/save.h"

enum { RR_MOST_BACKGROUND_SAVES = 16 };

/* Takes over the plan's flight and its path, which is from malloc, unless it fails: too many are waiting, or
 * there is no thread to be had. A forked child forgets its parent's saves. */
bool rr_save_in_background(const rr_save_plan *plan, rr_error *error);

bool rr_background_saves_pending(void);

/* Waits until all are written, for about five seconds at most. Safe in a signal handler or a vfork child. */
void rr_background_saves_await(void);

#endif
