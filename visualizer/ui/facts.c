#include "ui/facts.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/describe.h"
#include "analysis/origin.h"
#include "ui/lanes.h"
#include "ui/viewport.h"
#include "ui/widgets.h"

enum { LARGEST_SOURCE = 8 << 20, LINES_BEFORE = 2, LINES_AFTER = 60, LONGEST_LINE = 400 };

static void describe_holders(rr_ui *ui, rr_buffer *out, const rr_place *wait) {
    const rr_place *known = &ui->holders.wait;
    if (known->track != wait->track || known->bar.start != wait->bar.start || known->bar.end != wait->bar.end)
        ui->holders.count = rr_find_holders(ui->timeline, wait, ui->holders.list);
    ui->holders.wait = *wait;
    for (const rr_holder *holder = ui->holders.list; holder < ui->holders.list + ui->holders.count;
         holder++) {
        rr_buffer_string(out, "Held by\t");
        rr_describe_thread(out, ui->trace, holder->thread);
        if (holder->has_method) {
            rr_buffer_string(out, " in ");
            rr_text_terminal(out, rr_bytes_of(ui->trace->names.items[holder->method].text));
        }
        rr_buffer_printf(out, ", %s\n", rr_text_duration(holder->ns).text);
    }
}

static rr_bytes directory_of(const rr_ui *ui, const rr_place *place) {
    rr_detail directory;
    rr_bytes details = ui->trace->processes.items[place->process].details;
    return rr_details_find(details, "directory", RR_DETAIL_TEXT, &directory) ? directory.bytes
                                                                             : (rr_bytes){0};
}

static const char *meaning_of(const rr_name *name) {
    switch (name->kind) {
    case RR_KIND_CALL: return NULL;
    case RR_KIND_C_CALL: return "a method written in C";
    case RR_KIND_SYSCALL: return "a system call";
    case RR_KIND_GC: return "garbage collection";
    case RR_KIND_STALL: return "the program waited for the tracer";
    case RR_KIND_GAP: return "records were lost here";
    case RR_KIND_STATE:
        return strcmp(name->text, "ready") == 0 ? "the thread waits for the GVL" : "the thread's state";
    default: return rr_kind_label(name->kind);
    }
}

void rr_describe_bar(rr_ui *ui, rr_buffer *out, const rr_place *place) {
    const rr_bar *bar = &place->bar;
    const rr_name *name = &ui->trace->names.items[bar->name];
    if (meaning_of(name)) rr_buffer_printf(out, "Kind\t%s\n", meaning_of(name));
    if (place->row >= RR_ROW_CALLS || place->row == RR_ROW_GC) {
        rr_buffer_printf(out, "Duration\t%s", rr_text_duration(bar->end - bar->start).text);
        if (bar->flags & RR_SPAN_CLIPPED) rr_buffer_string(out, ", and it began before the trace");
        if (bar->flags & RR_SPAN_CUT) rr_buffer_string(out, ", roughly: its end was not recorded");
        if (bar->flags & (RR_SPAN_OPEN | RR_BAR_GOES_ON))
            rr_buffer_string(out, ui->trace->recording ? " so far" : ", and still open at the end");
        rr_buffer_byte(out, '\n');
    }
    rr_buffer_printf(out, "Start\t%s\n", rr_text_time(bar->start, 1000).text);
    if (name->kind == RR_KIND_STATE && strcmp(name->text, "ready") == 0) describe_holders(ui, out, place);
    if (!*name->path) return;
    rr_buffer_string(out, "Source\t");
    rr_buffer path = {0};
    rr_origin_short_path(&path, name->path, directory_of(ui, place));
    rr_text_terminal(out, rr_buffer_bytes(&path));
    rr_buffer_free(&path);
    if (name->line) rr_buffer_printf(out, ":%u", name->line);
    rr_buffer_byte(out, '\n');
}

void rr_describe_inspection(rr_ui *ui, rr_buffer *out) {
    const rr_span *span = &ui->inspection->span;
    rr_kind kind = ui->trace->names.items[span->name].kind;
    if (rr_kind_is_call(kind) || kind == RR_KIND_SPAN)
        rr_buffer_printf(out, "Self time\t%s\n", rr_text_duration(rr_span_self_ns(span)).text);
    if (span->away_ns)
        rr_buffer_printf(out, "Away\t%s, while other fibers ran\n", rr_text_duration(span->away_ns).text);
    rr_cursor cursor = rr_cursor_over(span->details);
    for (rr_detail detail; rr_details_next(&cursor, &detail);) {
        rr_text_terminal(out, detail.label);
        rr_buffer_byte(out, '\t');
        rr_describe_value(out, ui->trace, &detail);
        rr_buffer_byte(out, '\n');
    }
}

/* A trace names any path that it likes, so only a plain file of a sensible size is read. */
static bool read_file(const char *path, rr_buffer *contents) {
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || file.st_size > LARGEST_SOURCE) return false;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) return false;
    ssize_t size = read(fd, rr_buffer_reserve(contents, (size_t)file.st_size + 1), (size_t)file.st_size);
    close(fd);
    contents->size = (size_t)RR_MAX(size, 0);
    return size > 0;
}

static void add_source_line(rr_buffer *out, rr_bytes line) {
    if (line.size && line.data[line.size - 1] == '\r') line.size--;
    line = rr_utf8_prefix(line, LONGEST_LINE);
    for (const uint8_t *tab; (tab = memchr(line.data, '\t', line.size));) {
        size_t size = (size_t)(tab - line.data);
        rr_text_terminal(out, (rr_bytes){line.data, size});
        rr_buffer_string(out, "  ");
        line = (rr_bytes){tab + 1, line.size - size - 1};
    }
    rr_text_terminal(out, line);
    rr_buffer_byte(out, '\n');
}

void rr_read_source(rr_ui *ui) {
    const rr_name *name = &ui->trace->names.items[ui->selected.bar.name];
    rr_buffer path = {0}, contents = {0};
    rr_bytes directory = directory_of(ui, &ui->selected);
    if (*name->path != '/' && directory.size) {
        rr_buffer_append(&path, directory.data, directory.size);
        rr_buffer_byte(&path, '/');
    }
    rr_buffer_string(&path, name->path);
    ui->source.size = 0;
    ui->source_line = name->line > LINES_BEFORE ? name->line - LINES_BEFORE : 1;
    if (name->line && read_file(rr_buffer_terminated(&path), &contents)) {
        size_t mark = contents.size >= 3 && memcmp(contents.data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
        rr_bytes rest = {contents.data + mark, contents.size - mark};
        for (uint64_t number = 1; rest.size && number < (uint64_t)ui->source_line + LINES_AFTER; number++) {
            rr_bytes line = rr_next_line(&rest);
            if (number >= ui->source_line) add_source_line(&ui->source, line);
        }
    }
    rr_buffer_free(&path);
    rr_buffer_free(&contents);
}
