# Supervised tuning of the codes by generalized learning vector quantization (GLVQ).

#' Tune a map's codes for classification
#'
#' Runs generalized learning vector quantization (GLVQ). For each row, the nearest code of the same
#' class moves toward the row, and the nearest code of another class moves away from it. The update
#' is largest for rows near the boundary between the two. The tuned codes describe the class
#' boundaries rather than the density of the data, so the map classifies better and has a higher
#' quantization error.
#'
#' Each unit keeps its class during tuning. A class without a unit takes one from a class that has
#' several. Rows are presented in random order, in proportion to their weights, and rows without a
#' class are skipped. The nearest codes are found with the map's distance, in batches of up to 5,000
#' rows, or in each step for a sparse matrix.
#'
#' @inheritParams som_codes
#' @param x The training rows, in any form that [predict.som_map()] accepts.
#' @param y `NULL`, a column name, or a factor or character vector: the classes. `NULL` uses the
#'   map's outcome column. A map fitted without an outcome can be tuned by passing `y`.
#' @param weights `NULL`, a column name or a numeric vector, as in [som_continue()].
#' @param epochs Whole number up to 100,000, or `NULL`: the number of passes over the rows. `NULL`
#'   means 30, but on large data the number of steps is capped at the largest of 300,000, 500 per
#'   unit and one epoch.
#' @param rate Number from 0 to 1: the initial learning rate, which is the fraction of its distance
#'   to a row on the class boundary that a code moves. It decreases linearly to 0.
#' @inheritParams som_continue
#' @return The map with tuned codes and units labeled by `y`. Its hits, rows and quality describe
#'   `x`, and its clusters are removed.
#' @examples
#' odd <- seq(1, 150, 2)
#' map <- som_fit(Species ~ ., iris[odd, ], c(3, 2))
#' tuned <- som_lvq(map, iris[odd, ])
#' mean(predict(map, iris[-odd, ]) == iris$Species[-odd])
#' mean(predict(tuned, iris[-odd, ]) == iris$Species[-odd])
#' @export
som_lvq <- function(map, x, y = NULL, ..., weights = NULL, epochs = NULL, rate = 0.1,
                    threads = NULL, progress = NULL) {
  check_dots(...)
  check_map(map)
  check_no_local_models(map, "som_lvq()")
  check_newdata(x, "learn from", "x")
  if (!is.null(epochs)) epochs <- check_count(epochs, "epochs", 0, 1e5)
  if (check_positive(rate, "rate") > 1) abort("`rate` must be at most 1, not ", rate, ".")
  context <- new_context(threads)
  progress <- check_progress(progress)

  map <- set_class_outcome(map, x, y, context)
  data <- prepare_training_rows(map$recipe, x, y, weights, context, "x")
  view <- copy_row_selection(data$view, data$training)
  view <- select_rows(view, which(!is.na(data$y[view$index %||% TRUE])))
  class_count <- length(unique(data$y[view$index]))
  if (class_count < 2) {
    abort(
      "LVQ needs rows of at least two classes, not ", class_count,
      ". Give the classes in `y`, or as a column of `x`."
    )
  }
  view <- set_complete(view, all(data$missing == 0))
  initial <- initialize_lvq(map, data, view, context)
  step_count <- count_lvq_steps(epochs, count_rows(view), ncol(map$codes))
  codes <- train_lvq(initial, view, data$y, step_count, rate, context, progress)

  tuned <- finalize_map(strip_map(map), rbind(codes, map$outcome_codes), data, NULL, context)
  tuned$training$tuning <- step_count
  tuned$labels <- restore_empty_unit_classes(tuned$labels, initial$classes)
  tuned
}

count_lvq_steps <- function(epochs, row_count, unit_count) {
  if (!is.null(epochs)) {
    return(as.double(epochs) * row_count)
  }
  max(row_count, min(30 * row_count, max(3e5, 500 * unit_count)))
}

