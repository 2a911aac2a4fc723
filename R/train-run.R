# Runs a training method: the epoch loop, its data source, and the error history.

# Trains `codes` on `source` (see new_training_source()). Returns the `codes`, the final `radius`
# and `attraction`, and the `plan` that was followed with the `history` of the quantization error.
# `radius` is used if `method` has none. `previous_sums` are added to the unit sums of every epoch.
# `refinement` is NULL or from plan_refinement().
run_training <- function(method, source, codes, grid, radius, context, progress,
                         previous_sums = NULL, refinement = NULL) {
  radius <- method$radius %||% radius
  view <- source$view
  if (inherits(method, "som_online")) {
    plan <- plan_online_steps(method, grid, view, radius)
    history <- new_history(view, codes, plan$steps, plan$steps, context)
    trained <- train_online(view, codes, grid, method, plan, context, progress, history)
  } else {
    plan <- plan_epochs(method, grid, view, radius, refinement)
    history <- new_history(view, codes, length(plan$radius), sum(as.double(plan$rows)), context)
    trained <- train_batch(
      source, codes, grid, method$kernel, add_epoch_kinds(plan, refinement), context, progress,
      previous_sums, history
    )
  }
  plan$history <- trained$history$records
  list(
    codes = trained$codes, plan = plan, radius = utils::tail(c(radius, refinement$radius), 1),
    attraction = utils::tail(refinement$attraction, 1)
  )
}

check_method <- function(method) {
  if (!inherits(method, "som_method")) {
    abort("`method` must come from som_batch() or som_online(), as in method = som_online().")
  }
  method
}

# Returns the trained `codes` and the updated `history`. If the source has a checkpoint, training
# resumes after the last epoch that it records.
train_batch <- function(source, codes, grid, kernel, plan, context, progress, previous_sums,
                        history) {
  row_count <- count_total_rows(source$view)
  sampled <- plan$rows < row_count
  sample <- if (any(sampled)) new_sample_source(source$view, max(plan$rows[sampled]), context)
  get_source <- function(size) {
    if (size < row_count) truncate_source(sample, size, context) else source
  }
  progress_bar <- new_progress(progress, sum(as.double(plan$rows)))
  on.exit(progress_bar$close())
  checkpoint <- source$executor$checkpoint
  saved <- checkpoint$entries$epoch %||% list(epoch = 0, codes = codes, records = history$records)
  codes <- saved$codes
  history <- advance_history(history, saved$epoch, saved$records)
  for (epoch in which(seq_along(plan$radius) > saved$epoch)) {
    epoch_rows <- plan$rows[epoch]
    mapper <- if (plan$is_soft[epoch]) sum_partition_softly else sum_partition_by_bmu
    sums <- sum_source(get_source(epoch_rows), mapper, codes, grid)
    if (!is.null(previous_sums)) sums <- add_sums(sums * (row_count / epoch_rows), previous_sums)
    radius <- plan$radius[epoch]
    smoothed <- smooth_codes(sums, codes, grid, kernel, radius, context)
    codes <- if (plan$is_soft[epoch]) {
      correct_smoothing_bias(smoothed, sums, grid, radius, context)
    } else if (plan$attraction[epoch] > 0) {
      # The sample of the previous epoch is large enough to estimate the attraction.
      size <- plan$rows[epoch - 1]
      attracted <- sum_source(get_source(size), sum_partition_attraction, codes, grid)
      attracted <- attracted * (plan$attraction[epoch] * epoch_rows / size)
      add_attraction(smoothed, sums, attracted, grid, radius, context)
    } else {
      smoothed
    }
    codes <- jitter_codes(codes, sums, plan$shake[epoch], epoch)
    history <- record_error(history, epoch, codes, context)
    if (!sampled[epoch]) {
      entry <- list(epoch = epoch, codes = codes, records = history$records)
      save_checkpoint_entry(checkpoint, "epoch", entry)
    }
    progress_bar$advance(epoch_rows)
  }
  list(codes = codes, history = history)
}

# Training sources ---------------------------------------------------------------------------------

