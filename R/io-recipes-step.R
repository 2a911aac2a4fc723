# step_som() and its methods for the recipes package.

#' Recipe step that fits a map
#'
#' Creates a step for the recipes package that fits a map to the selected columns and replaces them
#' with each row's position on the map. The map scales its columns and handles missing values, so no
#' earlier step is needed. Factors are used as categorical variables, and frequency weights are used
#' as row weights. With an `outcome`, the map is supervised, so that positions reflect the columns
#' that predict it. Importance weights are then used too, and `bake()` does not need the outcome.
#'
#' @param recipe A recipe from [recipes::recipe()].
#' @param ... Selectors for the columns to train on.
#' @param role String: the role of the new columns.
#' @param trained Logical: whether the step has been prepared.
#' @param num_units Whole number or `NULL`: the approximate number of units, on a nearly square
#'   hexagonal grid. It can be tuned. If `NULL`, [som_fit()] chooses the grid.
#' @param output Character vector: any of `"position"` (continuous `x` and `y`), `"unit"` (a factor
#'   with a level for each unit) and `"distance"`, as in [predict.som_map()].
#' @param options Named list: further arguments of [som_fit()], such as `grid` or `distance`.
#' @param outcome `NULL`, or the outcome's column: a name, a string or a call of `dplyr::vars()`.
#'   Several columns must all be numeric.
#' @param supervise `"metric"` or a number, as in [som_fit()]. It is used only with an `outcome`.
#' @param res The fitted map, or `NULL` until the step is prepared.
#' @param columns Character vector: the selected columns, or `NULL` until the step is prepared.
#' @param prefix String: the prefix of the new columns' names.
#' @param keep_original_cols Logical: whether to keep the selected columns.
#' @param skip Logical: whether `bake()` skips the step.
#' @param id String: a unique identifier for this step.
#' @return The recipe with the step added. `tidy()` on the step returns its `terms` and `id`. For a
#'   prepared step it also returns the `value` of each term in the code of each `unit`.
#' @examplesIf requireNamespace("recipes", quietly = TRUE)
#' prepared <- recipes::recipe(Species ~ ., iris) |>
#'   step_som(recipes::all_predictors(), num_units = 24) |>
#'   recipes::prep()
#' recipes::bake(prepared, iris[c(1, 71, 150), ])
#' @export
step_som <- function(recipe, ..., role = "predictor", trained = FALSE, num_units = NULL,
                     output = "position", options = list(), res = NULL, columns = NULL,
                     outcome = NULL, supervise = "metric", prefix = "SOM_",
                     keep_original_cols = FALSE, skip = FALSE, id = recipes::rand_id("som")) {
  check_installed("recipes", "step_som()")
  if (missing(recipe) || !inherits(recipe, "recipe")) {
    abort("`recipe` must come from recipes::recipe().")
  }
  if (!is_string(prefix)) {
    abort("`prefix` must be a single string.")
  }
  step <- recipes::step(
    subclass = "som", terms = rlang::enquos(...), role = role, trained = trained,
    num_units = num_units, output = check_step_output(output),
    options = check_step_options(options, num_units), res = res, columns = columns, prefix = prefix,
    outcome = as_outcome_selectors(rlang::enquo(outcome)), supervise = supervise,
    keep_original_cols = check_flag(keep_original_cols, "keep_original_cols"),
    skip = check_flag(skip, "skip"), id = id, case_weights = NULL
  )
  recipes::add_step(recipe, step)
}

# Returns a list of selectors for the quosure `outcome`, or NULL.
as_outcome_selectors <- function(outcome) {
  if (rlang::quo_is_call(outcome, "vars")) {
    return(rlang::as_quosures(rlang::call_args(outcome), rlang::quo_get_env(outcome)))
  }
  if (!rlang::quo_is_null(outcome)) list(outcome)
}

check_step_output <- function(output) {
  outputs <- c("position", "unit", "distance")
  if (length(output) == 0) check_choice(NULL, outputs, "output")
  vapply(unique(output), check_choice, "", outputs, "output", USE.NAMES = FALSE)
}

