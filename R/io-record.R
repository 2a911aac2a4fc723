# Conversion between a map and an exchange record: a map without its rows, as a list of flat
# vectors that a file or another program can store. Its fields are also the metadata keys.
#
#   codes, columns                   units x columns matrix in original units; column names or NULL
#   source                           name of the program that trained the map
#   size, shape, wrap, neighbors     the grid
#   mirrored                         1 if the units are mirrored in x, so that the even rows are
#                                    the offset ones, as other programs assume
#   kernel, radius                   neighborhood function and radius at the end of training
#   variables, level_counts, levels  the variables, if any is categorical; see input-variables.R
#   rank_counts, rank_levels         the levels of each ordered factor; see input-ranks.R
#   totals                           the values of each variable in totals rows, as strings
#   measures                         measurement unit of each variable
#   empty_names, empty_indices       the all-missing columns, which `codes` omits
#   status                           status of each column; see prep-preprocessor.R
#   scale, center, multiplier        scaling of the active columns; see prep-scaling.R
#   transforms, transform_origins, transform_divisors, transform_means   see prep-transform.R
#   knot_counts, knots, ranks        interpolation knots of rank scaling
#   distance, widths, weights        the metric; see core-metric.R
#   layers, layer_distances, importance  name, distance and importance of each layer
#   layer_sizes                      number of variables in each layer
#   id, row_weights, outcome         names of the columns with these roles
#   classes, estimates               outcome levels and per-unit estimates; see map-labels.R
#   label_counts, labels             any number of strings per unit: the map's `unit_labels`
#   clusters, cluster_method         cluster of each unit, and the method's name
#   cluster_labels, cluster_groups   name of each cluster, and separated group of each unit
#   unmerged_clusters                the number of clusters before som_relabel() merged some
#
# Each `*_counts` field gives the lengths of consecutive runs in the fields that follow it.

# Fields not in `...` default to an unscaled Euclidean map that does not wrap.
new_exchange_record <- function(codes, size, shape, source, ...) {
  column_count <- ncol(codes)
  defaults <- list(
    codes = codes, size = size, shape = shape, source = source, wrap = c(0, 0), kernel = "gaussian",
    radius = 1, status = rep("active", column_count), scale = "none",
    center = numeric(column_count), multiplier = rep(1, column_count),
    distance = "euclidean", widths = column_count, weights = 1
  )
  utils::modifyList(defaults, list(...))
}

as_exchange_record <- function(map) {
  is_mirrored <- isTRUE(map$grid$offset_first_row)
  if (is_mirrored) map <- mirror_map(map, 1)
  preprocessor <- map$recipe
  knots <- thin_rank_scaling(preprocessor$scaling, sum(as.double(map$hits)))$knots
  transforms <- preprocessor$scaling$transforms
  grid <- map$grid
  classes <- map$labels$label
  unit_labels <- map$unit_labels %||% if (is.factor(classes)) as.list(as.character(classes))
  default_names <- fill_names(NULL, length(preprocessor$columns))
  has_names <- preprocessor$layout$named || !identical(preprocessor$columns, default_names)
  record <- list(
    codes = unname(get_codes(map)), columns = if (has_names) preprocessor$columns,
    size = grid$size, shape = grid$shape, wrap = as.numeric(grid$wrap),
    neighbors = if (grid$neighbors == 4) 4, mirrored = if (is_mirrored) 1,
    kernel = get_final_neighborhood(map)$kernel, radius = map$training$radius,
    measures = if (any(nzchar(preprocessor$variables$measure))) preprocessor$variables$measure,
    assay = preprocessor$assay,
    empty_names = names(preprocessor$empty_columns), empty_indices = preprocessor$empty_columns,
    status = preprocessor$status, scale = preprocessor$scale,
    center = preprocessor$scaling$center, multiplier = preprocessor$scaling$multiplier,
    transforms = transforms$method, transform_origins = transforms$origin,
    transform_divisors = transforms$divisor, transform_means = transforms$mean,
    knot_counts = lengths(lapply(knots, `[[`, "value")),
    knots = unlist(lapply(knots, `[[`, "value")), ranks = unlist(lapply(knots, `[[`, "rank")),
    distance = get_distance_names(preprocessor$space), widths = preprocessor$space$widths,
    weights = preprocessor$space$weights, layers = preprocessor$layers$name,
    layer_distances = preprocessor$layers$distance, importance = preprocessor$layers$importance,
    layer_sizes = preprocessor$layers$size,
    id = preprocessor$id, row_weights = preprocessor$weights, outcome = preprocessor$outcome$name,
    classes = levels(classes), estimates = as.vector(map$labels$estimates),
    label_counts = lengths(unit_labels), labels = unlist(unit_labels),
    clusters = map$clusters$cluster, cluster_method = map$clusters$method,
    cluster_labels = map$clusters$labels, cluster_groups = map$clusters$group,
    unmerged_clusters = map$clusters$unmerged_count
  )
  rank_levels <- preprocessor$variables$rank_levels
  record[c("rank_counts", "rank_levels")] <- list(lengths(rank_levels), unlist(rank_levels))
  record$totals <- sprintf("%.17g", unlist(preprocessor$variables$totals))
  levels <- preprocessor$variables$levels
  if (any(lengths(levels) > 0)) {
    record$variables <- preprocessor$variables$name
    record[c("level_counts", "levels")] <- list(lengths(levels), unlist(levels))
  }
  lapply(record, function(field) if (length(field) > 0) unname(field))
}

