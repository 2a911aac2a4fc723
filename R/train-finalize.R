# Builds a map from a trained codebook. A map is a plain list with these fields:
#
#   version        the version of the saved format
#   grid           a som_grid()
#   recipe         the preprocessor; see new_preprocessor()
#   training       the kind of initialization, the method, its plan and history, and the final
#                  radius; or the `source` of a map imported from another program. `medoids` is TRUE
#                  if the codes are training rows; see train-medoids.R. `attraction` is that of the
#                  last epoch, if there was any; see train-refine.R
#   codes          the codebook in the searched space, with one column per unit
#   outcome_codes  the codebook rows of the outcome in supervised training
#   sums           the sums of each unit's rows in the training space; see core-sums.R
#   averages       the `sums` and smoothed `means` of the columns of is_averaged_column()
#   original_sums  the sums in original units, if the scaling is nonlinear; see get_original_sums()
#   moments        each column's mean and standard deviation; see merge_moments()
#   labels         each unit's estimate of the outcome; see map-labels.R
#   local_models   the predictors of supervise = "metric"; see map-local-models.R
#   relevance      with those, the relevance of each active column; see train-relevance.R
#   unit_labels    the unit labels read from a file
#   clusters       the cluster of each unit; see map-clusters.R
#   hits           the number of rows in each unit
#   missing        the fraction of missing values in each active column
#   quality        the basic quality measures of the training rows
#   calibration    the BMU distances of a sample of the training rows; see map-calibration.R
#   growth         the threshold of som_grow(), and the fitted tail that gives its default
#   rows           per-row results, or NULL; see map-rows.R
#   sample         the `values` of some training rows in the searched space, and their `rows`;
#                  after further training also `earlier`, the values of some previous rows

# Computes every field that depends on the codebook.
#
#   map             the fields of strip_map()
#   codes           the trained codebook, including any outcome rows
#   rows            from new_training_rows()
#   quantized_rows  quantize_rows() of `rows$training`, or NULL
#   previous        the hits and sums of previously trained rows, to be included; or NULL
#   executor        the executor that `rows` came from, which is needed if they are a sample
finalize_map <- function(map, codes, rows, quantized_rows, context, previous = NULL,
                         executor = new_memory_executor(new_partition(), context)) {
  map$version <- map_version
  searched <- seq_len(count_columns(rows$view))
  supervised <- nrow(codes) > length(searched)
  map$codes <- if (supervised) codes[searched, , drop = FALSE] else codes
  map$outcome_codes <- if (supervised) codes[-searched, , drop = FALSE]

  if (supervised || !is.null(rows$training$index)) quantized_rows <- NULL
  bmus <- search_rows(
    map, rows, context, k = 2L, quantized_rows = quantized_rows, is_training = TRUE
  )
  cache_rows(executor, rows, bmus)
  statistics <- collect_unit_statistics(executor, map, rows$all_complete)
  total_norm <- compute_total_norm(executor, map$recipe, statistics$errors, is_training = TRUE)
  map$hits <- add_hits(statistics$errors$hits, previous$hits)
  if (all(map$hits == 0)) {
    abort(
      "No row has a ", get_distance_names(map$recipe$space)[1], " distance. Choose another ",
      "`distance`."
    )
  }
  map$sums <- add_sums(statistics$sums, previous$sums)
  map$averages <- new_averages(map, add_sums(statistics$averages, previous$averages$sums), context)
  map$original_sums <- merge_original_sums(statistics$originals, previous)
  map$moments <- merge_moments(statistics$columns, previous)
  outcome_sums <- add_sums(statistics$labels, previous$labels$sums)
  map$labels <- label_units(map, rows, bmus$unit, outcome_sums, context)
  if (has_learned_metric(map$recipe)) {
    map <- add_local_models(map, rows, bmus$unit, executor, context)
  }
  map$missing <- rows$missing
  map$quality <- compute_basic_quality(statistics$errors, total_norm)
  map$quality$explained <- limit_explained(map, rows, bmus$unit, context)
  map$calibration <- new_calibration(map, rows, bmus, previous, context)
  if (!rows$is_sample) {
    map$rows <- new_row_results(map$recipe, rows, bmus)
    map$rows <- c(map$rows, estimate_row_results(map, rows, bmus$unit, context))
    # The rows of further training may lack the id column.
    if (!is.null(map$recipe$id)) map$rows$id <- map$rows$id %||% as_text(seq_along(bmus$unit))
    map$rows$y <- rows$y
    map$rows$weights <- rows$training$weights
  }
  map$sample <- new_stored_sample(rows$view, bmus$unit)
  if (isFALSE(map$recipe$keep_rows)) map <- discard_rows(map, context)
  map <- copy_input_fields(map)
  if (NROW(previous$sample) > 0) map$sample$earlier <- previous$sample
  # The range of the previous rows is unknown in a version 1 map.
  if (!is.null(map$recipe$ranges) || sum(previous$hits) == 0) {
    map$recipe$ranges <- fit_ranges(map$recipe, rows, statistics$columns)
  }
  structure(map, class = get_map_class(map$recipe))
}

# Copies the fields that can share vectors with the user's input. The search results are new.
copy_input_fields <- function(map) {
  map[c("recipe", "training")] <- copy_deeply(map[c("recipe", "training")])
  row_fields <- setdiff(names(map$rows), c("unit", "distance", "observed"))
  if (length(row_fields) > 0) map$rows[row_fields] <- copy_deeply(map$rows[row_fields])
  map
}

# Removes everything that describes a single row. The calibration keeps only its null distribution.
discard_rows <- function(map, context) {
  null_distances <- estimate_null_distances(map, context)
  per_row <- intersect(c("units", "distances", "weights", "frequencies"), names(map$calibration))
  map$calibration[per_row] <- lapply(map$calibration[per_row], take_rows, integer())
  map$calibration[c("earlier", "earlier_share")] <- list(null_distances, 1)
  map$rows <- NULL
  map$sample <- list(rows = integer(), values = matrix(0, 0, nrow(map$codes)))
  map
}

# Returns compute_unit_statistics() over all partitions. As the last pass of a fit, it also verifies
# that their values have not changed.
collect_unit_statistics <- function(executor, map, all_complete) {
  job <- c(map[c("grid", "recipe", "codes")], all_complete = all_complete)
  load_or_compute(
    executor$checkpoint, "unit_statistics",
    map_reduce(executor, summarize_partition_units, merge_unit_statistics, job)
  )
}

summarize_partition_units <- function(partition, job, context) {
  rows <- get_training_rows(partition, job, context)
  bmus <- get_partition_bmus(partition, job, rows, context, is_training = TRUE)
  compute_unit_statistics(job, rows, bmus, context)
}

# An evenly spaced sample of the rows of `view` that have a BMU in `unit`.
new_stored_sample <- function(view, unit) {
  mapped <- if (anyNA(unit)) which(!is.na(unit)) else seq_along(unit)
  sample_size <- get_stored_sample_size(count_columns(view))
  indices <- mapped[sort(sample_evenly(length(mapped), sample_size))]
  list(rows = indices, values = get_values(select_rows(view, indices)))
}

# Returns the fields of `map` that remain valid when its codebook changes.
strip_map <- function(map) {
  map[c("version", "grid", "recipe", "training")]
}

new_averages <- function(map, sums, context) {
  if (is.null(sums)) {
    return(NULL)
  }
  column_count <- sum(is_averaged_column(map$recipe))
  means <- compute_smoothed_means(map, sums, column_count, context)
  means[rowSums(get_sum_weights(sums, column_count)) == 0, ] <- NA
  list(sums = sums, means = means)
}
