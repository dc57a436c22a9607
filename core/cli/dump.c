/* rrtrace dump: every event as a line of JSON. A span is printed when it ends, so after its children. */
#include "analysis/describe.h"
#include "base/text.h"
#include "cli/command.h"
#include "trace/read/walker.h"

typedef struct {
    const rr_trace *trace;
    rr_buffer out;
    rr_buffer *openings; /* by name: the members that depend on the name alone */
} dump;

/* analysis/json.h formats each label anew, which is too slow for a line for each event. */
static void add_number(rr_buffer *out, const char *member, int64_t value) {
    rr_buffer_string(out, member);
    rr_buffer_decimal(out, value);
}

static void add_text(rr_buffer *out, const char *member, const char *text) {
    rr_buffer_string(out, member);
    rr_text_json(out, rr_bytes_of(text));
}

static void begin_line(dump *dump, const rr_span *span) {
    rr_buffer *opening = &dump->openings[span->name];
    if (opening->size == 0) {
        const rr_name *name = &dump->trace->names.items[span->name];
        add_text(opening, "{\"kind\":", rr_kind_label(name->kind));
        add_text(opening, ",\"name\":", name->text);
        if (name->path[0]) add_text(opening, ",\"path\":", name->path);
        if (name->line) add_number(opening, ",\"line\":", name->line);
    }
    rr_buffer_append(&dump->out, opening->data, opening->size);
    add_number(&dump->out, ",\"pid\":", rr_trace_process_of(dump->trace, span->track)->pid);
    add_number(&dump->out, ",\"thread\":", rr_trace_thread_of(dump->trace, span->track)->number);
    add_number(&dump->out, ",\"start_ns\":", span->start);
}

static void end_line(dump *dump, const rr_span *span) {
    rr_buffer *out = &dump->out;
    const rr_track *track = &dump->trace->tracks.items[span->track];
    rr_kind kind = dump->trace->names.items[span->name].kind;
    if (kind == RR_KIND_THREAD) {
        const char *name = rr_trace_thread_of(dump->trace, span->track)->name;
        if (name[0])
            add_text(out, ",\"thread_name\":", name);
        else
            rr_buffer_string(out, ",\"thread_name\":null");
    } else if (!track->states && kind != RR_KIND_GAP) {
        add_number(out, ",\"fiber\":", track->fiber);
        add_number(out, ",\"depth\":", span->depth);
    }
    rr_describe_json(out, dump->trace, span->details);
    rr_detail args;
    if ((kind == RR_KIND_SPAN || kind == RR_KIND_MARK) &&
        !rr_details_find(span->details, "args", RR_DETAIL_GROUP, &args))
        rr_buffer_string(out, ",\"args\":{}");
    if (span->flags & RR_SPAN_OPEN) rr_buffer_string(out, ",\"open\":true");
    if (span->flags & RR_SPAN_CUT) rr_buffer_string(out, ",\"cut\":true");
    if (span->flags & RR_SPAN_CLIPPED) rr_buffer_string(out, ",\"clipped\":true");
    rr_buffer_string(out, "}\n");
    rr_command_pass(out);
}

static void print_span(void *context, rr_span *span) {
    dump *dump = context;
    begin_line(dump, span);
    add_number(&dump->out, ",\"duration_ns\":", span->end - span->start);
    if (span->away_ns) add_number(&dump->out, ",\"away_ns\":", span->away_ns);
    end_line(dump, span);
}

static void print_instant(void *context, rr_span *span) {
    begin_line(context, span);
    end_line(context, span);
}

static void print_notes(dump *dump) {
    for (size_t at = 0; at < dump->trace->notes.count; at++) {
        const rr_note *note = &dump->trace->notes.items[at];
        const rr_process *process = &dump->trace->processes.items[note->process];
        add_text(&dump->out, "{\"kind\":\"note\",\"name\":", note->text);
        add_text(&dump->out, ",\"code\":", note->code);
        add_number(&dump->out, ",\"pid\":", process->pid);
        add_number(&dump->out, ",\"thread\":0,\"start_ns\":", process->begin);
        rr_buffer_string(&dump->out, "}\n");
        rr_command_pass(&dump->out);
    }
}

static int run(const rr_command *command, char **arguments) {
    rr_command_parse(command, arguments, (rr_option[]){{0}}, 1, 1);
    rr_reading *reading = rr_command_open(arguments[0]);
    const rr_trace *trace = reading->trace;
    dump dump = {.trace = trace, .openings = rr_alloc(trace->names.count * sizeof(rr_buffer))};
    print_notes(&dump);
    rr_reading_walk(reading, &(rr_visitor){.leave = print_span, .instant = print_instant}, &dump);
    rr_command_print(&dump.out);
    for (size_t at = 0; at < trace->names.count; at++) rr_buffer_free(&dump.openings[at]);
    free(dump.openings);
    rr_buffer_free(&dump.out);
    rr_command_close(reading);
    return RR_EXIT_OK;
}

RR_COMMAND(.name = "dump", .operands = "FILE", .summary = "every record as JSON Lines",
           .examples = "  rrtrace dump app.rrtrace | jq 'select(.kind == \"gc\")'", .run = run)
