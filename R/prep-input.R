# The extension point through which som_fit() accepts an input class that is not a table.

# Converts `x` to a table or to som_parts(), and returns new_fit_input(). `arguments` holds the
# `vars`, `id`, `y`, `weights`, `assay` and `rows` of som_fit(), and `settings` is from
# new_fit_settings(). A method may reject or override both. New rows are converted by
# prepare_newdata(). The methods for rasters are in partition-raster.R.
as_fit_input <- function(x, arguments, settings, context) {
  UseMethod("as_fit_input")
}

#' @export
as_fit_input.default <- function(x, arguments, settings, context) {
  new_fit_input(x, arguments, settings)
}

#' @export
as_fit_input.SummarizedExperiment <- function(x, arguments, settings, context) { # nolint: object_name_linter, object_length_linter, line_length_linter.
  assay <- choose_assay(x, arguments$assay, "x")
  features <- get_feature_names(x)
  arguments$vars <- resolve_feature_vars(arguments$vars, features)
  # A sparse matrix cannot hold a trained column of colData().
  table <- convert_experiment(x, assay, keep_sparse = all(unlist(arguments$vars) %in% features))
  new_fit_input(table, arguments, settings, if (!is.null(assay)) list(assay = assay) else list())
}

# `steps` is a named list of optional fields for the preprocessor; see new_preprocessor().
new_fit_input <- function(data, arguments, settings, steps = list()) {
  list(data = data, arguments = arguments, settings = settings, steps = steps)
}
