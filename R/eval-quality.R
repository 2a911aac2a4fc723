# som_quality() for the training rows and for every form of `newdata`.

#' Measure the quality of a map
#'
#' Computes measures of quantization error and topology preservation. Rows without any usable value
#' are excluded from every measure.
#'
#' @inheritParams som_units
#' @param measures Character vector: any of the following, or `"all"`.
#'   * `"quantization"`: the mean distance from a row to the code of its BMU, in scaled units.
#'   * `"topographic"`: the proportion of rows whose two nearest units are not adjacent.
#'   * `"explained"`: 1 minus the ratio of the rows' squared distances to their BMUs to their
#'     squared distances to their mean. `NA` if all rows are equal.
#'   * `"empty"`: the proportion of units that are not the BMU of any row.
#'   * `"kaski_lagus"`: the mean over rows of the distance to the BMU plus the length of the
#'     shortest path through adjacent units from the BMU to the second-nearest unit.
#'   * `"distortion"`: the mean over rows of the squared distances to all codes, weighted by the
#'     neighborhood function at the final radius of training.
#'   * `"trustworthiness"`: 1 minus a penalty for the rows that are among a row's `k` nearest
#'     neighbors on the grid but not in the data. The penalty grows with their rank in the data.
#'   * `"continuity"`: the same with the grid and the data swapped.
#'   * `"topographic_product"`: 0 if each unit ranks the other units identically on the grid and in
#'     the data. It is negative if the grid has too few dimensions and positive if it has too many.
#'     It needs no rows.
#' @param k Whole number: the number of neighbors for trustworthiness and continuity. Both are `NA`
#'   unless `k` is less than half the number of rows.
#' @param sample Whole number: the maximum number of rows for trustworthiness and continuity, and of
#'   units for the topographic product.
#' @inheritParams som_fit
#' @section Samples and ties:
#' Trustworthiness and continuity compare all pairs in an evenly spaced `sample` of the rows.
#' Missing values are imputed from the codes of the BMUs. Tied rows, such as those with the same
#' BMU, contribute the average over all their possible orders. The topographic product ranks all
#' units from each unit in a `sample`. It breaks ties in one space by the other space, and excludes
#' pairs of equal codes.
#'
#' Without `newdata`, trustworthiness and continuity use the sample of rows that the map stores. The
#' Kaski-Lagus error and the distortion then require that sample to include every training row,
#' which is possible for at most 2,000 rows.
#' @return A data frame with one row and one column per measure.
#' @examples
#' odd <- seq(1, 150, 2)
#' map <- som_fit(iris[odd, ], c(5, 4))
#' som_quality(map)
#' som_quality(map, iris[-odd, ], "all")
#' @export
som_quality <- function(map, newdata = NULL,
                        measures = c("quantization", "topographic", "explained", "empty"), ...,
                        k = 5, sample = 1000, threads = NULL) {
  check_dots(...)
  check_map(map)
  measures <- check_quality_measures(measures)
  k <- check_count(k, "k", 1)
  sample <- check_count(sample, "sample", 3)
  context <- new_context(threads)
  if (is.null(newdata) && !has_hits(map) && any(measures != "topographic_product")) {
    check_stored_rows(map, "its quality")
  }

  quality <- if (is.null(newdata)) {
    compute_training_quality(map, measures, k, sample, context)
  } else {
    compute_newdata_quality(map, newdata, measures, k, sample, threads)
  }
  if ("topographic_product" %in% measures) {
    quality$topographic_product <- compute_topographic_product(map, sample, context)
  }
  new_data_frame(quality[measures])
}

check_quality_measures <- function(measures) {
  if (length(measures) == 0) {
    abort("`measures` must name at least one measure.")
  }
  measures <- vapply(unique(measures), check_choice, "", c(quality_measures, "all"), "measures")
  if ("all" %in% measures) quality_measures else unname(measures)
}

has_rank_measures <- function(measures) {
  any(c("trustworthiness", "continuity") %in% measures)
}

# Returns a list of the Kaski-Lagus error and the distortion, if they are in `measures`.
compute_mean_measures <- function(map, view, bmus, measures, context) {
  c(
    if ("kaski_lagus" %in% measures) list(kaski_lagus = compute_kaski_lagus(map, bmus, context)),
    if ("distortion" %in% measures) list(distortion = compute_distortion(map, view, bmus, context))
  )
}

