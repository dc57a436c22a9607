#include "export/spool.h"

#include <unistd.h>

#include "trace/format/file.h"

enum { BUDGET = 8 << 20, COPY_SIZE = 1 << 18 };

static const char cannot_spool[] = "cannot keep the export's temporary file (TMPDIR says where it goes)";

static bool open_file(rr_spool *spool) {
    spool->fd = rr_file_temporary();
    spool->has_file = spool->fd >= 0;
    if (!spool->has_file) rr_output_fail(spool->out, cannot_spool);
    return spool->has_file;
}

static void store(rr_spool *spool, rr_spool_array *array) {
    if (spool->out->failure || (!spool->has_file && !open_file(spool))) return;
    if (!rr_file_write(spool->fd, rr_buffer_bytes(&array->rest))) rr_output_fail(spool->out, cannot_spool);
    *RR_PUSH(array->stored) = (rr_spool_extent){spool->file_size, array->rest.size};
    spool->file_size += array->rest.size;
}

static void store_all(rr_spool *spool) {
    for (size_t at = 0; at < spool->arrays.count; at++) {
        rr_spool_array *array = &spool->arrays.items[at];
        if (array->rest.size) store(spool, array);
        rr_buffer_free(&array->rest);
    }
    spool->held = 0;
}

rr_json *rr_spool_item(rr_spool *spool, size_t index) {
    if (spool->arrays.count) spool->held += spool->arrays.items[spool->last].rest.size - spool->last_size;
    /* Storing goes through every array, so it must happen less often as they get more. */
    if (spool->held > BUDGET + 16 * spool->arrays.count) store_all(spool);
    rr_spool_array *array = RR_AT(spool->arrays, index);
    spool->last = index;
    spool->last_size = array->rest.size;
    spool->item = (rr_json){.out = &array->rest, .comma_due = array->items++ > 0};
    return &spool->item;
}

uint64_t rr_spool_count(const rr_spool *spool, size_t index) {
    return index < spool->arrays.count ? spool->arrays.items[index].items : 0;
}

static void copy_out(rr_spool *spool, rr_spool_extent extent) {
    rr_output *out = spool->out;
    while (extent.size && !out->failure) {
        size_t size = RR_MIN(extent.size, COPY_SIZE);
        ssize_t got = pread(spool->fd, rr_buffer_reserve(&out->bytes, size), size, (off_t)extent.offset);
        if (got <= 0) {
            rr_output_fail(out, cannot_spool);
            return;
        }
        out->bytes.size += (size_t)got;
        extent = (rr_spool_extent){extent.offset + (size_t)got, extent.size - (size_t)got};
        rr_output_pass(out);
    }
}

void rr_spool_write(rr_spool *spool, const char *key, size_t index) {
    rr_json *json = &spool->out->json;
    rr_json_array(json, key);
    if (index < spool->arrays.count) {
        const rr_spool_array *array = &spool->arrays.items[index];
        for (size_t at = 0; at < array->stored.count; at++) copy_out(spool, array->stored.items[at]);
        rr_buffer_append(json->out, array->rest.data, array->rest.size);
    }
    rr_json_end_array(json);
    rr_output_pass(spool->out);
}

void rr_spool_free(rr_spool *spool) {
    for (size_t at = 0; at < spool->arrays.count; at++) {
        free(spool->arrays.items[at].stored.items);
        rr_buffer_free(&spool->arrays.items[at].rest);
    }
    free(spool->arrays.items);
    if (spool->has_file) close(spool->fd);
}
