/* Folded stacks, the input of flame graph tools: frames joined by semicolons, a space, and ns of own time.
 * A line has one number, and the tools add all lines up. So a trace with samples gives those alone. */
#include "base/text.h"
#include "export/call_tree.h"
#include "export/format.h"

typedef struct {
    rr_call_tree tree;
    RR_ARRAY(rr_buffer) titles; /* by frame */
} folded;

/* The format has no quoting, so what would end a frame or a line is spelled out. */
static void escape(rr_buffer *out, rr_bytes title) {
    for (const uint8_t *end; (end = memchr(title.data, ';', title.size));) {
        size_t size = (size_t)(end - title.data);
        rr_text_terminal(out, (rr_bytes){title.data, size});
        rr_buffer_string(out, "\\x3B");
        title = (rr_bytes){end + 1, title.size - size - 1};
    }
    rr_text_terminal(out, title);
}

static void add_frame(rr_job *job, uint32_t name, char after) {
    uint32_t frame = rr_job_frame(job, name);
    rr_buffer *title = RR_AT(((folded *)job->state)->titles, frame);
    if (title->size == 0) escape(title, rr_job_title(job, name));
    rr_buffer_append(&job->out.bytes, title->data, title->size);
    rr_buffer_byte(&job->out.bytes, (uint8_t)after);
}

static void write_sample(rr_job *job, const rr_tree_stack *sample) {
    int64_t ns = job->has_samples ? rr_sampled_whole(&sample->sampled).ns : sample->self_ns;
    if (!ns) return;
    if (job->has_samples) add_frame(job, job->sampled_name, ';');
    for (size_t at = sample->depth; at--;) add_frame(job, sample->names[at], at ? ';' : ' ');
    rr_buffer_decimal(&job->out.bytes, ns);
    rr_buffer_byte(&job->out.bytes, '\n');
}

static void begin(rr_job *job) {
    ((folded *)job->state)->tree.write = write_sample;
}

static void leave(rr_job *job, rr_slice *slice) {
    if (!job->has_samples) rr_call_tree_add(&((folded *)job->state)->tree, job, slice);
}

static void sample(rr_job *job, uint32_t track, rr_slice *inside, const rr_sample *sample) {
    rr_call_tree_sample(&((folded *)job->state)->tree, job, track, inside, sample);
}

static void end(rr_job *job) {
    folded *folded = job->state;
    rr_call_tree_finish(&folded->tree, job);
    for (size_t at = 0; at < folded->titles.count; at++) rr_buffer_free(&folded->titles.items[at]);
    free(folded->titles.items);
}

const rr_format rr_folded = {
    .name = "folded",
    .endings = {".folded", ".collapsed"},
    .viewer = "a flame graph viewer",
    .too_big = RR_TOO_BIG_FOR_A_BROWSER,
    .state_size = sizeof(folded),
    .begin = begin,
    .leave = leave,
    .sample = sample,
    .end = end,
};
