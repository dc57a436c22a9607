/* Any file is refused, or read within the promises of trace.h and walker.h. */
#include "forge.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    return forge_trace(data, size, room, seed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    rr_error error;
    rr_trace *trace = open_bytes((rr_bytes){data, size}, &error);
    if (!trace) return 0;
    audit(trace);
    rr_trace_close(trace);
    return 0;
}
