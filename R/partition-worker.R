# Runs tasks on a range of partitions in the process that reads them: this process, a cluster worker
# or a Spark executor.

# Describes one pass. For a cluster or Spark it is serialized, so its functions should be top-level
# functions of the package, with their data in `job`.
#
#   mapper          function(partition, job, context); see new_partition()
#   reducer         function(a, b) that merges the values of two adjacent ranges of partitions, `a`
#                   first. It must be associative. NULL values are skipped
#   is_sufficient   NULL, or a function of the value so far that returns TRUE to end the pass
#   row_counts      NULL, or the row count that each partition had in an earlier pass, by key
#   checksums       NULL, or the checksum `values` of an earlier pass by key, the `mapper` and `job`
#                   that compute them, and whether they were loaded (`from_checkpoint`)
#   is_batched      whether small parts are mapped together; see partition-batch.R
#   id              identifies the pass to cluster workers
new_task <- function(mapper, reducer, job = NULL, is_sufficient = NULL, row_counts = NULL,
                     checksums = NULL, is_batched = FALSE) {
  list(
    mapper = mapper, reducer = reducer, job = job, is_sufficient = is_sufficient,
    row_counts = row_counts, checksums = checksums, is_batched = is_batched, id = NULL
  )
}

# Describes a range of partitions.
#
#   elements, keys, labels   one for each partition; see new_partition()
#   read                     function of an element that returns its data
#   derived                  the calls that compute a formula's columns, or NULL
#   has_encoder              whether `read` may return something other than a table
#   cache_bytes              how many bytes of data may be kept between passes
#   block_size               the most parts in a batch
new_partition_spec <- function(elements, keys, labels, read, derived = NULL, has_encoder = FALSE,
                               cache_bytes = 0, block_size = 1) {
  list(
    elements = elements, keys = keys, labels = labels, read = read, derived = derived,
    has_encoder = has_encoder, cache_bytes = cache_bytes, block_size = block_size
  )
}

# The spec of the partitions at `indices` in the som_parts() `x`. `labels` covers all partitions.
select_partitions <- function(x, indices, labels, cache_bytes) {
  new_partition_spec(
    x$parts[indices], as.character(indices), labels[indices], x$read, x$derived,
    isTRUE(x$has_encoder), cache_bytes, choose_block_size(length(indices))
  )
}

# Creates the mutable state for the partitions in `spec`.
#
#   range_index     on a cluster, the index of this range among all ranges
#   read_hint       text to append to an error from `read`
#   cache           at the index of each group's first part, its cached batches; see `free_bytes`
#   random_seed     the random number state of `read`
#   task            the current task, and its `row_counts` for these partitions
#   done_count      how many parts the task has processed
#   tables          the data of the following parts, if their group is not yet complete
#   value           the reduced value, except for the latest `pending_count` batches, in `pending`
new_worker_state <- function(spec, threads, range_index = 1L, read_hint = NULL) {
  as_mutable_record(list(
    spec = spec, context = new_context(threads), range_index = range_index, read_hint = read_hint,
    cache = NULL, free_bytes = 0, random_seed = globalenv()$.Random.seed, task = NULL,
    row_counts = NULL, done_count = 0, tables = NULL, value = NULL, pending = NULL,
    pending_count = 0
  ))
}

begin_task <- function(state, task) {
  if (!identical(task$is_batched, state$task$is_batched)) {
    state$cache <- vector("list", length(state$spec$keys))
    state$free_bytes <- state$spec$cache_bytes
  }
  state$task <- task
  state$row_counts <- task$row_counts[state$spec$keys]
  state$done_count <- state$pending_count <- 0
  state$tables <- state$value <- state$pending <- NULL
}

is_task_finished <- function(state) {
  state$done_count == length(state$spec$keys)
}

# Reads at least one part, and continues for up to `timeout_seconds`.
advance_task <- function(state, timeout_seconds = 0.2) {
  deadline <- get_clock_seconds() + timeout_seconds
  while (!is_task_finished(state)) {
    cached <- state$cache[[state$done_count + 1]]
    process_batches(state, cached %||% read_batches(state, deadline), !is.null(cached))
    if (get_clock_seconds() >= deadline) break
  }
}

