#include "ui/model/source.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "ui/widgets/print.h"
#include "wire/details.h"

enum { LARGEST_SOURCE = 8 << 20, LINES_BEFORE = 2, LINES_AFTER = 60, LONGEST_LINE = 400 };

rr_bytes rr_directory_of(const rr_trace *trace, uint32_t process) {
    rr_detail directory;
    rr_bytes details = trace->processes.items[process].details;
    return rr_details_find(details, "directory", RR_DETAIL_TEXT, &directory) ? directory.bytes
                                                                             : (rr_bytes){0};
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

void rr_read_source(rr_source_lines *source, const rr_trace *trace, uint32_t process, uint32_t id) {
    const rr_name *name = &trace->names.items[id];
    source->name = id;
    rr_buffer path = {0}, contents = {0};
    rr_bytes directory = rr_directory_of(trace, process);
    if (!rr_path_is_absolute(name->path) && directory.size) {
        rr_buffer_append(&path, directory.data, directory.size);
        rr_buffer_byte(&path, '/');
    }
    rr_buffer_string(&path, name->path);
    source->text.size = 0;
    source->first_line = name->line > LINES_BEFORE ? name->line - LINES_BEFORE : 1;
    if (name->line && read_file(rr_buffer_terminated(&path), &contents)) {
        size_t mark = contents.size >= 3 && memcmp(contents.data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
        rr_bytes rest = {contents.data + mark, contents.size - mark};
        for (uint64_t number = 1; rest.size && number < (uint64_t)source->first_line + LINES_AFTER;
             number++) {
            rr_bytes line = rr_next_line(&rest);
            if (number >= source->first_line) add_source_line(&source->text, line);
        }
    }
    rr_buffer_free(&path);
    rr_buffer_free(&contents);
}
