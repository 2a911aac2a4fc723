#define _GNU_SOURCE /* NOLINT: _SC_PHYS_PAGES */

#include "base/memory-limit.h"

#include <math.h>

#if defined(_WIN32)
#include <windows.h>

double som_get_memory_limit(void) {
  MEMORYSTATUSEX status = {.dwLength = sizeof status};
  return GlobalMemoryStatusEx(&status) ? (double)status.ullTotalPhys : INFINITY;
}

#else
#include <sys/resource.h>
#include <unistd.h>

/* The system reports an absent limit as zero or less. */
static double apply_limit(double bytes, double limit) {
  return limit > 0 ? fmin(bytes, limit) : bytes;
}

double som_get_memory_limit(void) {
  double bytes = INFINITY;
#ifdef _SC_PHYS_PAGES
  bytes = apply_limit(bytes, (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE));
#endif
  struct rlimit limit;
  if (getrlimit(RLIMIT_AS, &limit) == 0) bytes = apply_limit(bytes, (double)limit.rlim_cur);
  if (getrlimit(RLIMIT_DATA, &limit) == 0) bytes = apply_limit(bytes, (double)limit.rlim_cur);
  return bytes;
}
#endif
