#include "analysis/objects.h"

#include "analysis/allocation.h"
#include "wire/details.h"

static uint64_t number_in(const rr_span *instant, const char *label) {
    rr_detail detail;
    rr_details_find(instant->details, label, RR_DETAIL_INT, &detail);
    return (uint64_t)RR_MIN(RR_MAX(detail.number, 0), (int64_t)1 << 56);
}

static void add_made(rr_objects *objects, const rr_span *instant, uint32_t process,
                     const rr_allocation *read) {
    uint64_t moment = objects->processes[process].allocations_seen += read->objects != 0;
    if (instant->start < objects->from) return;
    uint64_t key = (uint64_t)instant->name << 32 | read->stack;
    size_t place = rr_map_get(&objects->places[process], key);
    if (!place) {
        *RR_PUSH(objects->made) = (rr_object_site){instant->name, read->stack, process, .oldest = moment};
        rr_map_set(&objects->places[process], key, place = objects->made.count);
    }
    rr_object_site *site = &objects->made.items[place - 1];
    site->objects += read->objects;
    site->bytes += read->bytes;
    site->recorded += read->objects != 0;
    site->newest = moment;
}

static void drop_unfinished(rr_object_history *history) {
    if (history->censuses.count == 0) return;
    rr_object_census *last = &history->censuses.items[history->censuses.count - 1];
    if (last->sites.count == last->sites_due) return;
    free(last->sites.items);
    history->censuses.count--;
}

static void begin_census(rr_object_history *history, const rr_trace *trace, const rr_span *instant) {
    drop_unfinished(history);
    uint64_t moment = number_in(instant, "recorded");
    history->lacks_start |= moment != history->allocations_seen;
    *RR_PUSH(history->censuses) =
        (rr_object_census){strcmp(trace->names.items[instant->name].text, RR_CENSUS_AFTER_MAJOR_GC) == 0,
                           instant->start, moment, .sites_due = number_in(instant, "sites")};
}

/* Where the buffer has wrapped, a trace can begin in the middle of a census. */
static void add_alive(rr_object_history *history, const rr_span *instant, uint32_t process,
                      const rr_allocation *read) {
    if (history->censuses.count == 0) return;
    rr_object_census *census = &history->censuses.items[history->censuses.count - 1];
    if (census->sites.count == census->sites_due) return;
    *RR_PUSH(census->sites) = (rr_object_site){instant->name,
                                               read->stack,
                                               process,
                                               read->objects,
                                               read->bytes,
                                               number_in(instant, "oldest"),
                                               number_in(instant, "newest"),
                                               read->objects / read->weight};
}

static void on_instant(void *context, rr_span *instant) {
    rr_objects *objects = context;
    const rr_trace *trace = objects->trace;
    rr_caveats_instant(&objects->caveats, trace, instant);
    rr_kind kind = trace->names.items[instant->name].kind;
    if (!rr_kind_has(kind, RR_TRAIT_SUMMED) || instant->start > objects->to) return;
    uint32_t process = rr_trace_thread_of(trace, instant->track)->process;
    rr_allocation read;
    if (kind == RR_KIND_CENSUS) {
        begin_census(&objects->processes[process], trace, instant);
    } else if (rr_allocation_read(trace, instant, kind, &read)) {
        objects->weight = RR_MAX(objects->weight, read.weight);
        if (kind == RR_KIND_RETAINED)
            add_alive(&objects->processes[process], instant, process, &read);
        else
            add_made(objects, instant, process, &read);
    }
}

rr_objects rr_objects_read(rr_reading *reading, int64_t from, int64_t to) {
    size_t count = reading->trace->processes.count;
    rr_objects objects = {reading->trace, .processes = rr_alloc(count * sizeof *objects.processes),
                          .from = from, .to = to, .places = rr_alloc(count * sizeof *objects.places)};
    objects.caveats.calls_ignored = true;
    rr_reading_walk(reading, &(rr_visitor){.instant = on_instant}, &objects);
    for (size_t at = 0; at < count; at++) {
        drop_unfinished(&objects.processes[at]);
        rr_map_free(&objects.places[at]);
    }
    free(objects.places);
    objects.places = NULL;
    return objects;
}

void rr_objects_free(rr_objects *objects) {
    for (size_t process = 0; process < objects->trace->processes.count; process++) {
        rr_object_history *history = &objects->processes[process];
        for (size_t at = 0; at < history->censuses.count; at++) free(history->censuses.items[at].sites.items);
        free(history->censuses.items);
    }
    free(objects->processes);
    free(objects->made.items);
    rr_caveats_free(&objects->caveats);
}
