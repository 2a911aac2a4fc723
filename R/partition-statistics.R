# The statistics pass, the second pass of a fit: column statistics and a sample of the rows. The
# sample is the one that sample_rows() would take from the whole table, so the map is the same.

# Parameters of the default batch schedule: the minimum epoch count, the minimum sample size, and
# the sampled rows per effective unit. Projected rows are cheap, and they represent wide rows, whose
# means need more rows to estimate.
sampling_presets <- list(
  full = list(min_epochs = 24, min_rows = 2000, rows_per_unit = 60),
  projected = list(min_epochs = 36, min_rows = 8000, rows_per_unit = 200)
)

# Returns new_raw_rows() for the executor's data. `input_spec` is from scan_schema(), `outcome` from
# new_outcome_spec(), `design` from new_column_design() and `settings` from new_fit_settings().
scan_rows <- function(executor, input_spec, outcome, design, settings, context) {
  UseMethod("scan_rows")
}

#' @export
scan_rows.memory_executor <- function(executor, input_spec, outcome, design, settings, context) {
  roles <- input_spec$roles
  rows <- read_raw_rows(
    input_spec$input, input_spec$variables, roles$weights$values, roles$y$values,
    design$row_filter, context
  )
  if (count_rows(rows$view) == 0 && !is.null(design$row_filter)) {
    if (any(design$columns$transform %in% row_transform_methods)) {
      abort("`transform` needs a row with a positive count, but `x` has none.")
    }
    abort("No row has a ", design$row_filter$distance, " distance. Choose another `distance`.")
  }
  rows
}

#' @export
scan_rows.partition_executor <- function(executor, input_spec, outcome, design, settings, context) {
  job <- new_scan_job(input_spec, outcome, design)
  column_names <- get_column_names(input_spec$variables)
  sample_size <- choose_partition_sample_size(length(column_names), settings$grid)
  find_active <- function(statistics) {
    initial_codes <- match_initial_codes(settings$init_codes, column_names, statistics$count > 0)
    classify_columns(statistics, initial_codes, design) == "active"
  }
  scan <- load_or_run_pass(
    executor, "statistics", scan_partition_rows, job,
    scan_usable_rows(executor, job, sample_size, find_active)
  )

  raw <- as_matrix_view(scan$values)
  view <- update_view(raw, weights = scan$weights)
  # A row transform makes the zeros of a row without counts missing.
  all_complete <- all(scan$statistics$count %in% c(0, sum(executor$row_counts))) &&
    !any(design$columns$transform %in% row_transform_methods)
  row_count <- sum(scan$row_counts)
  if (count_rows(raw) == row_count && is.null(scan$active)) {
    statistics <- compute_statistics(view, context)
    return(new_raw_rows(raw, view, statistics, scan$y, NULL, TRUE, all_complete))
  }
  total <- if (count_rows(raw) < row_count) row_count
  view <- update_view(view, total = total, fractional = scan$fractional)
  new_raw_rows(raw, view, scan$statistics, scan$y, scan$outcome_statistics, TRUE, all_complete)
}

#   weights          the name of the weight column, or NULL
#   active           a row is usable if it has a value in one of these columns; NULL for all columns
#   sample_indices   for each partition by key, the usable rows to sample
new_scan_job <- function(input_spec, outcome, design) {
  list(
    variables = input_spec$variables, weights = input_spec$roles$weights$name, outcome = outcome,
    row_filter = design$row_filter, active = NULL, sample_indices = NULL
  )
}

# Enough rows for the last sampled epochs of the default schedule, within a memory limit.
choose_partition_sample_size <- function(column_count, grid) {
  required <- if (!is.null(grid)) sampling_presets$full$rows_per_unit * count_units(grid)
  max(4096, min(max(1e5, required), 1.6e7 %/% column_count))
}

# Unusable rows are detected only during a pass, and they shift the indices of the other rows. The
# pass is then repeated. `find_active` returns the searched columns for the given statistics.
scan_usable_rows <- function(executor, job, sample_size, find_active) {
  scan <- run_statistics_pass(executor, job, executor$row_counts, sample_size)
  if (sum(scan$row_counts) == 0) {
    abort("`x` has no row with a usable value", if (!is.null(job$weights)) " and a weight", ".")
  }
  if (sum(executor$row_counts) <= sample_size) {
    return(scan)
  }
  active <- find_active(scan$statistics)
  if (has_inactive_rows(scan, active, job$outcome)) {
    job$active <- active
    scan <- run_statistics_pass(executor, job, scan$row_counts, sample_size)
  }
  if (scan$is_exact) scan else run_statistics_pass(executor, job, scan$row_counts, sample_size)
}

