#define _DEFAULT_SOURCE /* NOLINT: clocks and signal masks under a strict C standard */

#include "base/thread-pool.h"

#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const double SECONDS_PER_SLICE = 0.15;

struct som_task_queue {
  som_task run;
  void *job;
  size_t count;
  double deadline;
  size_t next_task; /* accessed atomically */
};

static double get_seconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Runs tasks until none is left or the deadline has passed. */
static void run_tasks(som_task_queue *queue, int worker) {
  do {
    const size_t task = __atomic_fetch_add(&queue->next_task, 1, __ATOMIC_RELAXED);
    if (task >= queue->count) break;
    queue->run(queue->job, task, worker);
  } while (get_seconds() < queue->deadline);
}

static void *run_worker(void *argument) {
  som_thread_pool *pool = argument;
  pthread_mutex_lock(&pool->lock);
  while (!pool->stopping) {
    if (pool->open_count == 0) {
      pthread_cond_wait(&pool->has_work, &pool->lock);
      continue;
    }
    som_task_queue *queue = pool->queue;
    const int worker = pool->open_count--;
    pool->busy_count++;
    pthread_mutex_unlock(&pool->lock);
    run_tasks(queue, worker);
    pthread_mutex_lock(&pool->lock);
    pool->open_count = 0;
    if (--pool->busy_count == 0) pthread_cond_signal(&pool->is_idle);
  }
  pthread_mutex_unlock(&pool->lock);
  return NULL;
}

/* Returns whether the thread started. It inherits its creator's signal mask, so blocking all
 * signals here leaves their delivery to the calling thread. */
static bool start_thread(som_thread_pool *pool) {
#ifndef _WIN32
  sigset_t all_signals, previous_mask;
  sigfillset(&all_signals);
  pthread_sigmask(SIG_SETMASK, &all_signals, &previous_mask);
#endif
  const bool started =
      pthread_create(&pool->threads[pool->thread_count], NULL, run_worker, pool) == 0;
#ifndef _WIN32
  pthread_sigmask(SIG_SETMASK, &previous_mask, NULL);
#endif
  return started;
}

/* A forked child inherits the pool's memory but none of its threads. */
static bool owns_threads(const som_thread_pool *pool) { return pool->process_id == getpid(); }

/* If a thread cannot be created, the others take its tasks. */
static void start_threads(som_thread_pool *pool, int thread_count) {
  if (!owns_threads(pool)) {
    memset(pool, 0, sizeof *pool);
    pool->process_id = getpid();
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->has_work, NULL);
    pthread_cond_init(&pool->is_idle, NULL);
  }
  while (pool->thread_count < thread_count && start_thread(pool)) pool->thread_count++;
}

void som_stop_threads(som_thread_pool *pool) {
  if (pool->process_id == 0) return;
  if (owns_threads(pool)) {
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->has_work);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->thread_count; i++) pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->is_idle);
    pthread_cond_destroy(&pool->has_work);
    pthread_mutex_destroy(&pool->lock);
  }
  memset(pool, 0, sizeof *pool);
}

/* The caller is worker 0. It does not wait for a thread that wakes up too late to get a task. */
static void run_slice(som_thread_pool *pool, som_task_queue *queue, int helper_count) {
  start_threads(pool, helper_count);
  pthread_mutex_lock(&pool->lock);
  pool->queue = queue;
  pool->open_count = helper_count;
  pthread_mutex_unlock(&pool->lock);
  if (helper_count >= pool->thread_count) {
    pthread_cond_broadcast(&pool->has_work);
  } else {
    for (int i = 0; i < helper_count; i++) pthread_cond_signal(&pool->has_work);
  }
  run_tasks(queue, 0);
  pthread_mutex_lock(&pool->lock);
  pool->open_count = 0;
  while (pool->busy_count > 0) pthread_cond_wait(&pool->is_idle, &pool->lock);
  pthread_mutex_unlock(&pool->lock);
}

void som_parallel_for(const som_context *context, int worker_count, size_t count, som_task run,
                      void *job) {
  som_task_queue queue = {.run = run, .job = job, .count = count};
  const int helper_count = (count < (size_t)worker_count ? (int)count : worker_count) - 1;
  while (queue.next_task < count) {
    queue.deadline = get_seconds() + SECONDS_PER_SLICE;
    if (helper_count > 0) {
      run_slice(context->pool, &queue, helper_count);
    } else {
      run_tasks(&queue, 0);
    }
    context->check_interrupt();
  }
}

enum { RANGE_SIZE = 8192 };

typedef struct {
  som_range_task run;
  void *job;
  int count;
} range_job;

static void run_range(void *argument, size_t task, int worker) {
  const range_job *ranges = argument;
  const int first = (int)task * RANGE_SIZE;
  ranges->run(ranges->job, first, first + som_min(RANGE_SIZE, ranges->count - first), worker);
}

void som_parallel_ranges(const som_context *context, int count, double cycles_per_index,
                         som_range_task run, void *job) {
  range_job ranges = {run, job, count};
  som_parallel_for(context, som_choose_worker_count(context, count * cycles_per_index),
                   (size_t)som_ceil_div(count, RANGE_SIZE), run_range, &ranges);
}
