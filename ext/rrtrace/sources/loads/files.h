/* Which file a `require` or `load` is about to read. A span is named at its start, and Ruby does not say
 * until the file has been compiled. For the main Ractor, in a method. */
#ifndef RR_SOURCES_LOADS_FILES_H
#define RR_SOURCES_LOADS_FILES_H

/* Each gives an absolute path, which is valid until the next call, or NULL if nothing will be loaded. */
const char *rr_file_to_require(const char *feature);
const char *rr_file_to_require_relative(const char *feature);
const char *rr_file_to_load(const char *file);

/* Forgets what it knows of the load path's folders. */
void rr_files_forget(void);

#endif
