/* rrtrace dump: every event as a line of JSON. A span is printed when it ends, so after its children. */
#include "analysis/describe.h"
#include "analysis/describe_json.h"
#include "analysis/origin.h"
#include "analysis/own_code.h"
#include "cli/dump_origin.h"
#include "cli/inputs.h"
#include "trace/read/walker.h"
#include "wire/details.h"

enum { NOTES = RR_KIND_COUNT };

typedef struct {
    bool kinds[RR_KIND_COUNT + 1];
    bool stacks, with_file;
} dump_options;

typedef struct {
    const rr_trace *trace;
    dump_options options;
    rr_dump_origins origins;
    rr_own_code *own;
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

static void end_line(dump *dump, uint32_t process, uint64_t unit) {
    if (dump->options.with_file) rr_dump_origins_write(&dump->origins, process, unit, &dump->json);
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

/* The path is short, so that it is the same on every server and after a deploy. */
static void write_source(dump *dump, rr_bytes details) {
    rr_detail stack;
    if (!rr_details_find(details, "stack", RR_DETAIL_STACK, &stack)) return;
    const rr_stack_entry *top =
        rr_trace_stack(dump->trace, rr_own_code_in_stack(dump->own, rr_detail_stack(&stack)));
    if (!top) return;
    rr_name frame = dump->trace->names.items[top->name];
    rr_buffer path = {0};
    rr_origin_short_path(&path, frame.path, rr_describe_directory(dump->trace));
    frame.path = rr_buffer_terminated(&path);
    rr_json_object(&dump->json, "source");
    rr_json_string(&dump->json, "name", frame.text);
    rr_describe_place_json(&dump->json, &frame);
    rr_json_end_object(&dump->json);
    rr_buffer_free(&path);
}

static void end_event(dump *dump, const rr_span *span, uint64_t unit) {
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
    if (span->details.size) {
        (dump->options.stacks ? rr_describe_details_json : rr_describe_short_details_json)(json, dump->trace,
                                                                                           span->details);
        write_source(dump, span->details);
    }
    rr_detail args;
    if (rr_kind_has(kind, RR_TRAIT_USER) && !rr_details_find(span->details, "args", RR_DETAIL_GROUP, &args)) {
        rr_json_object(json, "args");
        rr_json_end_object(json);
    }
    if (span->flags & RR_SPAN_OPEN) rr_json_bool(json, "open", true);
    if (span->flags & RR_SPAN_CUT) rr_json_bool(json, "cut", true);
    if (span->flags & RR_SPAN_CLIPPED) rr_json_bool(json, "clipped", true);
    end_line(dump, dump->trace->threads.items[track->thread].process, unit);
}

static bool is_wanted(const dump *dump, const rr_span *span) {
    return dump->options.kinds[dump->trace->names.items[span->name].kind];
}

static void on_enter(void *context, rr_span *span) {
    rr_dump_origins_enter(&((dump *)context)->origins, span);
}

static void print_span(void *context, rr_span *span) {
    dump *dump = context;
    if (!is_wanted(dump, span)) return;
    begin_event(dump, span);
    rr_json_int(&dump->json, "duration_ns", span->end - span->start);
    if (span->away_ns) rr_json_int(&dump->json, "away_ns", span->away_ns);
    end_event(dump, span, span->user);
}

static void print_instant(void *context, rr_span *span) {
    if (!is_wanted(context, span)) return;
    begin_event(context, span);
    end_event(context, span, span->depth ? span[-1].user : 0);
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
        end_line(dump, note->process, 0);
    }
}

static void dump_trace(rr_inputs *inputs, rr_reading *reading, dump_options options) {
    const rr_trace *trace = reading->trace;
    dump dump = {trace, options, .own = rr_own_code_new(trace, NULL),
                 .openings = rr_alloc(trace->names.count * sizeof(rr_buffer))};
    dump.json.out = &dump.out;
    if (options.with_file) rr_dump_origins_find(&dump.origins, reading);
    if (!rr_inputs_skip_if_damaged(inputs, reading)) {
        if (options.kinds[NOTES]) print_notes(&dump);
        rr_reading_walk(reading,
                        &(rr_visitor){.enter = options.with_file ? on_enter : NULL,
                                      .leave = print_span,
                                      .instant = print_instant},
                        &dump);
    }
    rr_command_print(&dump.out);
    for (size_t at = 0; at < trace->names.count; at++) rr_buffer_free(&dump.openings[at]);
    free(dump.openings);
    rr_buffer_free(&dump.out);
    rr_dump_origins_free(&dump.origins);
    rr_own_code_free(dump.own);
}

static void choose_kinds(const rr_command *command, const char *list, bool *kinds) {
    if (!list) memset(kinds, true, NOTES + 1);
    for (const char *at = list; at; at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL) {
        rr_bytes word = {(const uint8_t *)at, strcspn(at, ",")};
        rr_kind kind = 0;
        while (kind < RR_KIND_COUNT && !rr_bytes_equal(word, rr_bytes_of(rr_kind_label(kind)))) kind++;
        if (kind == RR_KIND_COUNT && !rr_bytes_equal(word, rr_bytes_of("note")))
            rr_command_misuse(command, "there is no kind \"%.*s\"", (int)word.size, at);
        kinds[kind] = true;
    }
}

static int run(const rr_command *command, char **arguments) {
    const char *kinds = NULL, *no_stacks = NULL, *with_file = NULL;
    rr_option flags[] = {
        {"--kind", "LIST", "only these kinds, with commas between", &kinds},
        {"--no-stacks", NULL, "leave out whole stacks, which are most of the bytes", &no_stacks},
        {"--with-file", NULL, "name each line's file and request, as with several files", &with_file},
        {0}};
    rr_command_parse(command, arguments, flags, 1, SIZE_MAX);
    dump_options options = {.stacks = !no_stacks};
    choose_kinds(command, kinds, options.kinds);
    rr_inputs inputs = rr_inputs_find(arguments);
    options.with_file = with_file || inputs.several;
    for (rr_reading *reading; (reading = rr_inputs_next(&inputs)); rr_command_close(reading))
        dump_trace(&inputs, reading, options);
    rr_inputs_free(&inputs);
    return RR_EXIT_OK;
}

static void list_kinds(rr_buffer *out) {
    rr_buffer_string(out, "\nEvery line has kind, name, pid, thread and start_ns. These kinds may add:\n");
    for (const rr_kind_info *kind = rr_kinds; kind < rr_kinds + RR_KIND_COUNT; kind++) {
        if (kind->shape == RR_SHAPE_NONE) continue;
        const char *duration = kind->shape != RR_SHAPE_SPAN ? ""
                               : kind->details[0]           ? "duration_ns "
                                                            : "duration_ns";
        rr_buffer_printf(out, "  %-*s%s%s\n", duration[0] || kind->details[0] ? 12 : 0, kind->label, duration,
                         kind->details);
    }
    rr_buffer_string(out, "  note        code\n");
}

RR_COMMAND(.name = "dump", .operands = "FILE|DIR...", .summary = "every record as JSON Lines",
           .examples = "  rrtrace dump app.rrtrace | jq 'select(.kind == \"gc\")'\n"
                       "  rrtrace dump tmp/traces --kind span --no-stacks > spans.jsonl",
           .run = run, .more_help = list_kinds)
