#include "export/output.h"

#include <errno.h>

#include "trace/format/file.h"

void rr_output_init(rr_output *output, int fd, bool gzip) {
    *output = (rr_output){.json.out = &output->bytes, .fd = fd, .gzip = gzip ? rr_gzip_new() : NULL};
}

void rr_output_fail(rr_output *output, const char *failed_to) {
    if (output->failure) return;
    output->failure = errno ? errno : EIO;
    output->failed_to = failed_to;
}

static void send(rr_output *output, bool last) {
    rr_bytes bytes = rr_buffer_bytes(&output->bytes);
    output->size += bytes.size;
    output->bytes.size = 0;
    if (output->failure) return;
    if (output->gzip) bytes = rr_gzip_pack(output->gzip, bytes, last);
    if (!rr_file_write(output->fd, bytes)) rr_output_fail(output, "cannot write the export");
}

void rr_output_flush(rr_output *output) {
    send(output, false);
}

void rr_output_finish(rr_output *output) {
    send(output, true);
    if (output->gzip) rr_gzip_free(output->gzip);
    rr_buffer_free(&output->bytes);
}
