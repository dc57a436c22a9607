/* rrtrace why: why each request, job or test was slow, and what many have in common. */
#include "why/why.h"

#include "cli/inputs.h"
#include "cli/list.h"
#include "cli/output_file.h"
#include "cli/why_text.h"
#include "why/json.h"
#include "why/page.h"

enum { USUAL_LINES = 10, USUAL_UNITS = 10, USUAL_UNITS_IN_PAGE = 30 };

typedef struct {
    int64_t duration_ns;
    uint64_t number; /* from 1 */
    uint32_t group;
    const rr_why_unit *unwritten; /* while its file is being read */
    rr_buffer written;
} kept_unit;

typedef struct {
    rr_why_options options;
    const char *filter, *json, *page;
    size_t most_units; /* to keep, or 0 for all */
    rr_why_overview overview;
    RR_ARRAY(kept_unit) units;
} why_job;

static int slowest_first(const void *left, const void *right) {
    const kept_unit *a = left, *b = right;
    if (a->duration_ns != b->duration_ns) return a->duration_ns > b->duration_ns ? -1 : 1;
    return a->number < b->number ? -1 : 1;
}

/* A page has the slowest of each group before any group's second. */
static void keep_slowest(why_job *job) {
    if (job->units.count) qsort(job->units.items, job->units.count, sizeof *job->units.items, slowest_first);
    if (!job->most_units) return;
    rr_map firsts = {0};
    for (size_t at = 0; job->page && at < job->units.count && firsts.count < job->most_units; at++)
        if (!rr_map_get(&firsts, job->units.items[at].group))
            rr_map_set(&firsts, job->units.items[at].group, at + 1);
    size_t kept = 0, room = job->most_units - firsts.count;
    for (size_t at = 0; at < job->units.count; at++) {
        kept_unit *unit = &job->units.items[at];
        bool first = rr_map_get(&firsts, unit->group) == at + 1;
        if (!first && !room) {
            rr_buffer_free(&unit->written);
            continue;
        }
        room -= !first;
        job->units.items[kept++] = *unit;
    }
    job->units.count = kept;
    rr_map_free(&firsts);
}

static void write_for_page(why_job *job, rr_reading *reading, const char *file) {
    RR_ARRAY(rr_unit_outline) outlines = {0};
    for (size_t at = 0; at < job->units.count; at++)
        if (job->units.items[at].unwritten) RR_PUSH(outlines)->unit = job->units.items[at].unwritten;
    if (!outlines.count) return;
    rr_vocabulary words = {.trace = reading->trace};
    rr_outlines_collect(outlines.items, outlines.count, reading, job->options.own, &words);
    for (size_t at = 0, next = 0; next < outlines.count; at++) {
        if (!job->units.items[at].unwritten) continue;
        rr_why_page_describe(&job->units.items[at].written, &outlines.items[next], &words, file);
        rr_unit_outline_free(&outlines.items[next++]);
    }
    rr_vocabulary_free(&words);
    free(outlines.items);
}

static void add_file(why_job *job, rr_reading *reading, const char *file, bool several) {
    rr_why why = rr_why_collect(reading, &job->options);
    size_t first = job->most_units ? 0 : job->units.count;
    for (size_t at = 0; at < why.units.count; at++) {
        const rr_why_unit *unit = &why.units.items[at];
        if (job->filter && !strstr(unit->name, job->filter) && !strstr(unit->group, job->filter)) continue;
        uint32_t group = rr_why_overview_add(&job->overview, unit, file);
        *RR_PUSH(job->units) =
            (kept_unit){rr_why_duration(unit), job->overview.units, group, .unwritten = unit};
    }
    if (job->most_units) keep_slowest(job);
    if (job->page) write_for_page(job, reading, file);
    for (size_t at = first; at < job->units.count; at++) {
        kept_unit *kept = &job->units.items[at];
        if (kept->unwritten && job->json)
            rr_why_unit_json(&(rr_json){.out = &kept->written}, kept->unwritten, file);
        else if (kept->unwritten && !job->page)
            rr_why_unit_text(&kept->written, kept->unwritten, several ? file : NULL);
        kept->unwritten = NULL;
    }
    rr_why_free(&why);
}

