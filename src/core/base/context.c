#define _DEFAULT_SOURCE /* NOLINT: madvise() under a strict C standard */

#include "base/context.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

/* Poison the padding around each allocation, or it would hide overruns from AddressSanitizer. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, bytes) ((void)0)
#endif

/* Under ThreadSanitizer, even the smallest job runs on several threads. */
#ifdef __SANITIZE_THREAD__
static const double CYCLES_PER_WORKER = 1;
#else
static const double CYCLES_PER_WORKER = 2.5e5;
#endif

enum { CACHE_LINE = 64 };

void *som_allocate(const som_context *context, size_t count, size_t size) {
  const size_t padding = 2 * (size_t)CACHE_LINE;
  const bool overflows = size > 0 && count > (SIZE_MAX - padding) / size;
  char *memory = context->allocate(overflows ? SIZE_MAX : count * size + padding);
  const size_t offset = CACHE_LINE - (uintptr_t)memory % CACHE_LINE;
  ASAN_POISON_MEMORY_REGION(memory, offset);
  ASAN_POISON_MEMORY_REGION(memory + offset + count * size, padding - offset);
  return memory + offset;
}

int *som_new_sequence(const som_context *context, int count) {
  int *indexes = som_allocate(context, (size_t)count, sizeof *indexes);
  for (int i = 0; i < count; i++) indexes[i] = i;
  return indexes;
}

void som_prefer_large_pages(void *memory, size_t bytes) {
#ifdef MADV_HUGEPAGE
  const size_t page_size = (size_t)2 << 20, offset = page_size - (uintptr_t)memory % page_size;
  if (bytes < offset + page_size) return;
  (void)madvise((char *)memory + offset, (bytes - offset) / page_size * page_size, MADV_HUGEPAGE);
#else
  (void)memory, (void)bytes;
#endif
}

int som_choose_worker_count(const som_context *context, double cycles) {
  const int max_count = som_max(1, som_min(context->thread_count, SOM_MAX_THREADS));
  const double useful_count = cycles / CYCLES_PER_WORKER;
  return useful_count >= max_count ? max_count : som_max(1, (int)useful_count);
}
