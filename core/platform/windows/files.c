/* The files of platform/windows/posix.h. */
#include <stdarg.h>

#include "base/memory.h"
#include "platform/windows/win32.h"

enum { SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };

/* The flag lets it open a folder. */
static HANDLE open_handle(const char *path, DWORD rights, DWORD disposition) {
    return CreateFileW(rr_wide_of(path).text, rights, SHARE_ALL, NULL, disposition,
                       FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

int rr_windows_open(const char *path, int flags, ...) {
    DWORD rights = flags & O_RDWR     ? GENERIC_READ | GENERIC_WRITE
                   : flags & O_WRONLY ? GENERIC_WRITE
                                      : GENERIC_READ;
    DWORD disposition = !(flags & O_CREAT) ? OPEN_EXISTING
                        : flags & O_EXCL   ? CREATE_NEW
                        : flags & O_TRUNC  ? CREATE_ALWAYS
                                           : OPEN_ALWAYS;
    return rr_win32_descriptor(open_handle(path, rights, disposition));
}

static int describe(HANDLE handle, struct stat *file) {
    BY_HANDLE_FILE_INFORMATION facts;
    DWORD type = GetFileType(handle);
    *file = (struct stat){.st_mode = type == FILE_TYPE_PIPE ? S_IFIFO : S_IFCHR, .st_ino = (uintptr_t)handle};
    if (type == FILE_TYPE_PIPE || type == FILE_TYPE_CHAR) return 0;
    if (!GetFileInformationByHandle(handle, &facts)) return rr_win32_result(false);
    int64_t written = rr_win32_wall_ns(facts.ftLastWriteTime);
    *file = (struct stat){.st_dev = facts.dwVolumeSerialNumber,
                          .st_ino = (uint64_t)facts.nFileIndexHigh << 32 | facts.nFileIndexLow,
                          .st_mode =
                              (facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? S_IFDIR : S_IFREG) | 0600,
                          .st_size = (int64_t)facts.nFileSizeHigh << 32 | facts.nFileSizeLow,
                          .st_mtime = written / 1000000000,
                          .st_ctim = {written / 1000000000, (long)(written % 1000000000)}};
    return 0;
}

int fstat(int fd, struct stat *file) {
    return describe(rr_win32_handle(fd), file);
}

int stat(const char *path, struct stat *file) {
    HANDLE handle = open_handle(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING);
    if (handle == INVALID_HANDLE_VALUE) return rr_win32_result(false);
    int result = describe(handle, file);
    CloseHandle(handle);
    return result;
}

int rr_windows_access(const char *path, int mode) {
    return _waccess(rr_wide_of(path).text, mode & (R_OK | W_OK));
}

static OVERLAPPED at_offset(int64_t offset) {
    return (OVERLAPPED){.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
}

/* Windows moves the file's position even where an offset is given. A pipe has none, and is refused. */
static ssize_t transfer(int fd, void *bytes, size_t size, int64_t offset, bool writing) {
    HANDLE file = rr_win32_handle(fd);
    LARGE_INTEGER before;
    if (GetFileType(file) != FILE_TYPE_DISK ||
        !SetFilePointerEx(file, (LARGE_INTEGER){0}, &before, FILE_CURRENT)) {
        errno = ESPIPE;
        return -1;
    }
    OVERLAPPED place = at_offset(offset);
    DWORD moved = 0, most = (DWORD)RR_MIN(size, (size_t)1 << 30);
    bool done =
        writing ? WriteFile(file, bytes, most, &moved, &place) : ReadFile(file, bytes, most, &moved, &place);
    int result = rr_win32_result(done || GetLastError() == ERROR_HANDLE_EOF);
    SetFilePointerEx(file, before, NULL, FILE_BEGIN);
    return result < 0 ? -1 : (ssize_t)moved;
}

ssize_t pread(int fd, void *bytes, size_t size, int64_t offset) {
    return transfer(fd, bytes, size, offset, false);
}

ssize_t pwrite(int fd, const void *bytes, size_t size, int64_t offset) {
    return transfer(fd, (void *)bytes, size, offset, true);
}

int ftruncate(int fd, int64_t size) {
    FILE_END_OF_FILE_INFO end = {.EndOfFile.QuadPart = size};
    return rr_win32_result(
        SetFileInformationByHandle(rr_win32_handle(fd), FileEndOfFileInfo, &end, sizeof end));
}

int lockf(int fd, int command, int64_t size) {
    (void)command, (void)size;
    OVERLAPPED place = at_offset(INT64_MAX - 1);
    return rr_win32_result(LockFileEx(rr_win32_handle(fd), LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &place));
}

int mkostemps(char *path, int suffix_size, int flags) {
    uint8_t random[6];
    char *blanks = strchr(path, '\0') - suffix_size - sizeof random;
    for (;;) {
        if (getentropy(random, sizeof random) != 0) return -1;
        for (size_t at = 0; at < sizeof random; at++) blanks[at] = (char)('a' + random[at] % 26);
        int fd = open(path, flags | O_RDWR | O_CREAT | O_EXCL);
        if (fd >= 0 || errno != EEXIST) return fd;
    }
}

int mkdir(const char *path, int mode) {
    (void)mode;
    return rr_win32_result(CreateDirectoryW(rr_wide_of(path).text, NULL));
}

int rr_windows_remove(const char *path) {
    rr_wide wide = rr_wide_of(path);
    return rr_win32_result(RemoveDirectoryW(wide.text) || DeleteFileW(wide.text));
}

int rename(const char *from, const char *to) {
    return rr_win32_result(MoveFileExW(rr_wide_of(from).text, rr_wide_of(to).text,
                                       MOVEFILE_REPLACE_EXISTING | MOVEFILE_COPY_ALLOWED));
}

/* With slashes, as Ruby writes paths. */
char *realpath(const char *path, char *resolved) {
    rr_wide whole;
    char text[PATH_MAX];
    DWORD size = GetFullPathNameW(rr_wide_of(path).text, RR_COUNT(whole.text), whole.text, NULL);
    if (rr_win32_result(size && size < RR_COUNT(whole.text) &&
                        rr_wide_to_utf8(whole.text, text, sizeof text)))
        return NULL;
    for (char *slash = text; (slash = strchr(slash, '\\'));) *slash = '/';
    return resolved ? memcpy(resolved, text, strlen(text) + 1) : rr_copy(text, strlen(text));
}

int scandir(const char *folder, struct dirent ***entries, int (*wanted)(const struct dirent *),
            int (*order)(const struct dirent **, const struct dirent **)) {
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/*", folder);
    WIN32_FIND_DATAW found;
    HANDLE search = FindFirstFileW(rr_wide_of(pattern).text, &found);
    if (search == INVALID_HANDLE_VALUE) return rr_win32_result(false);
    RR_ARRAY(struct dirent *) kept = {0};
    do {
        struct dirent entry;
        if (rr_wide_to_utf8(found.cFileName, entry.d_name, sizeof entry.d_name) &&
            (!wanted || wanted(&entry)))
            *RR_PUSH(kept) = rr_copy(&entry, sizeof entry);
    } while (FindNextFileW(search, &found));
    FindClose(search);
    if (order && kept.count)
        qsort((void *)kept.items, kept.count, sizeof(struct dirent *),
              (int (*)(const void *, const void *))order);
    *entries = kept.items;
    return (int)kept.count;
}

int alphasort(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

int dprintf(int fd, const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return size < 0 ? -1 : write(fd, text, (unsigned)RR_MIN((size_t)size, sizeof text - 1));
}
