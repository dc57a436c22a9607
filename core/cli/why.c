/* rrtrace why: why each request, job or test was slow, and what many have in common. */
#include "why/why.h"

#include "cli/inputs.h"
#include "cli/list.h"
#include "cli/why_text.h"
#include "why/json.h"

enum { USUAL_LINES = 10, USUAL_UNITS = 10 };

typedef struct {
    int64_t duration_ns;
    uint64_t number;
    rr_buffer written;
} written_unit;

typedef struct {
    rr_why_options options;
    const char *filter;
    bool json;
    size_t most_units; /* to keep written out, or 0 for all */
    rr_why_overview overview;
    RR_ARRAY(written_unit) units;
} inquiry;

static int slowest_first(const void *left, const void *right) {
    const written_unit *a = left, *b = right;
    if (a->duration_ns != b->duration_ns) return a->duration_ns > b->duration_ns ? -1 : 1;
    return a->number < b->number ? -1 : 1;
}

static void keep_slowest(inquiry *job) {
    if (job->units.count) qsort(job->units.items, job->units.count, sizeof *job->units.items, slowest_first);
    while (job->most_units && job->units.count > job->most_units)
        rr_buffer_free(&job->units.items[--job->units.count].written);
}

static void add_unit(inquiry *job, const rr_why_unit *unit, const char *file, bool several) {
    if (job->filter && !strstr(unit->name, job->filter) && !strstr(unit->group, job->filter)) return;
    written_unit *kept = RR_PUSH(job->units);
    *kept = (written_unit){rr_why_duration(unit), .number = job->overview.units};
    rr_why_overview_add(&job->overview, unit, file);
    if (job->json)
        rr_why_unit_json(&(rr_json){.out = &kept->written}, unit, file);
    else
        rr_why_unit_text(&kept->written, unit, several ? file : NULL);
    if (job->most_units && job->units.count / 2 > job->most_units) keep_slowest(job);
}

static void print_json(const inquiry *job, size_t most) {
    rr_buffer out = {0};
    rr_json json = {.out = &out};
    rr_json_object(&json, NULL);
    rr_json_array(&json, "units");
    for (size_t at = 0; at < job->units.count; at++) {
        rr_json_object(&json, NULL);
        rr_json_insert(&json, rr_buffer_bytes(&job->units.items[at].written));
        rr_json_end_object(&json);
        rr_command_pass(&out);
    }
    rr_json_end_array(&json);
    rr_why_overview_json(&json, &job->overview, most);
    rr_json_end_object(&json);
    rr_json_end_line(&json);
    rr_command_print(&out);
    rr_buffer_free(&out);
}

static void print_text(const inquiry *job, size_t most_groups, size_t most_lines) {
    rr_buffer out = {0};
    if (job->filter || job->overview.units == 1) {
        for (size_t at = 0; at < job->units.count; at++) {
            if (at) rr_buffer_byte(&out, '\n');
            rr_buffer_append(&out, job->units.items[at].written.data, job->units.items[at].written.size);
        }
        rr_list_left_out(&out, job->overview.units - job->units.count);
    } else {
        rr_why_overview_text(&out, &job->overview, most_groups, most_lines);
    }
    rr_command_print(&out);
    rr_buffer_free(&out);
}

static void read_all(inquiry *job, rr_inputs *inputs) {
    for (rr_reading *reading; (reading = rr_inputs_next(inputs)); rr_command_close(reading)) {
        rr_why why = rr_why_collect(reading, &job->options);
        for (size_t at = 0; at < why.units.count; at++)
            add_unit(job, &why.units.items[at], rr_inputs_path(inputs), inputs->several);
        rr_why_free(&why);
    }
    keep_slowest(job);
    rr_why_overview_finish(&job->overview);
}

static int run(const rr_command *command, char **arguments) {
    const char *json = NULL, *all = NULL, *limit = NULL;
    rr_sources sources = {0};
    inquiry job = {.options = {.lines = true, .sources = &sources}};
    const rr_option options[] = {
        {"--unit", "TEXT", "show each unit whose name or group has TEXT in it", &job.filter},
        {"--own", "GLOB", "which files are your own code (default: what the trace says)", &job.options.own},
        {"--all", NULL, "also the units that ran beside a saved one", &all},
        {"--limit", "N", "how many groups, lines or units to show; 0 for all", &limit},
        {"--json", NULL, "print JSON", &json},
        {0}};
    rr_command_parse(command, arguments, options, 1, SIZE_MAX);
    size_t most = rr_list_limit(command, limit, json);
    job.options.all = all;
    job.json = json;
    job.most_units = json || limit ? most : USUAL_UNITS;
    if (!json && !job.filter) job.most_units = 1;

    rr_inputs inputs = rr_inputs_find(arguments);
    read_all(&job, &inputs);
    bool found = job.overview.units;
    if (!found && job.filter)
        rr_say("no unit has \"%s\" in its name or group", job.filter);
    else if (!found)
        rr_say("there are no events in %s", arguments[0]);
    else if (json)
        print_json(&job, most);
    else
        print_text(&job, most, limit ? most : USUAL_LINES);

    while (job.units.count) rr_buffer_free(&job.units.items[--job.units.count].written);
    free(job.units.items);
    rr_why_overview_free(&job.overview);
    rr_sources_free(&sources);
    rr_inputs_free(&inputs);
    return found ? RR_EXIT_OK : RR_EXIT_FAILURE;
}

RR_COMMAND(.name = "why", .operands = "FILE|DIR...",
           .summary = "why each request, job or test was slow; for many, what they have in common",
           .examples = "  rrtrace why tmp/traces\n"
                       "  rrtrace why tmp/traces --unit OrdersController#index\n"
                       "  rrtrace why boot.rrtrace --json",
           .run = run)
