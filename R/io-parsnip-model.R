# som_model() and its registration with the parsnip package.

#' A map as a parsnip model
#'
#' Specifies a supervised map for the tidymodels packages, so that it can be fitted, tuned and
#' compared like any other model. Its engine, `"somatlas"`, calls [som_fit()]. Further arguments of
#' [som_fit()], such as `scale` or `threads`, go in `parsnip::set_engine()`.
#'
#' The map scales its columns and handles factors and missing values, so it needs no recipe. Case
#' weights are used as row weights.
#'
#' @param mode String: `"classification"`, `"regression"` or `"unknown"`.
#' @param units Whole number or `NULL`: the approximate number of units, on a nearly square
#'   hexagonal grid. If `NULL`, [som_fit()] chooses the grid. Its default tuning range is 9 to 400.
#' @param supervise `"metric"` or a number, as in [som_fit()]. Its default tuning range is 0 to 0.9;
#'   a grid of your own can mix `"metric"` with numbers as text.
#' @param engine String: `"somatlas"`.
#' @param object A specification from `som_model()`.
#' @param parameters `NULL`, or a one-row data frame or named list of new argument values.
#' @param fresh Logical: whether to replace all arguments rather than only those given.
#' @param ... Engine arguments to update.
#' @return A parsnip model specification. After fitting, `parsnip::extract_fit_engine()` returns the
#'   map.
#' @seealso [supervised], [step_som()]
#' @examplesIf requireNamespace("parsnip", quietly = TRUE)
#' fitted <- parsnip::fit(som_model("classification", units = 24), Species ~ ., iris)
#' predict(fitted, iris[c(1, 71, 150), ], type = "prob")
#' @export
som_model <- function(mode = "unknown", units = NULL, supervise = "metric", engine = "somatlas") {
  check_installed("parsnip", "som_model()")
  mode <- check_choice(mode, c("unknown", model_modes), "mode")
  register_som_model()
  parsnip::new_model_spec(
    "som_model",
    args = list(units = rlang::enquo(units), supervise = rlang::enquo(supervise)),
    eng_args = NULL, mode = mode, method = NULL, engine = check_choice(engine, "somatlas", "engine")
  )
}

#' @rdname som_model
#' @export
update.som_model <- function(object, parameters = NULL, units = NULL, supervise = NULL,
                             fresh = FALSE, ...) {
  parsnip::update_spec(
    object = object, parameters = parameters,
    args_enquo_list = list(units = rlang::enquo(units), supervise = rlang::enquo(supervise)),
    fresh = fresh, cls = "som_model", ...
  )
}

#' @export
print.som_model <- function(x, ...) {
  parsnip::print_model_spec(x, desc = "Self-organizing map", ...)
  invisible(x)
}

#' @exportS3Method generics::tunable
tunable.som_model <- function(x, ...) { # nolint: object_name_linter.
  new_tibble(list(
    name = names(model_parameters), call_info = unname(model_parameters),
    source = rep("model_spec", 2), component = rep("som_model", 2), component_id = rep("main", 2)
  ))
}

model_modes <- c("classification", "regression")

# The functions of the dials package that describe each tunable argument.
model_parameters <- list(
  units = list(pkg = "dials", fun = "hidden_units", range = c(9L, 400L)),
  supervise = list(pkg = "dials", fun = "mixture", range = c(0, 0.9))
)

#' Fit the map of a parsnip model
#'
#' The fitting function that parsnip calls for [som_model()]. Use [som_fit()] otherwise.
#'
#' @param formula A formula with the outcome on the left.
#' @param data A data frame with the formula's columns.
#' @param weights `NULL` or a numeric vector: the row weights.
#' @param ... Further arguments of [som_fit()].
#' @inheritParams som_model
#' @return A map.
#' @examples
#' som_model_fit(Species ~ ., iris, units = 24)
#' @keywords internal
#' @export
som_model_fit <- function(formula, data, weights = NULL, units = NULL, supervise = "metric", ...) {
  if (!is.null(units) && "grid" %in% ...names()) {
    abort_argument("Specify `units` or a `grid` in set_engine(), not both.")
  }
  defaults <- list(
    grid = if (!is.null(units)) get_square_grid_size(units, "units"),
    weights = if (!is.null(weights)) as.double(weights), supervise = parse_supervise(supervise)
  )
  fit_map <- function(...) som_fit(formula, data, ...)
  do.call(fit_map, utils::modifyList(defaults, list(...)))
}

# A column of a tuning grid has one type, so numbers beside "metric" arrive as text or a factor.
parse_supervise <- function(supervise) {
  if (is_text(supervise)) utils::type.convert(as.character(supervise), as.is = TRUE) else supervise
}

# parsnip is suggested and slow to load, so the model is registered when parsnip is loaded. A worker
# process or a saved workflow then finds it without a call of som_model().
register_som_model_on_load <- function() {
  setHook(packageEvent("parsnip", "onLoad"), function(...) register_som_model())
  if (isNamespaceLoaded("parsnip")) register_som_model()
}

register_som_model <- function() {
  if ("som_model" %in% parsnip::get_from_env("models")) {
    return(invisible())
  }
  parsnip::set_new_model("som_model")
  for (mode in model_modes) register_model_mode(mode)
  for (name in names(model_parameters)) {
    parsnip::set_model_arg(
      "som_model", "somatlas",
      parsnip = name, original = name, func = model_parameters[[name]], has_submodel = FALSE
    )
  }
  register_prediction("classification", "class", "class")
  register_prediction("classification", "prob", "prob")
  register_prediction("regression", "numeric", "value")
}

register_model_mode <- function(mode) {
  parsnip::set_model_mode("som_model", mode)
  parsnip::set_model_engine("som_model", mode, "somatlas")
  parsnip::set_dependency("som_model", "somatlas", "somatlas", mode)
  # For any other interface, parsnip would drop the rows that have missing values.
  parsnip::set_fit("som_model", mode, "somatlas", list(
    interface = "formula", protect = c("formula", "data", "weights"),
    func = c(pkg = "somatlas", fun = "som_model_fit"), defaults = list()
  ))
  parsnip::set_encoding("som_model", mode, "somatlas", list(
    predictor_indicators = "none", compute_intercept = FALSE, remove_intercept = FALSE,
    allow_sparse_x = FALSE
  ))
  register_prediction(mode, "raw", NULL)
}

# `parsnip_type` is parsnip's name for the `type` of predict.som_map().
register_prediction <- function(mode, parsnip_type, type) {
  arguments <- list(object = quote(object$fit), newdata = quote(new_data))
  parsnip::set_pred("som_model", mode, "somatlas", parsnip_type, list(
    pre = NULL, post = if (!is.null(type)) as_parsnip_prediction, func = c(fun = "predict"),
    args = c(arguments, type = type)
  ))
}

as_parsnip_prediction <- function(values, object) {
  if (!is.matrix(values)) {
    return(unname(values))
  }
  new_tibble(split_matrix_columns(unname(values), colnames(values)))
}
