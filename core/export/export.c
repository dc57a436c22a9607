#include "export/export.h"

#include <errno.h>
#include <strings.h>

#include "base/text.h"
#include "export/format.h"
#include "export/selection.h"

static const rr_format *const formats[RR_EXPORT_FORMATS] = {
    [RR_EXPORT_PERFETTO] = &rr_perfetto,     [RR_EXPORT_CHROME] = &rr_chrome,
    [RR_EXPORT_SPEEDSCOPE] = &rr_speedscope, [RR_EXPORT_FIREFOX] = &rr_firefox,
    [RR_EXPORT_PPROF] = &rr_pprof,           [RR_EXPORT_FOLDED] = &rr_folded,
};

const char *rr_export_format_name(rr_export_format format) {
    return formats[format]->name;
}

/* The longest ending wins: ".speedscope.json" over ".json". */
bool rr_export_format_for(const char *path, rr_export_format *format) {
    size_t size = strlen(path), longest = 0;
    for (rr_export_format at = 0; at < RR_EXPORT_FORMATS; at++) {
        for (const char *const *ending = formats[at]->endings; *ending; ending++) {
            size_t length = strlen(*ending);
            if (length <= longest || length > size || strcasecmp(path + size - length, *ending) != 0)
                continue;
            longest = length;
            *format = at;
        }
    }
    return longest != 0;
}

static void warn(const rr_job *job, const rr_format *format) {
    rr_warnings *warnings = &job->reading->warnings;
    if (format->too_big && job->out.size > format->too_big)
        rr_warn(warnings,
                "At %s MB the export is more than %s opens reliably. "
                "Cut it down with --from, --to, --thread or --min-duration.",
                rr_text_count(job->out.size / 1000000).text, format->viewer);
    if (job->frames.count == 0) rr_warn(warnings, "The export is empty.");
    if (job->reading->dropped && !format->instant)
        rr_warn(warnings, "%s records were dropped from the trace, and the %s format cannot show where.",
                rr_text_count(job->reading->dropped).text, format->name);
}

bool rr_export(rr_reading *reading, const rr_export_options *options, int fd, rr_error *error) {
    const rr_trace *trace = reading->trace;
    const rr_format *format = formats[options->format];
    if (!rr_selection_check(trace, options, error)) {
        errno = 0;
        return false;
    }
    rr_job job;
    rr_job_init(&job, reading, options);
    rr_output_init(&job.out, fd, format->gzip);
    job.state = rr_alloc(format->state_size);
    format->begin(&job);
    rr_selection_walk(&job, format);
    format->end(&job);
    rr_output_finish(&job.out);
    if (!job.out.failure) warn(&job, format);
    free(job.state);
    rr_job_free(&job);
    errno = job.out.failure;
    return !errno || rr_fail_errno(error, "%s", job.out.failed_to);
}
