#include "trace/format/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/crc32.h"
#include "platform/claim.h"
#include "platform/clock.h"

bool rr_file_write(int fd, rr_bytes bytes) {
    while (bytes.size) {
        ssize_t written = write(fd, bytes.data, bytes.size);
        /* A pipe that Ruby made does not block, for any process that inherits it. */
        if (written < 0 && errno == EAGAIN) poll(&(struct pollfd){fd, POLLOUT, 0}, 1, -1);
        if (written < 0 && (errno == EINTR || errno == EAGAIN)) continue;
        if (written < 0) return false;
        bytes = (rr_bytes){bytes.data + written, bytes.size - (size_t)written};
    }
    return true;
}

int rr_file_claim(const char *path, rr_error *error) {
    int fd = rr_claim_open(path);
    if (fd < 0 && errno == EWOULDBLOCK) {
        rr_fail(error, "cannot write %s: another rrtrace is recording to it", path);
        errno = EWOULDBLOCK;
    } else if (fd < 0) {
        rr_fail_errno(error, "cannot write %s", path);
    }
    return fd;
}

void rr_file_empty(int fd) {
    struct stat file;
    /* A pipe or a device has nothing to empty, and its mode is not ours. */
    if (fstat(fd, &file) != 0 || !S_ISREG(file.st_mode)) return;
    if (file.st_mode & 077) fchmod(fd, 0600); /* fails on file systems without modes, which is harmless */
    int emptied = ftruncate(fd, 0);
    (void)emptied;
}

int rr_file_temporary(void) {
    const char *folder = getenv("TMPDIR");
    rr_buffer path = {0};
    rr_buffer_printf(&path, "%s/rrtrace-XXXXXX", folder && folder[0] ? folder : "/tmp");
    rr_buffer_terminated(&path);
    int fd = mkostemp((char *)path.data, O_CLOEXEC), failure = errno;
    if (fd >= 0) unlink((char *)path.data);
    rr_buffer_free(&path);
    errno = failure;
    return fd;
}

static void seal_part(void *part, size_t size) {
    uint32_t checksum = rr_crc32(0, part, size - sizeof checksum);
    memcpy((char *)part + size - sizeof checksum, &checksum, sizeof checksum);
}

bool rr_file_part_intact(const void *part, size_t size) {
    uint32_t checksum = rr_crc32(0, part, size - sizeof checksum);
    return memcmp((const char *)part + size - sizeof checksum, &checksum, sizeof checksum) == 0;
}

/* A pipe cannot be rewritten, and goes without. */
static void rewrite_part(int fd, void *part, size_t size, off_t offset) {
    seal_part(part, size);
    ssize_t written = pwrite(fd, part, size, offset);
    (void)written;
}

rr_file_start rr_file_start_new(int64_t wall_origin) {
    rr_file_start start = {.header = {.wall_origin = wall_origin, .version = RR_FILE_FIRST_VERSION}};
    memcpy(start.header.magic, RR_FILE_MAGIC, sizeof start.header.magic);
    seal_part(&start.header, sizeof start.header);
    seal_part(&start.status, sizeof start.status);
    seal_part(&start.loss, sizeof start.loss);
    return start;
}

void rr_file_set_version(int fd, int64_t wall_origin, uint32_t version) {
    rr_file_header header = rr_file_start_new(wall_origin).header;
    header.version = version;
    rewrite_part(fd, &header, sizeof header, offsetof(rr_file_start, header));
}

void rr_file_set_status(int fd, int64_t complete_at, uint32_t flags) {
    rr_file_status status = {.complete_at = complete_at, .flags = flags};
    rewrite_part(fd, &status, sizeof status, offsetof(rr_file_start, status));
}

void rr_file_add_loss(int fd, uint64_t records, uint32_t cause) {
    rr_file_loss loss;
    off_t offset = offsetof(rr_file_start, loss);
    if (pread(fd, &loss, sizeof loss, offset) != sizeof loss || !rr_file_part_intact(&loss, sizeof loss))
        return;
    loss.records += records;
    if (cause) loss.cause = cause;
    rewrite_part(fd, &loss, sizeof loss, offset);
}

static uint32_t header_checksum(const uint8_t *block, size_t meta_size) {
    return rr_crc32(rr_crc32(0, block, offsetof(rr_block_header, checksum)), block + sizeof(rr_block_header),
                    meta_size);
}

void rr_block_seal(rr_buffer *block, rr_block_type type, size_t meta_size) {
    size_t body_at = sizeof(rr_block_header) + meta_size;
    size_t body_size = block->size - body_at;
    rr_block_header header = {.magic = RR_BLOCK_MAGIC,
                              .type = (uint16_t)type,
                              .meta_size = (uint16_t)meta_size,
                              .body_size = (uint32_t)body_size,
                              .body_checksum = rr_crc32(0, block->data + body_at, body_size)};
    memcpy(block->data, &header, sizeof header);
    header.checksum = header_checksum(block->data, meta_size);
    memcpy(block->data, &header, sizeof header);
}

bool rr_block_intact(rr_bytes bytes, rr_block_header *header) {
    if (bytes.size < sizeof *header) return false;
    memcpy(header, bytes.data, sizeof *header);
    return header->magic == RR_BLOCK_MAGIC && header->meta_size <= RR_MAX_META &&
           header->body_size <= 2 * RR_MAX_COLUMN && sizeof *header + header->meta_size <= bytes.size &&
           header->checksum == header_checksum(bytes.data, header->meta_size);
}

bool rr_block_read(int fd, const rr_block *block, rr_buffer *body) {
    body->size = 0;
    uint8_t *to = rr_buffer_reserve(body, block->body_size);
    if (pread(fd, to, block->body_size, (off_t)block->body_offset) != (ssize_t)block->body_size) return false;
    body->size = block->body_size;
    return rr_crc32(0, to, body->size) == block->body_checksum;
}
