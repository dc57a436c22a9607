#include "state.h"

atomic_bool rr_recording;
uint32_t rr_epoch;
__thread rr_context rr_native_context __attribute__((tls_model("initial-exec")));
