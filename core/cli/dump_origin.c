#include "cli/dump_origin.h"

#include "analysis/describe.h"
#include "why/why.h"

typedef struct {
    int64_t start;
    uint64_t track;
} beginning;

static rr_bytes key_of(const beginning *beginning) {
    return (rr_bytes){(const uint8_t *)beginning, sizeof *beginning};
}

static void write_fact(rr_json *json, const char *key, rr_bytes fact) {
    if (fact.size)
        rr_json_text(json, key, fact);
    else
        rr_json_null(json, key);
}

/* "host" is taken: a name lookup has one. */
static void describe_process(rr_buffer *out, const rr_trace *trace, const rr_process *process) {
    rr_json *json = &(rr_json){.out = out};
    rr_json_string(json, "file", trace->path);
    rr_json_int(json, "file_start_ns", trace->wall_origin);
    write_fact(json, "hostname", rr_describe_text(process->details, "host"));
    write_fact(json, "service", rr_describe_text(process->details, "service"));
    write_fact(json, "revision", rr_describe_text(process->details, "revision"));
}

static void describe_no_unit(rr_buffer *out) {
    rr_json *json = &(rr_json){.out = out};
    rr_json_null(json, "request");
    rr_json_null(json, "request_group");
    rr_json_null(json, "request_start_ns");
    rr_json_bool(json, "bystander", false);
}

static void add_units(rr_dump_origins *origins, rr_reading *reading, bool bystanders) {
    rr_why why = rr_why_collect(reading, &(rr_why_options){.all = bystanders});
    for (size_t at = 0; at < why.units.count; at++) {
        const rr_why_unit *unit = &why.units.items[at];
        if (strcmp(unit->kind, "run") == 0 ||
            rr_intern(&origins->beginnings, key_of(&(beginning){unit->start, unit->track})) + 1 <
                origins->units.count)
            continue;
        *RR_PUSH(origins->ends) = unit->end;
        rr_json *json = &(rr_json){.out = RR_PUSH(origins->units)};
        rr_json_string(json, "request", unit->name);
        rr_json_string(json, "request_group", unit->group);
        rr_json_int(json, "request_start_ns", unit->start);
        rr_json_bool(json, "bystander", bystanders);
    }
    rr_why_free(&why);
}

void rr_dump_origins_find(rr_dump_origins *origins, rr_reading *reading) {
    const rr_trace *trace = reading->trace;
    *origins = (rr_dump_origins){.trace = trace, .latest = rr_alloc(trace->tracks.count * sizeof(uint32_t))};
    for (size_t at = 0; at < trace->processes.count; at++)
        describe_process(RR_PUSH(origins->processes), trace, &trace->processes.items[at]);
    describe_no_unit(RR_PUSH(origins->units));
    *RR_PUSH(origins->ends) = 0;
    add_units(origins, reading, false);
    if (origins->units.count == 2) add_units(origins, reading, true);
}

/* A request goes on after its own span, while its body is sent. */
void rr_dump_origins_enter(rr_dump_origins *origins, rr_span *span) {
    uint32_t id, *latest = &origins->latest[span->track];
    span->user = span->start < origins->ends.items[*latest] ? *latest : span->depth ? span[-1].user : 0;
    if (origins->trace->names.items[span->name].kind == RR_KIND_SPAN &&
        rr_interner_find(&origins->beginnings, key_of(&(beginning){span->start, span->track}), &id))
        span->user = *latest = id + 1;
}

void rr_dump_origins_write(const rr_dump_origins *origins, uint32_t process, uint64_t unit, rr_json *json) {
    rr_json_insert(json, rr_buffer_bytes(&origins->processes.items[process]));
    rr_json_insert(json, rr_buffer_bytes(&origins->units.items[unit]));
}

void rr_dump_origins_free(rr_dump_origins *origins) {
    for (size_t at = 0; at < origins->processes.count; at++) rr_buffer_free(&origins->processes.items[at]);
    for (size_t at = 0; at < origins->units.count; at++) rr_buffer_free(&origins->units.items[at]);
    free(origins->processes.items);
    free(origins->units.items);
    free(origins->ends.items);
    free(origins->latest);
    rr_interner_free(&origins->beginnings);
}
