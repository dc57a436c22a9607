#include "platform/process.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "platform/windows/win32.h"

#include <shellapi.h>

enum { MOST_FDS = 3 + RR_LAUNCH_MAX_FDS };

/* So that the C runtime reads the same word back: only a quote, and the backslashes before one, are special.
 */
static void append_word(rr_buffer *line, const char *word) {
    rr_buffer_string(line, line->size ? " \"" : "\"");
    for (size_t backslashes = 0;; word++) {
        for (size_t more = *word == '"' ? backslashes + 1 : *word ? 0 : backslashes; more > 0; more--)
            rr_buffer_byte(line, '\\');
        if (!*word) break;
        backslashes = *word == '\\' ? backslashes + 1 : 0;
        rr_buffer_byte(line, (uint8_t)*word);
    }
    rr_buffer_byte(line, '"');
}

/* The table from which a child's C runtime takes its descriptors: a count, their flags, and their handles. */
static void describe_descriptors(rr_buffer *table, const HANDLE *handles, int count) {
    enum { OPEN = 1, PIPE = 8, DEVICE = 64 };
    rr_buffer_append(table, &count, sizeof count);
    for (int fd = 0; fd < count; fd++) {
        DWORD type = GetFileType(handles[fd]);
        rr_buffer_byte(table, OPEN | (type == FILE_TYPE_PIPE ? PIPE : type == FILE_TYPE_CHAR ? DEVICE : 0));
    }
    rr_buffer_append(table, (const void *)handles, (size_t)count * sizeof(HANDLE));
}

static HANDLE inheritable(int fd) {
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
    HANDLE copy, self = GetCurrentProcess();
    if (fd >= 0 && DuplicateHandle(self, rr_win32_handle(fd), self, &copy, 0, TRUE, DUPLICATE_SAME_ACCESS))
        return copy;
    return CreateFileW(L"NUL", GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, &inherited,
                       OPEN_EXISTING, 0, NULL);
}

/* A bare name is looked for on the PATH, and not in the current folder as Windows would. */
static bool find_program(const char *name, rr_wide *found) {
    rr_wide folders = {L"."};
    if (!strpbrk(name, "/\\")) GetEnvironmentVariableW(L"PATH", folders.text, RR_COUNT(folders.text));
    return SearchPathW(folders.text, rr_wide_of(name).text, L".exe", RR_COUNT(found->text), found->text,
                       NULL) > 0;
}

/* The child gets `fds` as its descriptors from 0, where -1 is the null device, and nothing else. NULL on
 * failure. */
static HANDLE start(char *const argv[], const int *fds, int count) {
    HANDLE handles[MOST_FDS];
    rr_buffer line = {0}, table = {0};
    for (int fd = 0; fd < count; fd++) handles[fd] = inheritable(fds[fd]);
    for (char *const *word = argv; *word; word++) append_word(&line, *word);
    describe_descriptors(&table, handles, count);

    SIZE_T size = 0;
    InitializeProcThreadAttributeList(NULL, 1, 0, &size);
    STARTUPINFOEXW setup = {{.cb = sizeof setup,
                             .cbReserved2 = (WORD)table.size,
                             .lpReserved2 = table.data,
                             .dwFlags = STARTF_USESTDHANDLES,
                             .hStdInput = handles[0],
                             .hStdOutput = handles[1],
                             .hStdError = handles[2]},
                            rr_alloc(size)};
    PROCESS_INFORMATION child = {0};
    rr_wide program, words = rr_wide_of(rr_buffer_terminated(&line));
    InitializeProcThreadAttributeList(setup.lpAttributeList, 1, 0, &size);
    UpdateProcThreadAttribute(setup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, (void *)handles,
                              (size_t)count * sizeof(HANDLE), NULL, NULL);
    if (!rr_win32_result(
            find_program(argv[0], &program) &&
            CreateProcessW(program.text, words.text, NULL, NULL, TRUE,
                           DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP | EXTENDED_STARTUPINFO_PRESENT, NULL,
                           NULL, &setup.StartupInfo, &child)))
        CloseHandle(child.hThread);
    DeleteProcThreadAttributeList(setup.lpAttributeList);
    free(setup.lpAttributeList);
    for (int fd = 0; fd < count; fd++) CloseHandle(handles[fd]);
    rr_buffer_free(&line);
    rr_buffer_free(&table);
    return child.hProcess;
}

bool rr_process_launch(char *const argv[], const int *fds, size_t count, rr_error *error) {
    int all[MOST_FDS] = {-1, -1, -1};
    for (size_t at = 0; at < count; at++) all[3 + at] = fds[at];
    HANDLE child = start(argv, all, 3 + (int)count);
    if (child) CloseHandle(child);
    return child || rr_fail_errno(error, "cannot start %s", argv[0]);
}

bool rr_process_start(char *const argv[], rr_error *error) {
    return rr_process_launch(argv, NULL, 0, error);
}

void rr_process_open_address(const char *address) {
    ShellExecuteW(NULL, L"open", rr_wide_of(address).text, NULL, NULL, SW_SHOWNORMAL);
}

bool rr_process_output(char *const argv[], void (*read_all)(int fd, void *context), void *context) {
    int ends[2];
    DWORD status = 1;
    if (!rr_process_pipe(ends)) return false;
    HANDLE child = start(argv, (int[]){-1, ends[1], -1}, 3);
    close(ends[1]);
    read_all(ends[0], context);
    close(ends[0]);
    if (!child) return false;
    WaitForSingleObject(child, INFINITE);
    GetExitCodeProcess(child, &status);
    CloseHandle(child);
    return status == 0;
}

bool rr_process_pipe(int ends[2]) {
    return _pipe(ends, 4096, _O_BINARY | _O_NOINHERIT) == 0;
}

/* Only the descriptors that a start names are inherited. */
bool rr_process_keep_to_itself(int fd) {
    return rr_win32_handle(fd) != INVALID_HANDLE_VALUE;
}

char **rr_process_prepare(char **argv) {
    int count = 0;
    wchar_t **words = CommandLineToArgvW(GetCommandLineW(), &count);
    argv = (char **)rr_alloc(((size_t)count + 1) * sizeof *argv);
    for (int at = 0; at < count; at++) {
        size_t size = 3 * wcslen(words[at]) + 1;
        rr_wide_to_utf8(words[at], argv[at] = rr_alloc(size), size);
    }
    LocalFree((void *)words);
    setvbuf(stderr, NULL, _IONBF, 0); /* or it is buffered unless it is a console */
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        DWORD mode;
        _setmode(fd, _O_BINARY);
        if (!GetConsoleMode(rr_win32_handle(fd), &mode)) continue;
        SetConsoleMode(rr_win32_handle(fd), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
        SetConsoleOutputCP(CP_UTF8);
    }
    return argv;
}

void rr_process_allow_many_files(void) {}

int rr_process_watch(int pid) {
    (void)pid;
    return -1;
}

bool rr_process_alive(int pid, int watch) {
    (void)watch;
    HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, (DWORD)pid);
    if (!process) return false;
    bool alive = WaitForSingleObject(process, 0) == WAIT_TIMEOUT;
    CloseHandle(process);
    return alive;
}
