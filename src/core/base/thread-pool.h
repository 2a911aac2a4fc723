/* The worker threads of som_parallel_for(). They start on demand and wait between loops. */
#ifndef SOM_THREAD_POOL_H
#define SOM_THREAD_POOL_H

#include <pthread.h>

#include "base/context.h"

typedef struct som_task_queue som_task_queue;

/* A zeroed pool is valid and has no threads. Only one thread may pass it to the functions here. */
struct som_thread_pool {
  long process_id; /* of the process that started the threads; 0 if there are none */
  int thread_count;
  pthread_t threads[SOM_MAX_THREADS];
  pthread_mutex_t lock; /* guards the fields below */
  pthread_cond_t has_work, is_idle;
  som_task_queue *queue;
  int open_count; /* the workers that may still join `queue` */
  int busy_count; /* those that have joined it and not yet finished */
  bool stopping;
};

/* Joins the pool's threads, and leaves it zeroed. */
void som_stop_threads(som_thread_pool *pool);

#endif
