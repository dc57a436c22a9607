/* rrtrace memory: who allocated, and what is still alive. */
#include "cli/memory.h"

#include "analysis/allocation.h"
#include "cli/list.h"

enum { SIDE_ROWS = 10 };

static int run(const rr_command *command, char **arguments) {
    const char *json = NULL, *glob = NULL, *unfolded = NULL, *rows = NULL;
    rr_option options[] = {
        {"--path", "GLOB", "the files that are your own code", &glob},
        {"--unfold", NULL, "show the lines in gems, not your lines that called them", &unfolded},
        {"--limit", "N", "rows in each table; 0 for all (default: 25 on a terminal, else all)", &rows},
        {"--json", NULL, "print JSON", &json},
        {0}};
    rr_command_parse(command, arguments, options, 1, 1);
    if (glob && unfolded)
        rr_command_misuse(command, "--path says where to fold, so it cannot go with --unfold");
    size_t limit = rr_list_limit(command, rows, json);
    rr_reading *reading = rr_command_open(arguments[0]);
    const rr_trace *trace = reading->trace;
    if (!rr_has_allocations(trace)) {
        rr_say("%s holds no allocations: record it with --events allocations", arguments[0]);
        rr_command_close(reading);
        return RR_EXIT_FAILURE;
    }

    rr_own_code *own = unfolded ? NULL : rr_own_code_new(trace, glob);
    rr_memory_report report = {rr_objects_read(reading, 0, INT64_MAX), .limit = limit,
                               .side_limit = json || rows ? limit : SIDE_ROWS};
    for (rr_object_grouping by = 0; by < RR_OBJECT_GROUPINGS; by++) {
        report.made[by] = (rr_object_groups){trace, own, .by = by};
        rr_object_groups_add(&report.made[by], &report.objects.made);
        rr_object_groups_sort(&report.made[by]);
    }
    report.leaks = rr_leaks_find(&report.objects, own);

    rr_buffer out = {0};
    (json ? rr_memory_json : rr_memory_text)(&report, &out);
    rr_command_print(&out);

    rr_buffer_free(&out);
    rr_leaks_free(&report.leaks);
    for (size_t at = 0; at < RR_OBJECT_GROUPINGS; at++) rr_object_groups_free(&report.made[at]);
    rr_objects_free(&report.objects);
    if (own) rr_own_code_free(own);
    rr_command_close(reading);
    return RR_EXIT_OK;
}

RR_COMMAND(.name = "memory", .operands = "FILE", .summary = "who allocated, and what is still alive",
           .examples = "  rrtrace --events allocations -o app.rrtrace app.rb\n"
                       "  rrtrace memory app.rrtrace\n"
                       "  rrtrace memory app.rrtrace --unfold --limit 5",
           .run = run)
