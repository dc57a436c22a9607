/* Without Bootsnap, searching the load path is a large part of a boot, and searching it twice would show. So
 * each folder is listed once, and only those that had a fitting entry are tried.
 *
 * Ruby's functions for paths can raise, so these are bytes. */
#include "sources/loads/files.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"
#include "base/text.h"
#include "vm/frames.h"

#ifdef __APPLE__
static const char LIBRARY[] = ".bundle";
#else
static const char LIBRARY[] = ".so";
#endif

/* Keys are a folder's hash, alone once it has been listed, and mixed with that of each entry's stem. */
static rr_map listed;
static rr_buffer found;

/* Folders with their links resolved. Ruby keeps them too, until the load path changes. */
static struct {
    rr_map by_folder;
    rr_interner paths;
    uint64_t load_path; /* a hash of it */
} resolved;

static rr_bytes bytes_in(VALUE string) {
    return (rr_bytes){(const uint8_t *)RSTRING_PTR(string), (size_t)RSTRING_LEN(string)};
}

/* Adds to an absolute path as File.expand_path does, which takes ".." by its spelling. */
static void add_steps(rr_buffer *path, const char *steps) {
    for (size_t size; *steps; steps += size + (steps[size] == '/')) {
        size = strcspn(steps, "/");
        if (size == 2 && rr_starts_with(steps, "..")) {
            while (path->size && path->data[--path->size] != '/') continue;
        } else if (size > 1 || (size == 1 && *steps != '.')) {
            if (path->size || !rr_path_is_absolute(steps)) rr_buffer_byte(path, '/');
            rr_buffer_append(path, steps, size);
        }
    }
}

static const char *expand(const char *name, const char *ending) {
    found.size = 0;
    bool at_home = rr_starts_with(name, "~/") && getenv("HOME");
    char *current = at_home || rr_path_is_absolute(name) ? NULL : getcwd(NULL, 0);
    add_steps(&found, at_home ? getenv("HOME") : current ? current : "");
    free(current);
    add_steps(&found, name + at_home);
    rr_buffer_string(&found, ending);
    return rr_buffer_terminated(&found);
}

static const char *join(rr_bytes folder, const char *name, const char *ending) {
    found.size = 0;
    rr_buffer_printf(&found, "%.*s/%s%s", (int)folder.size, (const char *)folder.data, name, ending);
    return rr_buffer_terminated(&found);
}

static const char *if_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode) ? path : NULL;
}

/* "json" for "json.rb" and for "json/ext" */
static uint64_t stem_hash(const char *path) {
    return rr_bytes_hash((rr_bytes){(const uint8_t *)path, strcspn(path, "./")}) | 1;
}

static bool had_entry(rr_bytes folder, uint64_t stem) {
    uint64_t key = rr_bytes_hash(folder);
    if (!rr_map_get(&listed, key)) {
        rr_map_set(&listed, key, 1);
        struct dirent **entries = NULL;
        for (int count = scandir(join(folder, "", ""), &entries, NULL, NULL); count-- > 0;
             free(entries[count]))
            rr_map_set(&listed, key ^ stem_hash(entries[count]->d_name), 1);
        free((void *)entries);
    }
    return rr_map_get(&listed, key ^ stem);
}

static void forget_resolved(void) {
    rr_map_free(&resolved.by_folder);
    rr_interner_free(&resolved.paths);
}

static void follow_load_path(VALUE folders) {
    uint64_t hash = rr_bytes_hash(
        (rr_bytes){(const uint8_t *)RARRAY_CONST_PTR(folders), (size_t)RARRAY_LEN(folders) * sizeof(VALUE)});
    if (hash != resolved.load_path) forget_resolved();
    resolved.load_path = hash;
}

/* It costs a system call for each step of the path. A relative folder moves with the current one. */
static const char *resolve(rr_bytes folder) {
    const char *given = join(folder, "", "");
    uint64_t key = rr_bytes_hash(folder);
    uint64_t known = rr_path_is_absolute(given) ? rr_map_get(&resolved.by_folder, key) : 0;
    if (!known) {
        char *real = realpath(given, NULL);
        if (!real) return NULL;
        known = rr_intern(&resolved.paths, (rr_bytes){(const uint8_t *)real, strlen(real) + 1}) + 1;
        free(real);
        rr_map_set(&resolved.by_folder, key, known);
    }
    return (const char *)rr_interned(&resolved.paths, (uint32_t)(known - 1)).data;
}

