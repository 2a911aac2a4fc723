# Calls the user's `read` function. `state` is from new_worker_state().

# Returns the data of each part in the next group; see partition-batch.R. At `deadline`, returns
# NULL and leaves the parts so far in `state$tables`.
read_group <- function(state, deadline) {
  spec <- state$spec
  block_size <- if (state$task$is_batched) spec$block_size else 1
  i <- state$done_count + length(state$tables)
  last <- min(length(spec$keys), (state$done_count %/% block_size + 1) * block_size)
  tables <- as.list(state$tables)
  value_count <- sum(vapply(tables, count_stored_values, 0))
  is_complete <- FALSE
  with_reader_state(state, function() spec$labels[i], repeat {
    i <- i + 1
    data <- read_part(spec, i)
    tables[length(tables) + 1] <- list(data)
    is_complete <- i == last ||
      (value_count <- value_count + count_stored_values(data)) >= max_batch_values
    if (is_complete || get_clock_seconds() >= deadline) break
  })
  state$tables <- if (!is_complete) tables
  if (is_complete) tables
}

read_part <- function(spec, index) {
  data <- spec$read(spec$elements[[index]])
  if (is_raster(data)) convert_raster_newdata(data, NULL, "read") else data
}

# Faster than proc.time(), which makes system calls.
get_clock_seconds <- function() {
  unclass(Sys.time())
}

# Evaluates `code`, which calls `read` for the part that `get_label()` names. `read` has its own
# random number state, so that set.seed() in it does not affect the caller.
with_reader_state <- function(state, get_label, code) {
  caller_seed <- swap_random_seed(state$random_seed)
  on.exit(state$random_seed <- swap_random_seed(caller_seed))
  with_label_function(get_label, withCallingHandlers(code, error = function(error) {
    abort("`read` failed: ", conditionMessage(error), state$read_hint)
  }))
}

# Sets .Random.seed and returns its previous value. NULL stands for an uninitialized generator.
swap_random_seed <- function(seed) {
  global <- globalenv()
  previous <- global$.Random.seed
  global[[".Random.seed"]] <- seed
  if (is.null(seed)) rm(".Random.seed", envir = global)
  previous
}

# Validates the `data` of `batch`, and adds the columns that a formula computes.
prepare_batch <- function(spec, batch) {
  data <- batch$data
  has_rows <- !is.null(dim(data)) && !is_experiment(data)
  if (!(spec$has_encoder || is.null(data) || has_rows || is_number(data))) {
    abort("`read` must return a data frame or a matrix, not ", format_class(data), ".")
  }
  if (NROW(data) > 0) batch$data <- derive_columns(spec$derived, data, "data")
  batch
}

# Evaluates `code` and prefixes its errors and warnings with `label`.
with_partition_label <- function(label, code) {
  with_label_function(function() label, code)
}

with_label_function <- function(get_label, code) {
  withCallingHandlers(
    code,
    error = function(error) abort("In ", get_label(), ": ", conditionMessage(error)),
    warning = function(warning) {
      warn("In ", get_label(), ": ", conditionMessage(warning))
      invokeRestart("muffleWarning")
    }
  )
}
