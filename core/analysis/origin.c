#include "analysis/origin.h"

#include "base/glob.h"
#include "base/text.h"

static const char DIGITS_AND_DOTS[] = "0123456789.";

static const char *after(const char *text, const char *start) {
    return rr_starts_with(text, start) ? text + strlen(start) : NULL;
}

/* What follows a folder named like "3.4.0" or "3.5.0+0", or NULL if `text` does not start with one. */
static const char *after_version(const char *text) {
    size_t size = strspn(text, "0123456789.+");
    return memchr(text, '.', size) && text[size] == '/' ? text + size + 1 : NULL;
}

/* Installed gems are in NAME-VERSION or NAME-VERSION-PLATFORM, and Bundler's checkouts in NAME-COMMIT. */
static size_t gem_name_size(const char *folder) {
    enum { COMMIT_SIZE = 12 };
    size_t size = strcspn(folder, "/");
    for (size_t at = 1; at < size; at++) {
        if (folder[at] != '-') continue;
        const char *rest = folder + at + 1;
        size_t number = strspn(rest, DIGITS_AND_DOTS);
        if (number && (memchr(rest, '.', number) || rest[number] == '/')) return at;
        if (size - at - 1 == COMMIT_SIZE && strspn(rest, "0123456789abcdef") == COMMIT_SIZE) return at;
    }
    return 0;
}

static bool find_gem(const char *slash, rr_origin *origin) {
    const char *folder = after(slash, "/gems/");
    /* RVM keeps each Ruby's gems under gems/ruby-VERSION. */
    size_t size = folder && strchr(folder, '/') && !(after(folder, "ruby-") && gem_name_size(folder) == 4)
                      ? gem_name_size(folder)
                      : 0;
    if (size) {
        *origin = (rr_origin){RR_ORIGIN_GEM, {(const uint8_t *)folder, size}, strchr(folder, '/') + 1};
        return true;
    }
    /* Distributions install libraries here, without a folder for each. */
    const char *file = after(slash, "/vendor_ruby/");
    if (!file) file = after(slash, "/site_ruby/");
    if (!file) return false;
    if (after_version(file)) file = after_version(file);
    size = strcspn(file, "/.");
    if (size) *origin = (rr_origin){RR_ORIGIN_GEM, {(const uint8_t *)file, size}, file};
    return size != 0;
}

/* RubyGems runs these as Ruby, and keeps them beside the gems' folders. */
static bool find_gemspec(const char *slash, rr_origin *origin) {
    const char *file = after(slash, "/specifications/");
    if (file && after(file, "default/")) file = after(file, "default/");
    const char *ending = file && !strchr(file, '/') ? strrchr(file, '.') : NULL;
    size_t size = ending && strcmp(ending, ".gemspec") == 0 ? gem_name_size(file) : 0;
    if (size) *origin = (rr_origin){RR_ORIGIN_GEM, {(const uint8_t *)file, size}, file};
    return size != 0;
}

static bool find_standard_library(const char *path, const char *slash, rr_origin *origin) {
    const char *file = after(slash, "/ruby/");
    if (!file) return false;
    bool unversioned = after(path, "/usr/share/ruby/") == file || after(path, "/usr/lib64/ruby/") == file;
    /* Version managers also have ruby/VERSION, with the whole installation under it. */
    bool in_lib = strstr(path, "/lib") && strstr(path, "/lib") < slash;
    if (in_lib && after_version(file))
        file = after_version(file);
    else if (!unversioned)
        return false;
    *origin = (rr_origin){RR_ORIGIN_STANDARD_LIBRARY, rr_bytes_of("(standard library)"), file};
    return true;
}

rr_origin rr_origin_of(const char *path) {
    if (!path[0] || after(path, "<internal:"))
        return (rr_origin){RR_ORIGIN_CORE, rr_bytes_of("(core and C)"), path};
    rr_origin origin = {RR_ORIGIN_APPLICATION, rr_bytes_of("(application)"), path};
    /* The last sign counts: gems are installed below Ruby's own folders. */
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        if (!find_gem(slash, &origin) && !find_gemspec(slash, &origin) && origin.kind != RR_ORIGIN_GEM)
            find_standard_library(path, slash, &origin);
    return origin;
}

void rr_origin_short_path(rr_buffer *out, const char *path, rr_bytes directory) {
    rr_origin origin = rr_origin_of(path);
    const char *rest = origin.within;
    if (origin.kind == RR_ORIGIN_GEM && rest != (const char *)origin.name.data) {
        rr_buffer_append(out, origin.name.data, origin.name.size);
        rr_buffer_byte(out, '/');
    } else if (origin.kind == RR_ORIGIN_APPLICATION && directory.size && strlen(path) > directory.size &&
               memcmp(path, directory.data, directory.size) == 0 && path[directory.size] == '/') {
        rest += directory.size + 1;
    }
    rr_buffer_string(out, rest);
}

bool rr_origin_matches(const char *glob, const char *path, rr_bytes directory) {
    if (!path[0]) return false;
    rr_buffer shortened = {0};
    rr_origin_short_path(&shortened, path, directory);
    bool matched = rr_glob_match(glob, path) || rr_glob_match(glob, rr_buffer_terminated(&shortened));
    rr_buffer_free(&shortened);
    return matched;
}
