/* The memory and threads of a call from R. R_alloc() would keep scratch memory until the next
 * garbage collection, so that every epoch touched new pages and caused collections. */
#include <stdlib.h>

#include "base/thread-pool.h"
#include "ffi.h"

/* Larger blocks come from R, which applies mem.maxVSize() and collects garbage before it fails. */
enum { MAX_REUSED_BYTES = 1 << 24 };

/* Precedes each allocation. */
typedef struct allocation {
  struct allocation *previous;
} allocation;

static allocation *last_allocation;
static int scope_depth;
static som_thread_pool thread_pool;

void *allocate_in_scope(size_t bytes) {
  allocation *header = bytes <= MAX_REUSED_BYTES ? malloc(sizeof *header + bytes) : NULL;
  if (header == NULL) return R_alloc(bytes, 1);
  header->previous = last_allocation;
  last_allocation = header;
  return header + 1;
}

som_thread_pool *get_thread_pool(void) { return &thread_pool; }

/* `first_kept` was the last allocation when the scope began. */
static void leave_scope(void *first_kept) {
  while (last_allocation != first_kept) {
    allocation *header = last_allocation;
    last_allocation = header->previous;
    free(header);
  }
  if (--scope_depth == 0) som_stop_threads(&thread_pool);
}

SEXP run_in_scope(SEXP (*routine)(void *), SEXP *arguments) {
  scope_depth++;
  return R_ExecWithCleanup(routine, arguments, leave_scope, last_allocation);
}

/* Calls a function within this routine's scope, so that the routines that it calls share threads.
 */
SEXP ffi_call_with_threads(SEXP function) {
  SEXP result = Rf_eval(PROTECT(Rf_lang1(function)), R_BaseEnv);
  UNPROTECT(1);
  return result;
}
