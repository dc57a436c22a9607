/* rrtrace dump: every event as a line of JSON. A span is printed when it ends, so after its children. */
#include "analysis/describe_json.h"
#include "cli/command.h"
#include "trace/read/walker.h"
#include "wire/details.h"

typedef struct {
    const rr_trace *trace;
    rr_buffer out;
    rr_json json;        /* into `out` */
    rr_buffer *openings; /* by name: the members that depend on the name alone */
} dump;

static rr_bytes opening_of(dump *dump, uint32_t id) {
    rr_buffer *opening = &dump->openings[id];
    if (opening->size == 0) {
        const rr_name *name = &dump->trace->names.items[id];
        rr_json members = {.out = opening};
        rr_json_word(&members, "kind", rr_kind_label(name->kind));
        rr_json_string(&members, "name", name->text);
        if (name->path[0]) rr_json_string(&members, "path", name->path);
        if (name->line) rr_json_int(&members, "line", name->line);
    }
    return rr_buffer_bytes(opening);
}

static void end_line(dump *dump) {
    rr_json_end_object(&dump->json);
    rr_json_end_line(&dump->json);
    rr_command_pass(&dump->out);
}

static void begin_event(dump *dump, const rr_span *span) {
    rr_json *json = &dump->json;
    rr_json_object(json, NULL);
    rr_json_insert(json, opening_of(dump, span->name));
    rr_json_int(json, "pid", rr_trace_process_of(dump->trace, span->track)->pid);
    rr_json_int(json, "thread", rr_trace_thread_of(dump->trace, span->track)->number);
    rr_json_int(json, "start_ns", span->start);
}

static void end_event(dump *dump, const rr_span *span) {
    rr_json *json = &dump->json;
    const rr_track *track = &dump->trace->tracks.items[span->track];
    rr_kind kind = dump->trace->names.items[span->name].kind;
    if (kind == RR_KIND_THREAD) {
        const char *name = rr_trace_thread_of(dump->trace, span->track)->name;
        if (name[0])
            rr_json_string(json, "thread_name", name);
        else
            rr_json_null(json, "thread_name");
    } else if (!track->states && !rr_kind_has(kind, RR_TRAIT_PROCESS_WIDE)) {
        rr_json_int(json, "fiber", track->fiber);
        rr_json_int(json, "depth", span->depth);
    }
    rr_describe_details_json(json, dump->trace, span->details);
    rr_detail args;
    if (rr_kind_has(kind, RR_TRAIT_USER) && !rr_details_find(span->details, "args", RR_DETAIL_GROUP, &args)) {
        rr_json_object(json, "args");
        rr_json_end_object(json);
    }
    if (span->flags & RR_SPAN_OPEN) rr_json_bool(json, "open", true);
    if (span->flags & RR_SPAN_CUT) rr_json_bool(json, "cut", true);
    if (span->flags & RR_SPAN_CLIPPED) rr_json_bool(json, "clipped", true);
    end_line(dump);
}

static void print_span(void *context, rr_span *span) {
    dump *dump = context;
    begin_event(dump, span);
    rr_json_int(&dump->json, "duration_ns", span->end - span->start);
    if (span->away_ns) rr_json_int(&dump->json, "away_ns", span->away_ns);
    end_event(dump, span);
}

static void print_instant(void *context, rr_span *span) {
    begin_event(context, span);
    end_event(context, span);
}

static void print_notes(dump *dump) {
    rr_json *json = &dump->json;
    for (size_t at = 0; at < dump->trace->notes.count; at++) {
        const rr_note *note = &dump->trace->notes.items[at];
        const rr_process *process = &dump->trace->processes.items[note->process];
        rr_json_object(json, NULL);
        rr_json_word(json, "kind", "note");
        rr_json_string(json, "name", note->text);
        rr_json_string(json, "code", note->code);
        rr_json_int(json, "pid", process->pid);
        rr_json_int(json, "thread", 0);
        rr_json_int(json, "start_ns", process->begin);
        end_line(dump);
    }
}

static int run(const rr_command *command, char **arguments) {
    rr_command_parse(command, arguments, (rr_option[]){{0}}, 1, 1);
    rr_reading *reading = rr_command_open(arguments[0]);
    const rr_trace *trace = reading->trace;
    dump dump = {.trace = trace, .openings = rr_alloc(trace->names.count * sizeof(rr_buffer))};
    dump.json.out = &dump.out;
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
