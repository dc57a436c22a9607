/* platform/windows/posix.h has what rrtrace uses of it. */