static void print_json(const why_job *job, size_t most) {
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

static void print_text(const why_job *job, size_t most_groups, size_t most_lines) {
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

static uint64_t slowest_of(void *context, const rr_why_group *group) {
    const why_job *job = context;
    for (size_t at = 0; at < job->units.count; at++)
        if (job->units.items[at].group == group->number) return job->units.items[at].number;
    return 0;
}

static void write_page(why_job *job) {
    rr_buffer out = {0};
    rr_why_page_begin(&out, &job->overview, job->units.count, slowest_of, job);
    for (size_t at = 0; at < job->units.count; at++)
        rr_why_page_add(&out, rr_buffer_bytes(&job->units.items[at].written), job->units.items[at].number,
                        at == 0);
    rr_why_page_end(&out);
    rr_error error;
    if (strcmp(job->page, "-") == 0) {
        rr_command_print(&out);
    } else {
        int fd = rr_output_file_open(job->page, 0600, &error);
        if (fd < 0) rr_command_fail(&error);
        bool whole =
            rr_file_write(fd, rr_buffer_bytes(&out)) || rr_fail_errno(&error, "cannot write %s", job->page);
        if (!rr_output_file_close(fd, job->page, whole, &error)) rr_command_fail(&error);
    }
    rr_buffer_free(&out);
}

static void read_all(const rr_command *command, why_job *job, char **operands) {
    rr_inputs inputs = rr_inputs_find(operands);
    for (rr_reading *reading; (reading = rr_inputs_next(&inputs)); rr_command_close(reading)) {
        if (job->page && rr_output_file_is(job->page, reading->trace->fd))
            rr_command_misuse(command, "--html %s would overwrite that trace", job->page);
        add_file(job, reading, rr_inputs_path(&inputs), inputs.several);
    }
    rr_inputs_free(&inputs);
    keep_slowest(job);
    rr_why_overview_finish(&job->overview);
}

static int run(const rr_command *command, char **arguments) {
    const char *all = NULL, *limit = NULL;
    rr_line_texts sources = {.asks_git = true};
    why_job job = {.options = {.lines = true, .sources = &sources}};
    const rr_option options[] = {
        {"--unit", "TEXT", "only units with TEXT in their name or group, each in full", &job.filter},
        {"--own", "GLOB", "which files are your own code (default: as in the trace)", &job.options.own},
        {"--all", NULL, "also the units that ran beside a saved one", &all},
        {"--limit", "N", "how many groups, lines or units to show; 0 for all", &limit},
        {"--json", NULL, "print JSON", &job.json},
        {"--html", "OUT", "write one page that needs no network; - for stdout", &job.page},
        {0}};
    rr_command_parse(command, arguments, options, 1, SIZE_MAX);
    if (job.json && job.page) rr_command_misuse(command, "give --json or --html, not both");
    size_t most = rr_list_limit(command, limit, job.json);
    job.options.all = all;
    job.most_units = job.json || limit ? most : job.page ? USUAL_UNITS_IN_PAGE : USUAL_UNITS;
    if (!job.json && !job.page && !job.filter) job.most_units = 1;

    read_all(command, &job, arguments);
    bool found = job.overview.units;
    if (!found && job.filter)
        rr_say("no unit has \"%s\" in its name or group", job.filter);
    else if (!found)
        rr_say("there are no events in %s", arguments[0]);
    else if (job.json)
        print_json(&job, most);
    else if (job.page)
        write_page(&job);
    else
        print_text(&job, most, limit ? most : USUAL_LINES);

    while (job.units.count) rr_buffer_free(&job.units.items[--job.units.count].written);
    free(job.units.items);
    rr_why_overview_free(&job.overview);
    rr_line_texts_free(&sources);
    return found ? RR_EXIT_OK : RR_EXIT_FAILURE;
}

RR_COMMAND(.name = "why", .operands = "FILE|DIR...",
           .summary = "why each request, job or test was slow; for many, what they have in common",
           .examples = "  rrtrace why tmp/traces\n"
                       "  rrtrace why tmp/traces --unit 'OrdersController#index'\n"
                       "  rrtrace why tmp/traces --html slow.html",
           .run = run)