# Whether rows that have values only in constant or zero-weight columns require another pass. If
# they are too rare to appear in the sample, they affect only the statistics of an outcome.
has_inactive_rows <- function(scan, active, outcome) {
  count <- scan$statistics$count
  if (all(count[!active] == 0) || max(count[active], 0) %in% c(0, sum(scan$row_counts))) {
    return(FALSE)
  }
  sample <- select_columns(as_matrix_view(scan$values), active)
  is_supervised(outcome) || length(find_empty_rows(sample, count[active])) > 0
}

# Samples on the assumption that the partitions have `row_counts` usable rows, and reports whether
# they do (`is_exact`). Also returns the fields of scan_partition_rows(), with the samples bound
# into `values`, `y` and `weights`.
run_statistics_pass <- function(executor, job, row_counts, sample_size) {
  sample <- split_sample_by_partition(row_counts, sample_size)
  job$sample_indices <- sample$rows
  scan <- map_reduce(executor, scan_partition_rows, merge_row_scans, job)
  bind_field <- function(field) {
    values <- bind_values(lapply(scan$samples, `[[`, field))
    take_rows(values, sample$order[sample$order <= NROW(values)])
  }
  c(scan[names(scan) != "samples"], list(
    values = bind_field("values"), y = bind_field("y"), weights = bind_field("weights"),
    active = job$active, is_exact = identical(scan$row_counts, row_counts)
  ))
}

scan_partition_rows <- function(partition, job, context) {
  input <- as_input_columns(partition$data, "x")
  weights <- find_weights(input, job$weights)$values
  y <- read_outcome(job$outcome, input, NULL)
  rows <- read_raw_rows(input, job$variables, weights, y, job$row_filter, context)
  view <- select_active_rows(rows, job$active %||% TRUE, context)
  indices <- job$sample_indices[[partition$key]]
  sample <- select_rows(view, indices[indices <= count_rows(view)])
  list(
    row_counts = name_by_key(partition, count_rows(view)),
    checksums = name_by_key(partition, compute_rows_checksum(rows, context)),
    fractional = has_fractional_weights(view),
    statistics = rows$statistics,
    outcome_statistics = if (is_supervised(job$outcome)) {
      compute_outcome_statistics(y, view, context)
    },
    samples = list(list(
      values = get_matrix(sample), y = take_rows(y, sample$index), weights = get_weights(sample)
    ))
  )
}

# An additional pass, which returns the statistics of the `active` columns after `transforms`. `job`
# is from new_scan_job().
scan_transformed_statistics <- function(executor, job, transforms, active) {
  job[c("transforms", "active")] <- list(transforms, active)
  load_or_compute(
    executor$checkpoint, "transformed_statistics",
    map_reduce(executor, summarize_transformed_rows, merge_statistics, job)
  )
}

summarize_transformed_rows <- function(partition, job, context) {
  input <- as_input_columns(partition$data, "x")
  weights <- find_weights(input, job$weights)$values
  rows <- read_raw_rows(input, job$variables, weights, NULL, job$row_filter, context)
  names <- get_column_names(job$variables)[job$active]
  raw <- select_columns(rows$raw, job$active)
  check_transform_domain(job$transforms, raw, names, "x", input, context)
  compute_statistics(apply_transforms(job$transforms, copy_row_selection(raw, rows$view)), context)
}

# Returns a view of all columns of the raw `rows` that have a value in an `active` column.
select_active_rows <- function(rows, active, context) {
  statistics <- lapply(rows$statistics, `[`, active)
  usable <- select_usable_rows(select_columns(rows$view, active), statistics, context)$view
  set_complete(copy_row_selection(rows$view, usable), usable$complete && all(active))
}

merge_row_scans <- function(a, b) {
  concatenated <- c("row_counts", "checksums", "samples")
  merged <- c("statistics", "outcome_statistics")
  c(
    Map(c, a[concatenated], b[concatenated]), Map(merge_statistics, a[merged], b[merged]),
    fractional = a$fractional || b$fractional
  )
}

# A checksum of raw `rows` that does not depend on their order.
compute_rows_checksum <- function(rows, context) {
  statistics <- rows$statistics
  if (!is.null(rows$y)) {
    y <- if (is.factor(rows$y)) as.double(rows$y) else rows$y
    outcome_statistics <- compute_outcome_statistics(y, rows$view, context)
    statistics <- Map(c, statistics, outcome_statistics)
  }
  mean <- get_means_or_zero(statistics)
  deviation <- statistics$deviation
  scale <- pmax(abs(mean), deviation, .Machine$double.xmin)
  compute_checksum(c(mean / scale, deviation / scale, log(scale), log1p(statistics$weight)))
}