# The basic measures are stored in the map. The others are computed from its sample of rows.
compute_training_quality <- function(map, measures, k, sample_size, context) {
  exact <- intersect(measures, c("kaski_lagus", "distortion"))
  if (length(exact) == 0 && !has_rank_measures(measures)) {
    return(map$quality)
  }
  view <- if (length(exact) > 0) get_training_view(map, format_list(exact))
  view <- view %||% get_sample_view(map)
  bmus <- find_bmus(view, map$codes, context, distance = TRUE, k = 2L)
  c(
    map$quality,
    compute_mean_measures(map, view, bmus, measures, context),
    if (has_rank_measures(measures)) {
      compare_neighborhoods(map, view, bmus$unit, k, sample_size, context)
    }
  )
}

compute_newdata_quality <- function(map, newdata, measures, k, sample_size, threads) {
  executor <- open_newdata(map, newdata, threads)
  on.exit(close_executor(executor))
  job <- list(map = map[c("grid", "recipe", "training", "codes")], measures = measures)
  summary <- map_reduce(executor, summarize_partition_quality, merge_quality_summaries, job)
  if (is.null(summary)) {
    empty <- read_empty_partition(newdata)
    return(compute_newdata_quality(map, empty, measures, k, sample_size, threads))
  }
  executor$row_counts <- summary$row_counts
  total_norm <- if ("explained" %in% measures) {
    compute_total_norm(executor, map$recipe, summary$errors, is_training = FALSE)
  }
  quality <- compute_basic_quality(summary$errors, total_norm %||% 0)
  c(
    limit_newdata_explained(quality, summary$errors$hits, map),
    as.list(summary$means),
    if (has_rank_measures(measures)) {
      compute_rank_measures(executor, job$map, summary$mapped_counts, k, sample_size, threads)
    }
  )
}

# Returns the `errors` of compute_error_statistics(), the `means` of compute_mean_measures() and
# their `totals` over the rows, and by key the number of all rows and of those that have a BMU.
summarize_partition_quality <- function(partition, job, context) {
  map <- job$map
  rows <- get_prepared_rows(partition, map$recipe, context)
  bmus <- get_partition_bmus(partition, map, rows, context)
  statistics <- compute_scaled_statistics(get_distance_view(map$recipe, rows), context)
  errors <- compute_error_statistics(map, bmus, statistics, context)
  mapped_count <- sum(errors$hits)
  means <- unlist(compute_mean_measures(map, rows$view, bmus, job$measures, context))
  list(
    errors = errors,
    means = means,
    totals = replace(means * mapped_count, mapped_count == 0 & is.na(means), 0),
    row_counts = name_by_key(partition, partition$row_count),
    mapped_counts = name_by_key(partition, mapped_count)
  )
}

merge_quality_summaries <- function(a, b) {
  totals <- a$totals + b$totals
  mapped_counts <- c(a$mapped_counts, b$mapped_counts)
  list(
    errors = merge_error_statistics(a$errors, b$errors),
    means = totals / if (any(mapped_counts > 0)) sum(mapped_counts) else NA,
    totals = totals,
    row_counts = c(a$row_counts, b$row_counts),
    mapped_counts = mapped_counts
  )
}

# Collects the rows that compare_neighborhoods() would sample from the whole table, in one pass, and
# returns its result. `mapped_counts` is the number of rows with a BMU in each partition.
compute_rank_measures <- function(executor, map, mapped_counts, k, sample_size, threads) {
  sample <- split_sample_by_partition(mapped_counts, limit_compared_rows(map, sample_size))
  job <- list(map = map, sample_indices = sample$rows)
  view <- as_codebook_view(map_reduce(executor, sample_mapped_rows, cbind, job), map$recipe$space)
  context <- new_context(threads)
  unit <- find_bmus(view, map$codes, context)$unit
  compare_neighborhoods(map, view, unit, k, sample_size, context)
}

# Returns the sampled rows of the partition as the columns of a matrix.
sample_mapped_rows <- function(partition, job, context) {
  rows <- get_prepared_rows(partition, job$map$recipe, context)
  mapped <- which(!is.na(get_partition_bmus(partition, job$map, rows, context)$unit))
  t(get_values(select_rows(rows$view, mapped[job$sample_indices[[partition$key]]])))
}
