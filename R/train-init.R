# Initial codebooks. Internally a codebook is scaled and has one column per unit.

check_init <- function(init) {
  if (inherits(init, "som_map")) {
    return(check_map(init, "init"))
  }
  if (is.character(init)) {
    return(check_choice(init, c("pca", "sample", "random"), "init"))
  }
  if (is.data.frame(init) || (is.numeric(init) && is.null(dim(init)))) init <- as.matrix(init)
  if (!is.matrix(init) || !is.numeric(init)) {
    abort("`init` must be \"pca\", \"sample\", \"random\", a numeric matrix of codes or a map.")
  }
  init
}

# Returns the codes in `init`, units by columns in original units, or NULL if it names a method.
# The attribute `positional` is TRUE if the column names are generated ones.
get_init_codes <- function(init) {
  if (inherits(init, "som_map")) {
    return(structure(get_codes(init), positional = !init$recipe$layout$named))
  }
  if (is.matrix(init)) init
}

# Returns the `grid`, which is chosen here if `settings` has none, and the initial `codes`. `data`
# is from fit_training_data().
initialize_codebook <- function(settings, data, context) {
  grid <- settings$grid
  init <- settings$init
  view <- data$rows$training
  statistics <- data$rows$statistics
  components <- if (is.null(grid) || identical(init, "pca")) {
    scaling <- data$preprocessor$scaling
    estimate_typical_components(view, scaling, count_usable_components(grid), context)
  }
  # An explicit `scale` promises the result of version 0.1.0, including its orientation.
  if (!is.null(components) && is.null(settings$scale)) components <- orient_components(components)
  column_count <- max(count_columns(view), length(data$preprocessor$columns))
  class_count <- length(data$preprocessor$outcome$levels)
  max_unit_count <- max_default_map_bytes %/% estimate_unit_bytes(column_count, class_count)
  grid <- grid %||% choose_grid(count_total_rows(view), components$deviations, max_unit_count)
  check_map_size(count_units(grid), column_count, class_count)
  codes <- switch(if (is.character(init)) init else "supplied",
    pca = compute_pca_codes(grid, components, statistics),
    sample = sample_codes(count_units(grid), view, statistics),
    random = draw_uniform_codes(count_units(grid), statistics),
    supplied = prepare_supplied_codes(init, grid, data, context)
  )
  list(grid = grid, codes = codes)
}

# Reverses each component whose cubed loadings have a negative sum. The sign of the largest loading
# flips whenever two nearly equal loadings of opposite sign trade ranks, as a few rows can cause.
# This sum is continuous in the loadings, and rarely near 0.
orient_components <- function(components) {
  reversed <- which(colSums(components$directions^3) < -1e-6)
  components$directions[, reversed] <- -components$directions[, reversed]
  components$ranges[, reversed] <- -components$ranges[2:1, reversed]
  components
}

prepare_supplied_codes <- function(init, grid, data, context) {
  if (is.matrix(init) && nrow(init) != count_units(grid)) {
    abort(
      "`init` has ", format_count(nrow(init), "row"), ", but needs one for each unit of the ",
      format(grid), ". Supply a `grid` that matches."
    )
  }
  preprocessor <- data$preprocessor
  transforms <- preprocessor$scaling$transforms
  view <- as_matrix_view(data$initial_codes)
  names <- preprocessor$columns[preprocessor$status == "active"]
  check_transform_domain(transforms, view, names, "init", list(), context)
  # The codes of a map with a row transform are counts relative to its mean row total.
  init_total <- if (!is.matrix(init)) sum(init$recipe$scaling$transforms$mean) else 0
  if (init_total > 0 && any(is_row_transformed(transforms))) {
    sizes <- rep(init_total / sum(transforms$mean), count_rows(view))
    view <- divide_rows(view, which(is_row_transformed(transforms)), sizes)
  }
  view <- apply_preprocessor(preprocessor, view, context, are_codes = init_total > 0)
  codes <- t(get_values(view))
  limit <- get_value_limit(data$rows$training$metric)
  if (!isTRUE(max(abs(codes)) <= limit)) {
    abort("`init` has values that are too large to compute with. The scaled limit is ", limit, ".")
  }
  if (!is.matrix(init)) codes <- resample_codes(codes, init$grid, grid)
  # `init` has no outcome columns, so every unit starts at the outcome's mean.
  outcome_mean <- data$rows$statistics$mean[-seq_len(nrow(codes))]
  rbind(codes, matrix(outcome_mean, length(outcome_mean), ncol(codes)))
}

sample_codes <- function(unit_count, view, statistics) {
  row_count <- count_rows(view)
  indices <- rep_len(sample.int(row_count, min(unit_count, row_count)), unit_count)
  codes <- t(get_values(select_rows(view, indices)))
  ifelse(is.na(codes), statistics$mean, codes)
}

draw_uniform_codes <- function(unit_count, statistics) {
  column_count <- length(statistics$min)
  values <- stats::runif(unit_count * column_count, statistics$min, statistics$max)
  matrix(values, column_count)
}

# The number of principal components that compute_pca_codes() can use on `grid`.
count_usable_components <- function(grid) {
  if (is.null(grid)) 2 else length(grid$size) + sum(grid$wrap)
}

# Aligns the grid axes with the leading components, longest axis first. Codes that are uniform over
# sqrt(3) standard deviations on each side have the variance of the rows. They are clipped to the
# range of the rows.
compute_pca_codes <- function(grid, components, statistics) {
  coordinates <- normalize_grid_coordinates(grid)
  used <- seq_len(min(ncol(coordinates), length(components$deviations)))
  half_range <- sqrt(3) * components$deviations[used]
  from <- pmax(-half_range, components$ranges[1, used])
  to <- pmin(half_range, components$ranges[2, used])
  # With fewer components than axes, the other axes take small steps along the first component, so
  # that the codes are distinct.
  for (axis in setdiff(seq_len(ncol(coordinates)), used)) {
    step <- 1 / (max(grid$size) + 1)^(axis - length(used))
    coordinates[, 1] <- (coordinates[, 1] + step * coordinates[, axis]) / (1 + step)
  }
  scores <- (from + to) / 2 + (to - from) / 2 * t(coordinates[, used, drop = FALSE])
  codes <- statistics$mean + components$directions[, used, drop = FALSE] %*% scores
  unname(pmin(pmax(codes, statistics$min), statistics$max))
}

# Returns each unit's coordinate from -1 to 1 on each axis, longest axis first. A wrapped axis is
# mapped to the unit circle and gives two columns.
normalize_grid_coordinates <- function(grid) {
  coordinates <- get_grid_coordinates(grid)
  extent <- apply(coordinates, 2, max)
  columns <- lapply(order(extent, decreasing = TRUE), function(axis) {
    if (grid$size[axis] == 1) {
      return(NULL)
    }
    if (!grid$wrap[axis]) {
      return(2 * coordinates[, axis] / extent[axis] - 1)
    }
    half_turns <- 2 * get_unit_steps(grid)[, axis] / grid$size[axis]
    cbind(-cospi(half_turns), sinpi(half_turns))
  })
  do.call(cbind, c(list(matrix(0, nrow(coordinates), 0)), columns))
}
