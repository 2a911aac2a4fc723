/* The execution context, which the embedding program supplies, and the parallel loop. */
#ifndef SOM_CONTEXT_H
#define SOM_CONTEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For small functions whose loops must be specialized on a constant argument. */
#if defined(__GNUC__)
#define SOM_INLINE static inline __attribute__((always_inline))
#else
#define SOM_INLINE static inline
#endif

/* Precedes a loop of constant length whose arrays must stay in registers. */
#if defined(__clang__)
#define SOM_UNROLL _Pragma("unroll")
#elif defined(__GNUC__) && __GNUC__ >= 8
#define SOM_UNROLL _Pragma("GCC unroll 16")
#else
#define SOM_UNROLL
#endif

/* GCC would fuse multiplications into additions across statements, and processors with and without
 * FMA would then give different results. */
#if defined(__GNUC__) && !defined(__clang__)
#define SOM_UNFUSED __attribute__((optimize("fp-contract=off")))
#else
#define SOM_UNFUSED
#endif

#if defined(__GNUC__)
#define SOM_PREFETCH(address) __builtin_prefetch(address)
#else
#define SOM_PREFETCH(address) (void)(address)
#endif

enum { SOM_MAX_THREADS = 256 };

/* How the search narrows down the candidate units; see search/strategy.h. */
typedef enum {
  SOM_STRATEGY_AUTO,
  SOM_STRATEGY_SCAN,
  SOM_STRATEGY_TREE,
  SOM_STRATEGY_PROJECTION,
  SOM_STRATEGY_COUNT
} som_strategy;

/* When to use an optimization. SOM_ALWAYS still requires input that it supports. */
typedef enum { SOM_IF_FASTER, SOM_NEVER, SOM_ALWAYS } som_usage;

typedef struct som_kernel som_kernel;
typedef struct som_thread_pool som_thread_pool;

/* The settings and callbacks of one call into the core.
 *
 * Either callback may longjmp() instead of returning. Both are called on the caller's thread only,
 * and only while no task runs, so a jump leaks nothing. */
typedef struct {
  const som_kernel *kernel;        /* the SIMD routines; see kernels/kernel.h */
  int thread_count;                /* the maximum */
  som_thread_pool *pool;           /* the caller stops its threads; see base/thread-pool.h */
  void *(*allocate)(size_t bytes); /* the caller frees the memory after the core has returned */
  void (*check_interrupt)(void);

  /* These change only the speed, never a result. Zero selects automatically; tests force each. */
  som_strategy strategy;
  som_usage mask_cache;      /* see train/mask-cache.h */
  som_usage blocked_updates; /* see train/blocked-update.h */
  som_usage float_bounds;    /* see search/bounded-search.h */
} som_context;

/* Returns uninitialized memory for `count` elements of `size` bytes. It is aligned to a cache line
 * and shares none with another allocation. */
void *som_allocate(const som_context *context, size_t count, size_t size);

/* Returns the integers from 0 to count - 1. */
int *som_new_sequence(const som_context *context, int count);

/* Requests huge pages for untouched `memory`, to reduce page faults. Does nothing if unsupported.
 */
void som_prefer_large_pages(void *memory, size_t bytes);

/* Returns how many threads are worth starting for a job of about `cycles` CPU cycles; at least 1.
 */
int som_choose_worker_count(const som_context *context, double cycles);

/* The maximum cost of one task, which bounds the latency of an interrupt. */
#define SOM_CYCLES_PER_TASK 2e8

/* Checks for an interrupt at intervals, in a loop on the caller's thread.
 *
 *   pending_cycles  in, out  the cost since the last check; initially 0
 *   cycles                   the cost of this iteration */
static inline void som_check_interrupt(const som_context *context, double *pending_cycles,
                                       double cycles) {
  *pending_cycles += cycles;
  if (*pending_cycles < SOM_CYCLES_PER_TASK / 10) return;
  *pending_cycles = 0;
  context->check_interrupt();
}

/* Calls run(job, task, worker) for tasks 0 to count - 1, in any order, and checks for interrupts in
 * between. `worker` is below `worker_count` and selects scratch memory; no result may depend on it.
 * A task should take well under 0.1 seconds. */
typedef void (*som_task)(void *job, size_t task, int worker);
void som_parallel_for(const som_context *context, int worker_count, size_t count, som_task run,
                      void *job);

/* As som_parallel_for(), on ranges that cover the indexes 0 to count - 1. `worker` is below
 * som_choose_worker_count() of the total cycles. */
typedef void (*som_range_task)(void *job, int first, int end, int worker);
void som_parallel_ranges(const som_context *context, int count, double cycles_per_index,
                         som_range_task run, void *job);

static inline int som_min(int a, int b) { return a < b ? a : b; }
static inline int som_max(int a, int b) { return a > b ? a : b; }

/* `bits` must not be 0. */
static inline int som_count_trailing_zeros(uint64_t bits) {
#ifdef __GNUC__
  return __builtin_ctzll(bits);
#else
  int position = 0;
  while (!(bits >> position & 1)) position++;
  return position;
#endif
}

static inline int som_count_bits(uint64_t bits) {
#ifdef __GNUC__
  return __builtin_popcountll(bits);
#else
  int count = 0;
  for (; bits != 0; bits &= bits - 1) count++;
  return count;
#endif
}

/* Returns count / size, rounded up. */
static inline int som_ceil_div(int count, int size) { return count / size + (count % size != 0); }

#endif
