/* Path patterns, as --only, --except and the readers' filters take them. */
#ifndef RR_BASE_GLOB_H
#define RR_BASE_GLOB_H

#include <stdbool.h>

/* Whether `glob` matches the whole of `path`, in time proportional to the product of their lengths.
 *
 *   *  ?          any characters, or any one, within a folder's or file's name; a leading dot too
 *   [a-z] [!a-z]  one character in or outside a set; ^ also negates
 *   {a,b}         either pattern; these nest
 *   **            as a whole part of the path: any number of folders, or at the end everything below
 *   \             the next character as it is
 *
 * A bracket or brace that is never closed stands for itself. */
bool rr_glob_match(const char *glob, const char *path);

/* The same for a source file of a program that runs in `folder`: either may be absolute, or start from there.
 * No glob matches an empty path. */
bool rr_glob_match_file(const char *glob, const char *path, const char *folder);

#endif
