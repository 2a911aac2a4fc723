# The column design: the settings of each column of a map, and which columns are searched.

# Validates `settings` against the input and expands them. Returns the settings of the `layers` and
# of the map's `columns`, and for each column whether its importance is 0 (`zero_weight`) and
# whether it is searched even if it is constant (`keeps_constant`). A column's `scale` is "auto",
# and its `transform` NA, where choose_scaling() decides. `row_filter` is from new_row_filter().
new_column_design <- function(input_spec, settings) {
  input <- input_spec$input
  roles <- input_spec$roles
  variable_index <- get_variable_indices(input_spec$variables)
  if (!is.null(settings$grid)) check_map_size(count_units(settings$grid), length(variable_index))
  layer <- as.integer(roles$layer)[variable_index]
  distance <- check_distance(settings$distance, levels(roles$layer))
  importance <- check_importance(
    settings$importance, input_spec$variables$name, input$origin[roles$trained], roles$layer
  )
  in_profile <- distance[layer] %in% profile_distances
  transform <- lapply(expand_transform(settings$transform, input_spec), `[`, variable_index)
  in_row_transform <- is_row_transformed(transform)
  scale_index <- match_variable_settings(settings$scale, "scale", input_spec)[variable_index]
  scale <- unname(as.character(settings$scale)[scale_index])
  scale[is.na(scale) & (in_profile | in_row_transform | !is.null(input$sparse))] <- "none"
  scale[is.na(scale)] <- if (is.null(settings$scale)) "auto" else "sd"
  if (!is.null(input$sparse)) {
    # All reductions except the random projection center the rows themselves.
    needs_centering <- is.null(settings$reduce) || settings$reduce$method == "random"
    for (method in unique(scale)) check_sparse_scale(method, if (needs_centering) distance)
  }
  if (!is.null(settings$reduce)) {
    check_reducible(settings$reduce, distance, unlist(importance))
    # `settings$distance` applies to the reduced columns, not to these.
    distance[] <- "euclidean"
    in_profile[] <- FALSE
  }
  is_relational <- !is.null(settings$metric) || !is.null(settings$reduce$dissimilarity)
  design <- list(
    layers = list(name = levels(roles$layer), distance = distance, importance = importance$layer),
    columns = list(
      variable_index = variable_index,
      position = roles$trained[variable_index],
      layer = layer,
      importance = importance$variable[variable_index],
      fraction = 1 / tabulate(variable_index)[variable_index],
      is_numeric = lengths(input_spec$variables$levels)[variable_index] == 0,
      scale = scale,
      transform = transform$method,
      transform_divisor = transform$divisor
    ),
    zero_weight = importance$variable[variable_index] * importance$layer[layer] == 0,
    # Unscaled, a new row's deviation from a constant counts, and must be transformed first.
    keeps_constant = in_profile | in_row_transform | is_relational |
      (scale == "none" & !transform$method %in% c(NA, "none"))
  )
  design$row_filter <- new_row_filter(design, isTRUE(settings$supervise == 0))
  design
}

# Returns the status of each column: "active", "constant", "muted" or "empty". A constant column is
# active if the design keeps it, if `initial_codes` differ from it, or if none varies.
classify_columns <- function(statistics, initial_codes, design) {
  observed <- statistics$count > 0
  # Scaling would amplify the rounding error in a column such as a sum of proportions.
  tolerance <- 8 * .Machine$double.eps * abs(statistics$max) * (design$columns$scale != "none")
  active <- observed & (statistics$max - statistics$min > tolerance | design$keeps_constant)
  for (k in if (!is.null(initial_codes)) which(!active)) {
    active[k] <- !anyNA(initial_codes[, k]) && any(initial_codes[, k] != statistics$min[k])
  }
  if (!any(active & observed & !design$zero_weight)) active <- active | observed
  status <- ifelse(active, "active", ifelse(observed, "constant", "empty"))
  zero_weight <- design$zero_weight & active
  replace(status, zero_weight, ifelse(observed, "muted", "empty")[zero_weight])
}

# Returns `codes` (units by columns, in original units) with its columns in the order of
# `column_names`, or NULL if it is NULL. Columns that are not `required` become NA if absent.
match_initial_codes <- function(codes, column_names, required) {
  if (is.null(codes)) {
    return(NULL)
  }
  required_names <- column_names[required]
  if (isTRUE(attr(codes, "positional")) && !all(required_names %in% colnames(codes))) {
    colnames(codes) <- NULL
  }
  if (is.null(colnames(codes))) {
    if (!ncol(codes) %in% c(length(column_names), sum(required))) {
      abort(
        "`init` has ", format_count(ncol(codes), "column"), ", but the map is trained on ",
        sum(required), ": ", format_list(required_names), "."
      )
    }
    colnames(codes) <- if (ncol(codes) == length(column_names)) column_names else required_names
  }
  input <- as_input_columns(codes, "init")
  positions <- find_columns(input, required_names, "the map is trained on")
  invalid <- which(!is.finite(codes[, positions, drop = FALSE]), arr.ind = TRUE)
  if (nrow(invalid) > 0) {
    row <- invalid[1, 1]
    column <- invalid[1, 2]
    abort(
      "`init` must contain finite numbers, but has ", codes[row, positions[column]], " in row ",
      row, " of column ", quote_text(required_names[column]), "."
    )
  }
  codes[, match(column_names, input$name), drop = FALSE]
}
