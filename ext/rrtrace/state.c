#include "state.h"

atomic_bool rr_recording;
void (*rr_before_vanishing)(void);
uint32_t rr_epoch;
RR_THREAD_LOCAL rr_context rr_native_context;
