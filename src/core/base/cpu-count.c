#define _GNU_SOURCE /* NOLINT: sched_getaffinity() */

#include "base/cpu-count.h"

#ifdef _WIN32
#include <pthread.h>

int som_count_cpus(void) { return pthread_num_processors_np(); }

#else
#include <sched.h>
#include <unistd.h>

int som_count_cpus(void) {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  const long cpu_count = sysconf(_SC_NPROCESSORS_ONLN);
  return cpu_count > 0 ? (int)cpu_count : 1;
}
#endif
