#include "why/line_texts.h"

#include <ctype.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "analysis/describe.h"
#include "base/text.h"
#include "platform/clock.h"
#include "platform/process.h"

enum { LARGEST_FILE = 1 << 20, LONGEST_LINE = 200, SHORTEST_COMMIT = 7, MOST_FILES = 4096 };

static void read_all(int fd, void *into) {
    rr_buffer *text = into;
    enum { STEP = 1 << 14 };
    for (ssize_t size;
         text->size < LARGEST_FILE && (size = read(fd, rr_buffer_reserve(text, STEP), STEP)) > 0;)
        text->size += (size_t)size;
}

static void read_from_disk(rr_source_copy *file, const char *path) {
    struct stat status;
    int fd = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0) return;
    read_all(fd, &file->text);
    file->changed_at = rr_clock_file_changed_ns(&status);
    close(fd);
}

/* `object` is "COMMIT:./PATH". */
static void read_from_git(rr_source_copy *file, const char *object) {
    char *command[] = {"git", "cat-file", "blob", (char *)object, NULL};
    if (!rr_process_output(command, read_all, &file->text)) file->text.size = 0;
}

static const rr_source_copy *file_for(rr_line_texts *sources, rr_buffer *key,
                                      void (*read_it)(rr_source_copy *file, const char *key)) {
    static const rr_source_copy none;
    uint32_t id;
    if (rr_interner_find(&sources->keys, rr_buffer_bytes(key), &id)) return &sources->files.items[id];
    if (sources->files.count >= MOST_FILES) return &none;
    rr_intern(&sources->keys, rr_buffer_bytes(key));
    rr_source_copy *file = RR_PUSH(sources->files);
    read_it(file, rr_buffer_terminated(key));
    return file;
}

static bool is_this_host(rr_bytes host) {
    struct utsname machine;
    return uname(&machine) == 0 && rr_bytes_equal(host, rr_bytes_of(machine.nodename));
}

/* An older trace does not say when its process began, unless it began with the trace. */
static int64_t loaded_at(const rr_trace *trace) {
    rr_bytes facts = trace->processes.items[0].details;
    rr_detail time;
    if (rr_details_find(facts, "loaded_at", RR_DETAIL_INT, &time)) return time.number;
    return rr_bytes_equal(rr_describe_text(facts, "mode"), rr_bytes_of("flight")) ? 0 : trace->wall_origin;
}

static bool is_commit(rr_bytes revision) {
    for (size_t at = 0; at < revision.size; at++)
        if (!isxdigit(revision.data[at])) return false;
    return revision.size >= SHORTEST_COMMIT;
}

static rr_bytes text_of(rr_line_texts *sources, const rr_trace *trace, const char *path) {
    rr_bytes facts = trace->processes.items[0].details, folder = rr_describe_directory(trace), text = {0};
    rr_bytes revision = rr_describe_text(facts, "revision");
    if (folder.size && strlen(path) > folder.size && memcmp(path, folder.data, folder.size) == 0 &&
        path[folder.size] == '/')
        path += folder.size + 1;
    rr_buffer key = {0};
    if (is_this_host(rr_describe_text(facts, "host"))) {
        if (!rr_path_is_absolute(path))
            rr_buffer_printf(&key, "%.*s/", (int)folder.size, folder.size ? (const char *)folder.data : "");
        rr_buffer_string(&key, path);
        const rr_source_copy *file = file_for(sources, &key, read_from_disk);
        if (file->changed_at < loaded_at(trace)) text = rr_buffer_bytes(&file->text);
    } else if (sources->asks_git && is_commit(revision) && !rr_path_is_absolute(path)) {
        rr_buffer_printf(&key, "%.*s:./%s", (int)revision.size, revision.data, path);
        text = rr_buffer_bytes(&file_for(sources, &key, read_from_git)->text);
    }
    rr_buffer_free(&key);
    return text;
}

rr_bytes rr_line_texts_find(rr_line_texts *sources, const rr_trace *trace, const char *path, uint32_t line) {
    static const char MARK[] = "\xEF\xBB\xBF";
    rr_bytes text = line ? text_of(sources, trace, path) : (rr_bytes){0};
    if (!text.size) return text;
    const uint8_t *start = text.data, *last = text.data + text.size, *end;
    if (text.size >= strlen(MARK) && memcmp(start, MARK, strlen(MARK)) == 0) start += strlen(MARK);
    for (; (end = memchr(start, '\n', (size_t)(last - start))) && line > 1; line--) start = end + 1;
    if (line > 1) return (rr_bytes){0};
    if (!end) end = last;
    while (start < end && isspace(*start)) start++;
    while (end > start && isspace(end[-1])) end--;
    return rr_utf8_prefix((rr_bytes){start, (size_t)(end - start)}, LONGEST_LINE);
}

void rr_line_texts_free(rr_line_texts *sources) {
    for (size_t at = 0; at < sources->files.count; at++) rr_buffer_free(&sources->files.items[at].text);
    free(sources->files.items);
    rr_interner_free(&sources->keys);
}