# Checks the lengths that are needed to unflatten a record from a file. Every other invariant is
# checked on the resulting map, by validate_map().
check_record_lengths <- function(record) {
  unit_count <- nrow(record$codes)
  column_count <- ncol(record$codes)
  variable_count <- length(record$variables %||% numeric(column_count))
  level_counts <- record$level_counts %||% numeric(variable_count)
  estimates_per_unit <- max(length(record$classes), !is.null(record$estimates))
  validate_that(record$columns, length(record$columns) %in% c(0, column_count))
  validate_that(record$size, length(record$size) <= 2)
  validate_that(record$shape, length(record$shape) == 1)
  validate_that(record$wrap, length(record$wrap) == length(record$size))
  validate_that(record$level_counts, are_run_lengths(level_counts, record$levels, variable_count))
  validate_that(record$variables, sum(pmax(level_counts, 1)) == column_count)
  validate_that(
    record$rank_counts, are_run_lengths(record$rank_counts, record$rank_levels, variable_count)
  )
  validate_that(record$totals, length(record$totals) %% variable_count == 0)
  validate_that(record$status, length(record$status) == column_count)
  validate_that(record$knot_counts, are_run_lengths(record$knot_counts, record$knots))
  validate_that(record$ranks, length(record$ranks) == length(record$knots))
  validate_that(record$estimates, length(record$estimates) == unit_count * estimates_per_unit)
  validate_that(
    record$label_counts, are_run_lengths(record$label_counts, record$labels, unit_count)
  )
}

# Whether `counts` splits `values` into `run_count` runs. TRUE if both are NULL.
are_run_lengths <- function(counts, values, run_count = length(counts)) {
  length(counts) %in% c(0, run_count) && all(counts %in% 0:length(values)) &&
    sum(counts) == length(values)
}

# Returns a map without rows. The preprocessor is validated here, before it scales the codes.
build_map_from_record <- function(record) {
  grid <- build_record_grid(record)
  preprocessor <- build_record_preprocessor(record)
  if (!is.null(record$empty_names %||% record$empty_indices)) {
    indices <- match(record$empty_indices, seq_len(ncol(record$codes) + length(record$empty_names)))
    validate_that(record$empty_names, length(record$empty_names) == length(indices))
    preprocessor$empty_columns <- stats::setNames(indices, record$empty_names)
  }
  preprocessor$assay <- record$assay
  validate_preprocessor(preprocessor)
  select_codes <- function(status) record$codes[, preprocessor$status == status, drop = FALSE]
  view <- apply_scaling(preprocessor$scaling, as_matrix_view(select_codes("active")), TRUE)
  map <- list(version = map_version, grid = grid, recipe = preprocessor)
  map$training <- list(
    init = "codes", source = record$source,
    method = with_error_field("kernel", som_batch(kernel = record$kernel)),
    plan = list(radius = record$radius, rows = 0), radius = record$radius
  )
  map$codes <- t(get_values(view))
  unit_count <- ncol(map$codes)
  new_zero_sums <- function(column_count) matrix(0, column_count + 1, unit_count)
  map$hits <- integer(unit_count)
  map$sums <- new_zero_sums(nrow(map$codes))
  zero_weight_means <- t(select_codes("muted"))
  if (nrow(zero_weight_means) > 0) {
    map$averages <- list(sums = new_zero_sums(nrow(zero_weight_means)), means = zero_weight_means)
  }
  map$quality <- as.list(stats::setNames(rep(NA_real_, 4), quality_measures[1:4]))
  map$sample <- list(rows = integer(), values = matrix(0, 0, nrow(map$codes)))
  if (!is.null(record$clusters)) {
    # Unlike as.integer(), match() gives NA for a fraction, which validation then rejects.
    cluster <- match(record$clusters, seq_len(unit_count))
    map$clusters <- list(method = record$cluster_method, cluster = cluster)
    map$clusters$labels <- record$cluster_labels
    map$clusters$unmerged_count <- record$unmerged_clusters
    if (!is.null(record$cluster_groups)) {
      map$clusters$group <- match(record$cluster_groups, seq_len(unit_count))
    }
  }
  map <- structure(add_record_labels(map, record), class = "som_map")
  if (is.null(record$mirrored)) {
    return(map)
  }
  validate_that(record$mirrored, identical(record$mirrored, 1) && is_hexagonal(grid))
  validate_map(map)
  mirror_map(map, 1)
}

