/* What happens when malloc fails inside a traced program: recording stops, and the work that is under way is
 * finished with memory from the reserve (base/memory.h). So code that allocates need not check, as long as it
 * does nothing while rr_is_recording is false. */
#ifndef RR_CAPTURE_NO_MEMORY_H
#define RR_CAPTURE_NO_MEMORY_H

/* Stops recording and says why, once. For any thread, under any lock; it allocates nothing. The session goes
 * on until its stop. */
void rr_no_memory(void);

#endif
