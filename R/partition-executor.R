# The data-source interface. An executor runs map-reduce passes over the partitions of a table,
# whether they are in memory, read by this process, on cluster workers or in Spark.
#
# Every executor has a `checkpoint` (or NULL) and `row_counts`, and implements map_reduce(),
# cache_rows(), close_executor(), scan_schema() and scan_rows().

# Returns an executor for `x`, which the caller must close. `pass_count` is the number of passes
# that the progress bar expects. See new_task() for `is_batched`. A table in memory uses only
# `threads`.
open_executor <- function(x, threads = NULL, cluster = NULL, progress = FALSE, pass_count = 1,
                          checkpoint = NULL, is_batched = TRUE) {
  if (!is_partitioned(x)) {
    return(new_memory_executor(new_partition(x), new_context(threads)))
  }
  x <- as_parts(x)
  backend <- if (!is.null(x$spark)) {
    if (!is.null(cluster)) abort("Spark has its own workers. Omit `cluster`.")
    new_spark_backend(x, threads)
  } else if (!is.null(cluster)) {
    new_cluster_backend(x, cluster, threads)
  } else {
    new_local_backend(x, threads)
  }
  # Batches depend on the ranges of the workers, and a checkpoint must fit any cluster.
  is_batched <- is_batched && is.null(checkpoint)
  new_partition_executor(backend, new_progress(progress, pass_count), checkpoint, is_batched)
}

# Runs one pass and returns the reduced value. See new_task() for `mapper`, `reducer`, `job` and
# `is_sufficient`. Empty partitions are skipped, and the value is NULL if all are empty, but a table
# in memory is always mapped. A partition that differs from an earlier pass is an error.
map_reduce <- function(executor, mapper, reducer, job = NULL, is_sufficient = NULL) {
  UseMethod("map_reduce")
}

# Offers the executor the training `rows` that were prepared from it and their `bmus`, so that later
# passes need not compute them again.
cache_rows <- function(executor, rows, bmus) {
  UseMethod("cache_rows")
}

close_executor <- function(executor) {
  UseMethod("close_executor")
}

# Tables in memory ---------------------------------------------------------------------------------

# An executor with a single partition, whose caches persist between passes.
new_memory_executor <- function(partition, context) {
  executor <- list(partition = partition, context = context, checkpoint = NULL, row_counts = NULL)
  class(executor) <- "memory_executor"
  executor
}

#' @export
map_reduce.memory_executor <- function(executor, mapper, reducer, job = NULL,
                                       is_sufficient = NULL) {
  mapper(executor$partition, job, executor$context)
}

#' @export
cache_rows.memory_executor <- function(executor, rows, bmus) {
  list2env(list(rows = rows, bmus = bmus), executor$partition)
  invisible()
}

#' @export
close_executor.memory_executor <- function(executor) {
  invisible()
}

# Partitioned tables -------------------------------------------------------------------------------

# A mutable executor that reads the partitions in each pass.
#
#   backend            `run(task, advance)` returns the value of a task and calls `advance` with
#                      each fraction of the partitions that is done. `close()` releases what other
#                      processes hold
#   row_counts         each partition's row count by key, once known. Later passes check it
#   checksums          see new_task(); NULL until a pass has computed them
#   is_batched         see new_task(). Keys differ with it, so `row_counts` must not be set yet
#   has_read           whether any pass has started
#   warning_handler    muffles the warnings that an earlier pass has already raised
new_partition_executor <- function(backend, progress_bar, checkpoint, is_batched) {
  fields <- list(
    backend = backend, progress_bar = progress_bar, checkpoint = checkpoint, row_counts = NULL,
    checksums = NULL, is_batched = is_batched, has_read = FALSE,
    warning_handler = new_duplicate_warning_handler()
  )
  structure(as_mutable_record(fields), class = "partition_executor")
}

#' @export
map_reduce.partition_executor <- function(executor, mapper, reducer, job = NULL,
                                          is_sufficient = NULL) {
  task <- new_task(
    mapper, reducer, job, is_sufficient, executor$row_counts, executor$checksums,
    executor$is_batched
  )
  executor$has_read <- TRUE
  withCallingHandlers(
    executor$backend$run(task, executor$progress_bar$advance),
    somatlas_warning = executor$warning_handler
  )
}

# The rows are only a sample of the partitions, so they cannot replace a pass.
#' @export
cache_rows.partition_executor <- function(executor, rows, bmus) {
  invisible()
}

#' @export
close_executor.partition_executor <- function(executor) {
  executor$progress_bar$close()
  executor$backend$close()
}

# As load_or_compute(), for a pass whose `value` has `checksums` that `mapper` computed with `job`.
# Every later pass verifies them.
load_or_run_pass <- function(executor, name, mapper, job, value) {
  resumed <- has_checkpoint_entry(executor$checkpoint, name)
  value <- load_or_compute(executor$checkpoint, name, value)
  executor$checksums <- list(
    mapper = mapper, job = job, values = value$checksums, from_checkpoint = resumed
  )
  value
}

# Evaluates `code`. An error before the first pass was caused by the contents of the checkpoint, so
# its message is extended to say so.
with_checkpoint_hint <- function(executor, code) {
  withCallingHandlers(code, somatlas_error = function(error) {
    if (!is.null(executor$checkpoint) && !executor$has_read) {
      abort(
        conditionMessage(error), "\nThis is based on the checkpoint ",
        quote_text(executor$checkpoint$file), ". If the parts have been fixed since, delete it."
      )
    }
  })
}

new_duplicate_warning_handler <- function() {
  messages <- character()
  function(warning) {
    if (conditionMessage(warning) %in% messages) invokeRestart("muffleWarning")
    messages <<- c(messages, conditionMessage(warning))
  }
}

# A backend that reads the partitions in this process and caches none.
new_local_backend <- function(x, threads) {
  partition_count <- length(x$parts)
  spec <- select_partitions(x, seq_len(partition_count), format_partition_labels(x$parts), 0)
  state <- new_worker_state(spec, threads)
  run <- function(task, advance) {
    begin_task(state, task)
    while (!is_task_finished(state)) {
      previous_count <- state$done_count
      advance_task(state)
      advance((state$done_count - previous_count) / partition_count)
    }
    state$value
  }
  list(run = run, close = function() NULL)
}