# Adds the arguments of som_grid() one at a time, so that an error names the invalid one.
build_record_grid <- function(record) {
  arguments <- list(
    size = record$size, shape = record$shape, wrap = c(FALSE, TRUE)[match(record$wrap, 0:1)],
    neighbors = record$neighbors
  )
  for (count in seq_along(arguments)) {
    grid <- with_error_field(names(arguments)[count], do.call(som_grid, arguments[seq_len(count)]))
  }
  grid
}

build_record_preprocessor <- function(record) {
  columns <- fill_names(record$columns, ncol(record$codes))
  names <- record$variables %||% columns
  variables <- list(
    name = names, position = seq_along(names),
    levels = split_runs(record$levels, record$level_counts %||% integer(length(names))),
    measure = record$measures %||% character(length(names))
  )
  if (!is.null(record$rank_counts)) {
    variables$rank_levels <- split_runs(record$rank_levels, record$rank_counts)
  }
  if (!is.null(record$totals)) {
    totals <- suppressWarnings(as.double(record$totals))
    variables$totals <- split_runs(totals, rep(length(totals) / length(names), length(names)))
  }
  variable_index <- get_variable_indices(variables)
  active_variables <- variable_index[record$status == "active"]
  is_constant <- record$status == "constant"
  knots <- if (!is.null(record$knot_counts)) {
    Map(
      function(value, rank) if (!is.null(value)) list(value = value, rank = rank),
      split_runs(record$knots, record$knot_counts), split_runs(record$ranks, record$knot_counts)
    )
  }
  scaling <- list(center = record$center, multiplier = record$multiplier, knots = knots)
  transforms <- list(
    method = record[["transforms"]], origin = record$transform_origins,
    divisor = record$transform_divisors, mean = record$transform_means
  )
  if (any(lengths(transforms) > 0)) scaling$transforms <- transforms
  column_fractions <- 1 / tabulate(variable_index)[active_variables]
  layers <- list(
    name = record$layers, distance = record$layer_distances, importance = record$importance
  )
  layers$size <- record$layer_sizes
  unused_names <- names[setdiff(variable_index[is_constant], active_variables)]
  list(
    variables = variables, columns = columns, status = record$status,
    constant = record$codes[1, is_constant], scale = record$scale,
    scaling = scaling,
    space = new_metric(record$distance, record$widths, record$weights, column_fractions),
    layers = if (any(lengths(layers) > 0)) layers,
    layout = list(width = length(names), named = !is.null(record$columns)),
    id = record$id, weights = record$row_weights,
    left_out = stats::setNames(rep("constant", length(unused_names)), unused_names)
  )
}

# som_write() writes each unit's class as its label. Labels that differ from the classes were edited
# in the file, and replace the outcome.
add_record_labels <- function(map, record) {
  if (!is.null(record$estimates)) {
    estimates <- matrix(record$estimates, ncol = ncol(map$codes))
    map$labels <- new_labels(rbind(estimates, 1), estimates, record$classes)
  }
  unit_labels <- if (length(record$labels) > 0) split_runs(record$labels, record$label_counts)
  if (!is.null(unit_labels) && !identical(unit_labels, as.list(as.character(map$labels$label)))) {
    map$unit_labels <- unit_labels
    map$labels <- NULL
  }
  if (!is.null(map$labels)) {
    map$recipe$outcome <- list(name = record$outcome, levels = record$classes, supervise = 0)
  }
  map
}