#   view       the training rows, or a sample of them if `executor` reads partitions
#   packed     quantize_rows() of `view`, or NULL
#   executor   runs the passes over all rows
#   job        what get_training_rows() needs to prepare a partition that is not cached
new_training_source <- function(view, quantized_rows, executor, job = list()) {
  list(view = view, quantized_rows = quantized_rows, executor = executor, job = job)
}

new_memory_source <- function(view, quantized_rows, context) {
  rows <- new_training_rows(new_prepared_rows(view = view), view)
  executor <- new_memory_executor(
    new_partition(rows = rows, quantized_rows = quantized_rows), context
  )
  new_training_source(view, quantized_rows, executor)
}

# A source for `view`. If `method` runs epochs, the rows are quantized once for all of them.
new_quantized_source <- function(view, context, method = som_batch()) {
  runs_epochs <- inherits(method, "som_batch") && !identical(method$epochs, 0L)
  is_cached <- runs_epochs && !is_too_large_to_expand(view)
  new_memory_source(view, if (is_cached) quantize_rows(view, context), context)
}

# The source for `data` from fit_training_data(). If a sample of partitions includes every row, the
# default schedule trains on it and does not read the partitions again.
new_fit_source <- function(executor, data, method, context) {
  rows <- data$rows
  if (!rows$is_sample || (is.null(method$epochs) && is.null(rows$training$total))) {
    return(new_quantized_source(rows$training, context, method))
  }
  job <- list(recipe = data$preprocessor, all_complete = rows$all_complete)
  new_training_source(rows$training, NULL, executor, job)
}

# A source with a copy of `row_count` evenly spaced rows of `view`.
new_sample_source <- function(view, row_count, context) {
  rows <- sample_rows(view, row_count)
  if (is_too_large_to_expand(rows, bytes_per_value = 8)) {
    return(new_memory_source(rows, NULL, context))
  }
  sample <- as_matrix_view(get_matrix(rows, context), view$metric, view$complete, get_weights(rows))
  new_quantized_source(sample, context)
}

# The first `row_count` rows of a source from new_sample_source().
truncate_source <- function(source, row_count, context) {
  view <- if (is.null(source$view$index)) {
    update_view(source$view, length = as.integer(row_count))
  } else {
    select_rows(source$view, seq_len(row_count))
  }
  new_memory_source(view, source$quantized_rows, context)
}

# Returns the unit sums (see core-sums.R) that `mapper` computes, added over all partitions.
sum_source <- function(source, mapper, codes, grid) {
  map_reduce(source$executor, mapper, add_sums, c(source$job, list(codes = codes, grid = grid)))
}

sum_partition_by_bmu <- function(partition, job, context) {
  view <- get_training_rows(partition, job, context)$training
  sum_rows_by_bmu(view, partition$quantized_rows, job$codes, context)
}

# Error history ------------------------------------------------------------------------------------

# Tracks the quantization error of a fixed sample of `view`, at the start and at up to ten of
# `step_count` steps. The sample is small relative to `visit_count`, the rows that training visits.
#
#   view            the sample
#   pending_steps   the steps at which the error is still to be recorded
#   records         saved in the map: the sample size (`rows`), and each `step` with its `error`
new_history <- function(view, codes, step_count, visit_count, context) {
  record_count <- min(10, max(3, step_count %/% 4))
  sample <- sample_rows(view, min(500, max(100, visit_count %/% (200 * record_count))))
  history <- list(
    view = copy_history_rows(sample, context),
    pending_steps = if (step_count > 0) round(seq(0, step_count, length.out = record_count + 1)),
    records = list(rows = count_rows(sample))
  )
  record_error(history, 0, codes, context)
}

# Returns `history`, with the error of `codes` added if a record is due at `step`.
record_error <- function(history, step, codes, context) {
  if (!any(history$pending_steps <= step)) {
    return(history)
  }
  distance <- compute_history_distances(history$view, codes, context)
  records <- history$records
  records$step <- c(records$step, step)
  records$error <- c(records$error, mean(distance, na.rm = TRUE))
  advance_history(history, step, records)
}

advance_history <- function(history, step, records) {
  pending_steps <- history$pending_steps
  list(view = history$view, pending_steps = pending_steps[pending_steps > step], records = records)
}