# Makes `y` the map's outcome, unless the current outcome already has all of its levels.
set_class_outcome <- function(map, x, y, context) {
  current_levels <- map$recipe$outcome$levels
  outcome <- if (!is.null(y)) {
    find_outcome(suppress_package_warnings(prepare_newdata(map$recipe, x, context))$input, y)
  }
  if (!is.factor(outcome$values) && (!is.null(y) || is.null(current_levels))) {
    abort("LVQ needs classes. Give `y` as a factor, as in y = factor(labels).")
  }
  if (!all(levels(outcome$values) %in% current_levels)) {
    map$recipe$outcome <- list(name = outcome$name, levels = levels(outcome$values), supervise = 0)
    map[c("labels", "outcome_codes")] <- NULL
  }
  map
}

# Returns the units' `classes` (level indices) and their initial `codes`. `view` holds the labeled
# rows of `data`. A class without a unit takes the unit with most of its rows, among the units whose
# class has another. The code of that unit is set to the class mean.
initialize_lvq <- function(map, data, view, context) {
  bmu <- search_rows(map, data, context, distance = FALSE, is_training = TRUE)$unit
  map$hits <- tabulate(bmu, ncol(map$codes))
  sums <- add_sums(compute_outcome_sums(get_labeled_rows(data, bmu), map$grid), map$labels$sums)
  labels <- label_units(map, data, bmu, sums, context)
  classes <- as.integer(labels$label)
  class_weights <- labels$sums[-nrow(labels$sums), , drop = FALSE]
  y <- as.integer(data$y)[view$index]
  for (class in setdiff(sort(unique(y)), classes)) {
    candidates <- which(classes %in% classes[duplicated(classes)])
    if (length(candidates) == 0) break
    unit <- candidates[order(-class_weights[class, candidates], map$hits[candidates])[1]]
    classes[unit] <- class
    statistics <- compute_scaled_statistics(select_rows(view, which(y == class)), context)
    map$codes[statistics$count > 0, unit] <- statistics$mean[statistics$count > 0]
  }
  list(classes = classes, codes = map$codes)
}

# Runs `step_count` GLVQ steps from the result of initialize_lvq(), and returns the codes. `y` is
# indexed by `view$index`.
train_lvq <- function(initial, view, y, step_count, rate, context, progress) {
  codes <- initial$codes
  y <- as.integer(y)
  draw_rows <- new_row_sampler(view, "random", step_count)
  batch_size <- min(count_rows(view), 5000, max(200, 1e6 %/% count_columns(view)))
  run_batch <- run_dense_lvq_batch
  if (is_sparse_view(view)) {
    batch_size <- 1e5
    run_batch <- run_sparse_lvq_batch
  }
  bar <- new_progress(progress, step_count)
  on.exit(bar$close())
  for (batch_index in seq_len(ceiling(step_count / batch_size))) {
    step <- (batch_index - 1) * batch_size
    rows <- draw_rows(min(batch_size, step_count - step))
    rates <- rate * (1 - (step + seq_along(rows) - 1) / step_count)
    codes <- run_batch(view, rows, y, codes, initial$classes, rates, context)
    bar$advance(length(rows))
  }
  codes
}

# Returns `codes` after one step for each of the `rows` of `view`. The units of all steps are found
# in advance, and all use the first of `rates`.
run_dense_lvq_batch <- function(view, rows, y, codes, unit_classes, rates, context) {
  # It is faster to copy the rows in storage order and to shuffle the copy.
  sorted_rows <- sort(rows)
  values <- get_values(select_rows(view, sorted_rows))
  batch <- as_matrix_view(values, metric = view$metric, complete = view$complete)
  pairs <- find_lvq_pairs(batch, y[view$index[sorted_rows]], codes, unit_classes, context)
  order <- match(rows, sorted_rows)
  pairs <- pairs[, order, drop = FALSE]
  update_lvq_codes(select_rows(batch, order), codes, pairs, rates[1], context)
}