check_step_options <- function(options, num_units) {
  if (!is.list(options) || (length(options) > 0 && !has_distinct_names(options))) {
    abort("`options` must be a named list, such as list(distance = \"manhattan\").")
  }
  reserved <- c("x", "y", "...", "id", "weights", "supervise")
  allowed <- setdiff(names(formals(som_fit.default)), reserved)
  for (name in names(options)) check_choice(name, allowed, "names(options)")
  if (!is.null(num_units) && !is.null(options$grid)) {
    abort("Specify `num_units` or a `grid` in `options`, not both.")
  }
  options
}

get_square_grid_size <- function(unit_count, arg = "num_units") {
  unit_count <- check_count(unit_count, arg, 1, max_units)
  column_count <- ceiling(sqrt(unit_count))
  c(column_count, round(unit_count / column_count))
}

# nolint start: object_name_linter.

#' @exportS3Method recipes::prep
prep.step_som <- function(x, training, info = NULL, ...) {
  columns <- unname(recipes::recipes_eval_select(x$terms, training, info))
  outcome <- if (!is.null(x$outcome)) {
    unname(recipes::recipes_eval_select(x$outcome, training, info))
  }
  columns <- setdiff(columns, outcome)
  weights <- recipes::get_case_weights(info, training)
  uses_weights <- recipes::are_weights_used(weights, unsupervised = is.null(outcome))
  settings <- list(
    vars = columns, weights = if (isTRUE(uses_weights)) as.double(weights),
    grid = if (!is.null(x$num_units)) get_square_grid_size(x$num_units)
  )
  if (!is.null(outcome)) {
    settings[c("y", "supervise")] <- list(outcome, parse_supervise(x$supervise))
  }
  fit_map <- function(...) som_fit(training[c(columns, outcome)], ...)
  map <- if (length(columns) > 0) do.call(fit_map, utils::modifyList(settings, x$options))
  x[c("trained", "res", "columns", "case_weights")] <- list(TRUE, map, columns, uses_weights)
  x
}

#' @exportS3Method recipes::bake
bake.step_som <- function(object, new_data, ...) {
  if (length(object$columns) == 0) {
    return(new_data)
  }
  recipes::check_new_data(object$columns, object, new_data)
  outputs <- lapply(object$output, predict_step_output, object$res, new_data[object$columns])
  outputs <- new_tibble(do.call(c, outputs))
  names(outputs) <- paste0(object$prefix, names(outputs))
  if (!object$keep_original_cols) new_data <- new_data[setdiff(names(new_data), object$columns)]
  recipes::check_name(outputs, new_data, object, names(outputs))
  new_data[names(outputs)] <- outputs
  new_data
}

#' @export
print.step_som <- function(x, width = max(20, getOption("width") - 35), ...) {
  title <- "Self-organizing map of "
  recipes::print_step(x$columns, x$terms, x$trained, title, width, case_weights = x$case_weights)
  invisible(x)
}

#' @exportS3Method generics::tidy
tidy.step_som <- function(x, ...) {
  codes <- if (!is.null(x$res)) som_codes(x$res)
  terms <- as.character(if (x$trained) colnames(codes) else recipes::sel2char(x$terms))
  units <- if (is.null(codes)) NA_integer_ else seq_len(nrow(codes))
  terms <- rep(terms, each = length(units))
  columns <- list(terms = terms, value = c(codes) %||% NA_real_, unit = units, id = x$id)
  new_tibble(lapply(columns, rep_len, length(terms)))
}

#' @exportS3Method generics::required_pkgs
required_pkgs.step_som <- function(x, ...) {
  "somatlas"
}

#' @exportS3Method generics::tunable
tunable.step_som <- function(x, ...) {
  new_tibble(list(
    name = "num_units",
    call_info = list(model_parameters$units),
    source = "recipe", component = "step_som", component_id = x$id
  ))
}

# nolint end

# Returns the named list of new columns for one `type` of output.
predict_step_output <- function(type, map, rows) {
  predictions <- stats::predict(map, rows, type)
  switch(type,
    position = split_matrix_columns(unname(predictions), colnames(predictions)),
    unit = list(unit = factor(unname(predictions), seq_along(map$hits))),
    distance = list(distance = unname(predictions))
  )
}
