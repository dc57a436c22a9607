/* One export in progress, and the naming that all formats share. */
#ifndef RR_EXPORT_JOB_H
#define RR_EXPORT_JOB_H

#include "analysis/frames.h"
#include "base/map.h"
#include "export/options.h"
#include "export/output.h"
#include "trace/read/reading.h"
#include "wire/details.h"

/* Beside the RR_SPAN_* flags: --from or --to took a part of it. */
enum { RR_SLICE_TRIMMED = 1 << 16 };

/* A span or an instant as it is exported. The open slices of a track are an array, so slice[-1] is the parent
 * of a span. Valid during a callback only. */
typedef struct {
    int64_t start;
    int64_t end, nested_ns; /* known at `leave` */
    int64_t true_start;     /* before trimming */
    uint32_t name, track, depth, flags;
    rr_bytes details; /* complete at `leave` */
    uint64_t user;    /* the format's own, 0 at first */
} rr_slice;

typedef struct {
    rr_reading *reading;
    const rr_trace *trace; /* the reading's; with samples, each track has a twin for them */
    const rr_export_options *options;
    int64_t from, to;
    rr_output out;
    void *state;
    bool has_samples; /* and they are wanted */
    rr_frames stack_frames;

    /* Names that exports add to the trace's. */
    uint32_t away_name;    /* the time for which a fiber was switched out */
    uint32_t deeper_name;  /* the frames that a very deep stack leaves out */
    uint32_t sampled_name; /* the root of sampled stacks */

    RR_ARRAY(uint32_t) frames; /* the names used so far, in the order of rr_job_frame */

    /* The rest is private. */
    uint32_t *frame_of_name, *main_track_of_thread, highest_pid;
    rr_trace with_twins;
    rr_name *added_names;
    rr_map lanes;
    rr_buffer text, details;
} rr_job;

void rr_job_init(rr_job *job, rr_reading *reading, const rr_export_options *options);
void rr_job_free(rr_job *job);

const rr_name *rr_job_name(const rr_job *job, uint32_t name);
const char *rr_job_category(const rr_job *job, uint32_t name);

/* The name for a sampled slice of the method that a frame is in. It has no line. */
uint32_t rr_job_sampled_name(const rr_job *job, uint32_t frame);

static inline uint32_t rr_job_sampled_track(const rr_job *job, uint32_t track) {
    return (uint32_t)job->reading->trace->tracks.count + track;
}

static inline bool rr_job_is_sampled(const rr_job *job, uint32_t track) {
    return track >= job->reading->trace->tracks.count;
}

/* Numbers the names that an export uses, from 0. A new one gets what `frames.count` held before the call. */
uint32_t rr_job_frame(rr_job *job, uint32_t name);

/* The track that stands for the thread of `track`: that of its first fiber. */
uint32_t rr_job_main_track(const rr_job *job, uint32_t track);

/* A row of a timeline: a track, or a band of a very deep one. Perfetto loses what nests too deep in a row. */
typedef struct {
    uint64_t id; /* above all pids, since viewers take a thread with a pid's number for that process's own */
    uint32_t track, first_depth;
    bool fresh; /* not asked for before */
} rr_export_lane;

rr_export_lane rr_job_lane(rr_job *job, uint32_t track, uint32_t depth);

/* Titles are valid UTF-8, and last until the next one is asked for. */
rr_bytes rr_job_title(rr_job *job, uint32_t name);
rr_bytes rr_job_process_title(rr_job *job, const rr_process *process);
rr_bytes rr_job_thread_title(rr_job *job, uint32_t track);
rr_bytes rr_job_lane_title(rr_job *job, rr_export_lane lane);

/* A slice's details as one flat list, with a user's args, its flags and an instant's place among them. A
 * stack is cut down to the user's lines in it. Valid until the next call. */
rr_bytes rr_job_details(rr_job *job, const rr_slice *slice);

/* Finds the number that an event of RR_SHAPE_VALUE gives its counter: an INT or a finite FLOAT. An event with
 * none is exported as any other instant. */
bool rr_job_counter_value(const rr_job *job, const rr_slice *slice, rr_detail *value);

#endif