# As run_dense_lvq_batch(), but each step finds its own units and has its own rate.
run_sparse_lvq_batch <- function(view, rows, y, codes, unit_classes, rates, context) {
  batch <- select_rows(view, rows)
  units <- order(unit_classes)
  first <- match(y[batch$index], unit_classes[units])
  ranges <- rbind(first, first + tabulate(unit_classes)[y[batch$index]] - 1L)
  sorted_codes <- codes[, units, drop = FALSE]
  codes[, units] <- update_sparse_lvq_codes(batch, sorted_codes, ranges, rates, context)
  codes
}

# Returns a matrix with one column per row of `view`: the nearest unit of the row's class, and the
# nearest unit of any other class. Both are NA if either does not exist.
find_lvq_pairs <- function(view, row_classes, codes, unit_classes, context) {
  unit_counts <- tabulate(unit_classes, max(row_classes))[row_classes]
  has_pair <- unit_counts > 0 & unit_counts < length(unit_classes)
  # A search of its own has a fixed cost that only a class with many rows and units repays. Other
  # classes share a search with those that have a similar number of units.
  is_large <- tabulate(row_classes)[row_classes] * (unit_counts + 1) > max(1000, ncol(codes))
  groups <- ifelse(is_large, row_classes, -as.integer(ceiling(log2(unit_counts + 1))))
  pairs <- matrix(NA_integer_, 2, length(row_classes))
  for (rows in split(which(has_pair), groups[has_pair])) {
    find_pairs <- if (is_large[rows[1]]) find_single_class_pairs else find_mixed_class_pairs
    pairs[, rows] <- find_pairs(
      select_rows(view, rows), row_classes[rows], codes, unit_classes, context
    )
  }
  pairs
}

# find_lvq_pairs() for rows of one class.
find_single_class_pairs <- function(view, row_classes, codes, unit_classes, context) {
  quantized_rows <- quantize_rows(view, context)
  find_nearest_unit <- function(units) {
    candidates <- codes[, units, drop = FALSE]
    units[find_bmus(view, candidates, context, quantized_rows = quantized_rows)$unit]
  }
  is_same_class <- unit_classes == row_classes[1]
  rbind(find_nearest_unit(which(is_same_class)), find_nearest_unit(which(!is_same_class)))
}

# find_lvq_pairs() for rows of classes with few units. If a class has m units, one of the m + 1
# nearest units is of another class.
find_mixed_class_pairs <- function(view, row_classes, codes, unit_classes, context) {
  unit_counts <- tabulate(unit_classes)[row_classes]
  neighbors <- find_bmus(view, codes, context, k = max(unit_counts) + 1L)$neighbors
  incorrect <- neighbors[[1]]
  for (unit in neighbors[-1]) {
    is_same_class <- which(unit_classes[incorrect] == row_classes)
    incorrect[is_same_class] <- unit[is_same_class]
  }
  units <- order(unit_classes)
  # A class with fewer units than the largest repeats its last.
  offsets <- outer(seq_len(max(unit_counts)), unit_counts, pmin) - 1L
  first <- rep(match(row_classes, unit_classes[units]), each = nrow(offsets))
  candidates <- array(units[first + c(offsets)], dim(offsets))
  distances <- compute_distances_to_units(view, codes, candidates, context)
  correct <- candidates[cbind(max.col(-t(distances), "first"), seq_along(row_classes))]
  rbind(replace(correct, is.na(incorrect), NA), incorrect)
}

# A unit without rows still defines a boundary of the class that it was tuned for. This gives it a
# probability of at least 0.5 for that class, if interpolation labeled it with another.
restore_empty_unit_classes <- function(labels, classes) {
  units <- which(labels$sums[nrow(labels$sums), ] == 0 & as.integer(labels$label) != classes)
  cells <- cbind(classes[units], units)
  estimates <- labels$estimates
  estimates[, units] <- estimates[, units] / 2
  estimates[cells] <- estimates[cells] + 0.5
  new_labels(labels$sums, estimates, levels(labels$label))
}
