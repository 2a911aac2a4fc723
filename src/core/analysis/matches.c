#include "analysis/matches.h"

#include <string.h>

enum { BITS_PER_ENTRY = 128, MIN_HASH_BITS = 6, MAX_HASH_BITS = 30 };

typedef struct {
  const double *values;
  uint64_t *bitmap;
  int hash_bits;
  bool *is_match;
} match_job;

/* Adding 0 gives both zeros the same bits. */
static size_t hash_value(double value, int hash_bits) {
  uint64_t bits = 0;
  value += 0.0;
  memcpy(&bits, &value, sizeof bits);
  return (size_t)((bits ^ bits >> 32) * 0x9E3779B97F4A7C15U >> (64 - hash_bits));
}

static void test_range(void *argument, int first, int end, int worker) {
  (void)worker;
  const match_job job = *(const match_job *)argument;
  for (int i = first; i < end; i++) {
    const size_t hash = hash_value(job.values[i], job.hash_bits);
    job.is_match[i] = job.bitmap[hash / 64] >> hash % 64 & 1;
  }
}

int som_find_possible_matches(const som_context *context, const double *values, int value_count,
                              const double *table, int table_count, int *out) {
  match_job job = {values, NULL, MIN_HASH_BITS, som_allocate(context, (size_t)value_count, 1)};
  while (job.hash_bits < MAX_HASH_BITS && (1 << job.hash_bits) / BITS_PER_ENTRY < table_count)
    job.hash_bits++;
  const size_t byte_count = ((size_t)1 << job.hash_bits) / 8;
  job.bitmap = memset(som_allocate(context, byte_count, 1), 0, byte_count);
  for (int i = 0; i < table_count; i++) {
    const size_t hash = hash_value(table[i], job.hash_bits);
    job.bitmap[hash / 64] |= (uint64_t)1 << hash % 64;
  }
  som_parallel_ranges(context, value_count, 4, test_range, &job);
  int count = 0;
  const bool *end = job.is_match + value_count;
  for (const bool *next = job.is_match; (next = memchr(next, true, (size_t)(end - next))); next++)
    out[count++] = (int)(next - job.is_match);
  return count;
}