/* Ruby resolves the links in the folder's path, and not those below it. */
static const char *found_in(rr_bytes folder, const char *name, const char *ending) {
    const char *real = resolve(folder);
    if (!real) return NULL;
    found.size = 0;
    add_steps(&found, real);
    add_steps(&found, name);
    rr_buffer_string(&found, ending);
    return rr_buffer_terminated(&found);
}

static const char *search(const char *name, const char *ending, bool by_listing) {
    VALUE folders = rb_gv_get("$:");
    follow_load_path(folders);
    uint64_t stem = stem_hash(name);
    for (long at = 0; at < RARRAY_LEN(folders); at++) {
        VALUE folder = RARRAY_AREF(folders, at);
        if (RB_TYPE_P(folder, T_OBJECT)) folder = rb_attr_get(folder, rb_intern("@path")); /* a Pathname */
        if (!RB_TYPE_P(folder, T_STRING) || (by_listing && !had_entry(bytes_in(folder), stem))) continue;
        if (if_file(join(bytes_in(folder), name, ending))) return found_in(bytes_in(folder), name, ending);
    }
    return NULL;
}

static bool has_own_place(const char *name) {
    return rr_path_is_absolute(name) || name[0] == '~' || rr_starts_with(name, "./") ||
           rr_starts_with(name, "../");
}

static const char *find(const char *name, const char *ending, bool by_listing) {
    return has_own_place(name) ? if_file(expand(name, ending)) : search(name, ending, by_listing);
}

/* The VM may let another thread run, which would use `found`. */
static bool is_loaded(const char *name, const char *ending) {
    VALUE feature =
        has_own_place(name) ? rb_str_new_cstr(expand(name, ending)) : rb_sprintf("%s%s", name, ending);
    bool loaded = rb_feature_provided(RSTRING_PTR(feature), NULL);
    RB_GC_GUARD(feature);
    return loaded;
}

/* A Ruby file anywhere on the path comes before a library. A folder may have gained the file since it was
 * listed. */
static const char *find_feature(const char *name, bool in_ruby, bool as_library) {
    if (in_ruby && is_loaded(name, ".rb")) return NULL;
    for (int by_listing = 1; by_listing >= 0; by_listing--) {
        const char *file = in_ruby ? find(name, ".rb", by_listing) : NULL;
        if (!file && as_library) {
            if (is_loaded(name, ".so")) return NULL;
            file = find(name, LIBRARY, by_listing);
        }
        if (file) return file;
    }
    return NULL;
}

const char *rr_file_to_require(const char *feature) {
    const char *ending = strrchr(feature, '.');
    bool in_ruby = ending && strcmp(ending, ".rb") == 0;
    bool as_library = ending && (strcmp(ending, ".so") == 0 || strcmp(ending, LIBRARY) == 0);
    VALUE name = rb_str_new(feature, in_ruby || as_library ? ending - feature : (long)strlen(feature));
    const char *file = find_feature(RSTRING_PTR(name), !as_library, !in_ruby);
    RB_GC_GUARD(name);
    return file;
}

static VALUE calling_file(void) {
    const rr_vm_stack *stack = rr_vm_stack_current();
    rr_vm_place place;
    for (const rr_stack_frame *frame = stack->top; frame < rr_vm_stack_end(stack); frame++) {
        if (!rr_vm_place_of(frame, &place) || !place.code) continue;
        VALUE real = rb_profile_frame_absolute_path((VALUE)place.code);
        return NIL_P(real) ? rb_profile_frame_path((VALUE)place.code) : real;
    }
    return Qnil;
}

const char *rr_file_to_require_relative(const char *feature) {
    if (rr_path_is_absolute(feature)) return rr_file_to_require(feature);
    VALUE caller = calling_file();
    if (!RB_TYPE_P(caller, T_STRING)) return NULL;
    expand(RSTRING_PTR(caller), "");
    add_steps(&found, "..");
    add_steps(&found, feature);
    VALUE absolute = rb_str_new_cstr(rr_buffer_terminated(&found));
    const char *file = rr_file_to_require(RSTRING_PTR(absolute));
    RB_GC_GUARD(absolute);
    return file;
}

const char *rr_file_to_load(const char *file) {
    const char *on_path = has_own_place(file) ? NULL : search(file, "", false);
    return on_path ? on_path : if_file(expand(file, ""));
}

void rr_files_forget(void) {
    rr_map_free(&listed);
    forget_resolved();
}