process_batches <- function(state, batches, is_cached) {
  task <- state$task
  for (batch in batches) {
    value <- with_batch_label(state, batch, map_batch(state, batch, is_cached))
    state$pending <- reduce_pair(task$reducer, state$pending, value)
    state$pending_count <- state$pending_count + 1
    stop_early <- !is.null(task$is_sufficient) && task$is_sufficient(state$pending)
    state$done_count <- if (stop_early) length(state$spec$keys) else max(batch$indices)
    if (stop_early) break
  }
  # Values that grow with each partition would take quadratic time if merged one by one.
  if (state$pending_count >= 100 || is_task_finished(state)) {
    state$value <- reduce_pair(task$reducer, state$value, state$pending)
    state$pending <- NULL
    state$pending_count <- 0
  }
}

reduce_pair <- function(reducer, a, b) {
  if (is.null(a) || is.null(b)) a %||% b else reducer(a, b)
}

reduce_values <- function(reducer, values) {
  Reduce(function(a, b) reduce_pair(reducer, a, b), values, NULL)
}

# The label of the parts at `indices`, which are consecutive.
get_batch_label <- function(spec, indices) {
  if (length(indices) == 1) {
    return(spec$labels[indices])
  }
  paste("parts", spec$keys[min(indices)], "to", spec$keys[max(indices)])
}

new_batch_partition <- function(spec, batch) {
  first <- batch$indices[1]
  partition <- new_partition(
    batch$data, spec$keys[first], get_batch_label(spec, batch$indices),
    if (length(batch$indices) == 1) spec$elements[[first]]
  )
  partition$part_row_counts <- batch$row_counts
  partition
}

# Evaluates `code` for `batch` with its label. After an error in several parts, maps them one by
# one, so that the message can name the part and the row within it.
with_batch_label <- function(state, batch, code) {
  spec <- state$spec
  map_parts <- function(error) {
    for (i in if (length(batch$indices) > 1) batch$indices) {
      data <- with_reader_state(state, function() spec$labels[i], read_part(spec, i))
      part <- bind_batches(list(data), i)[[1]]
      with_partition_label(spec$labels[i], suppressWarnings({
        partition <- new_batch_partition(spec, prepare_batch(spec, part))
        state$task$mapper(partition, state$task$job, state$context)
      }))
    }
  }
  withCallingHandlers(
    with_partition_label(get_batch_label(spec, batch$indices), code), error = map_parts
  )
}

map_batch <- function(state, batch, is_cached) {
  task <- state$task
  partition <- new_batch_partition(state$spec, batch)
  row_count <- partition$row_count
  expected <- sum(state$row_counts[batch$indices] %||% row_count, na.rm = TRUE)
  if (row_count != expected) {
    abort(
      "It has ", format_count(row_count, "row"), ", but had ", format_integer(expected),
      stable_read_hint
    )
  }
  if (row_count == 0) {
    return(NULL)
  }
  if (!is.null(task$checksums) && !is_cached) verify_checksum(partition, state)
  task$mapper(partition, task$job, state$context)
}

# A weighted sum of `values` that changes if any of them does.
compute_checksum <- function(values) {
  sum(values * sin(seq_along(values)^2))
}

stable_read_hint <- paste(
  ". A part must be the same each time it is read. If `read` draws random rows, call set.seed() in",
  "it for each part."
)

verify_checksum <- function(partition, state) {
  checksums <- state$task$checksums
  actual <- checksums$mapper(partition, checksums$job, state$context)$checksums
  if (abs(actual - checksums$values[[partition$key]]) > 1e-10) {
    since <- "since the checkpoint. Delete the checkpoint to restart the fit"
    abort(
      "Its values have changed ", if (checksums$from_checkpoint) since else "during the fit",
      stable_read_hint
    )
  }
}

# Returns the batches of the next group of parts, or NULL if reading it is not finished by
# `deadline`.
read_batches <- function(state, deadline) {
  tables <- read_group(state, deadline)
  if (is.null(tables)) {
    return(NULL)
  }
  first <- state$done_count + 1
  batches <- lapply(bind_batches(tables, first + seq_along(tables) - 1), function(batch) {
    with_batch_label(state, batch, prepare_batch(state$spec, batch))
  })
  bytes <- if (state$free_bytes > 0) as.double(utils::object.size(batches)) else Inf
  if (bytes <= state$free_bytes) {
    state$cache[[first]] <- batches
    state$free_bytes <- state$free_bytes - bytes
  }
  batches
}
