/* Writes a small trace of one process by hand. Times are microseconds. A stack is written outermost first, as
 * "Order#total@app/order.rb:3 Array#each", where a frame with no path is a method written in C. */
#ifndef SCENE_H
#define SCENE_H

#include "trace/read/trace.h"
#include "wire/details.h"

enum { US = 1000 };

void scene_begin(void);

/* Adds a thread, and makes it the one that later events belong to. Gives the track of its calls. */
uint32_t scene_thread(uint32_t number, const char *name);
void scene_use(uint32_t track);

/* These go on the next event. */
rr_details *scene_details(void);
void scene_stack(const char *stack);

/* `name` is written as a frame is. */
void scene_enter(int64_t time, rr_kind kind, const char *name);
void scene_leave(int64_t time);
void scene_instant(int64_t time, rr_kind kind, const char *name);
void scene_sample(int64_t time, int64_t weight, const char *stack);
void scene_state(int64_t time, const char *state);
void scene_end_chunk(void);

/* The file's path, which is the caller's to unlink and free. */
char *scene_save(int64_t time);
rr_trace *scene_open(int64_t time);

#endif
