/* The measured range, or else the whole trace: adding it up, and saving it. */
#ifndef RR_UI_MEASURE_H
#define RR_UI_MEASURE_H

#include "ui/state.h"

/* Shows its table and flame graph. */
void rr_measure(rr_ui *ui);
void rr_stop_measuring(rr_ui *ui);
/* After a change of folding. */
void rr_measure_again(rr_ui *ui);

void rr_start_saving(rr_ui *ui);
/* Says how a save went, once it is done. */
void rr_take_save(rr_ui *ui);

#endif
