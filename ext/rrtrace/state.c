#include "state.h"

atomic_bool rr_recording;
void (*rr_before_vanishing)(void);
uint32_t rr_epoch;
__thread rr_context rr_native_context __attribute__((tls_model("initial-exec")));
