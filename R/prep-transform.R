# Transforms, which precede scaling: fitting them, applying them and inverting them.

# The function in `transform_functions` that implements each stored method. "compress" is the
# automatic compression of heavy tails; see prep-scaling-rule.R.
transform_function_names <- c(
  none = "none", log = "log", sqrt = "sqrt", asinh = "asinh", hellinger = "sqrt", chisq = "linear",
  compress = "asinh"
)

# Creates `scaling$transforms`. A value v becomes f((v - origin) / divisor). Each field has one
# value per active column:
#
#   method    a name in `transform_function_names`, which determines f
#   origin    the column's median for "compress", and 0 otherwise
#   divisor   a positive number
#   mean      for a row transform, the column's mean, and 0 otherwise. The columns of each row are
#             first multiplied by one factor, so that they sum to the sum of these means
new_transforms <- function(method, divisor = rep(1, length(method))) {
  zeros <- numeric(length(method))
  list(method = method, origin = zeros, divisor = divisor, mean = zeros)
}

is_row_transformed <- function(transforms) {
  transforms$method %in% row_transform_methods
}

# Returns the transforms that the user chose. `columns` is from new_column_design(), and
# `statistics` are those of the untransformed columns.
fit_explicit_transforms <- function(columns, statistics) {
  method <- replace(columns$transform, is.na(columns$transform), "none")
  transforms <- new_transforms(method, columns$transform_divisor)
  k <- which(is_row_transformed(transforms))
  means <- get_means_or_zero(statistics)[k]
  if (length(k) > 0 && !any(means > 0)) {
    abort("`transform = ", quote_text(method[k[1]]), "` needs a positive count, but all are 0.")
  }
  transforms$mean[k] <- means
  # A column of zeros has no mass, and is left unweighted.
  root_mass <- ifelse(method[k] == "chisq" & means > 0, sqrt(means / sum(means)), 1)
  transforms$divisor[k] <- sum(means) * root_mass
  transforms
}

# Returns the transformed `view`, which must be unscaled. If its rows are codes (`are_codes`), they
# already have the common total of a row transform.
apply_transforms <- function(transforms, view, are_codes = FALSE) {
  if (all(transforms$method == "none")) {
    return(view)
  }
  functions <- unname(transform_function_names[transforms$method])
  if (!is.null(view$sparse) && !preserves_zeros(transforms)) {
    view <- copy_row_selection(as_matrix_view(get_values(copy_row_selection(view, NULL))), view)
  }
  if (!are_codes && any(is_row_transformed(transforms))) {
    sizes <- compute_row_sizes(transforms, update_view(view, index = NULL))
    view <- divide_rows(view, which(is_row_transformed(transforms)), sizes)
  }
  set_view_transforms(view, functions, transforms$origin, transforms$divisor)
}

preserves_zeros <- function(transforms) {
  all(transforms$origin == 0 & transforms$method != "log")
}

# Returns the size of each row of the untransformed `view`: the sum of its observed counts divided
# by the sum of their columns' means. It is NaN for a row without a positive count.
compute_row_sizes <- function(transforms, view) {
  columns <- which(is_row_transformed(transforms))
  means <- transforms$mean[columns]
  view <- select_columns(view, columns)
  if (is.null(view$sparse)) {
    totals <- expected <- numeric(count_rows(view))
    for (k in seq_along(columns)) {
      values <- get_column(view, k)
      totals <- totals + replace(values, is.na(values), 0)
      expected <- expected + means[k] * !is.na(values)
    }
  } else {
    values <- get_sparse_values(view)
    totals <- unname(Matrix::rowSums(values, na.rm = TRUE))
    expected <- sum(means) - as.vector(is.na(values) %*% means)
  }
  ifelse(totals > 0 & expected > 0, totals / expected, NaN)
}

# Divides `columns` of `view` by `sizes`, which has one value per stored row.
divide_rows <- function(view, columns, sizes) {
  view <- set_complete(view, view$complete && !anyNA(sizes))
  if (is.null(view$sparse)) {
    for (k in columns) view <- replace_view_column(view, k, get_stored_column(view, k) / sizes)
    return(view)
  }
  sparse <- view$sparse
  divisors <- rep(sizes, diff(sparse@p))
  sparse@x <- sparse@x / replace(divisors, !(sparse@i + 1L) %in% columns, 1)
  # The implicit zeros of a row without a size become missing values too.
  empty_rows <- which(is.na(sizes))
  view$sparse <- sparse + Matrix::sparseMatrix(
    rep(columns, length(empty_rows)), rep(empty_rows, each = length(columns)),
    x = rep(NA_real_, length(columns) * length(empty_rows)), dims = dim(sparse)
  )
  view
}

# Converts `values`, a matrix of transformed columns by units, to original units.
undo_transforms <- function(transforms, values) {
  for (method in setdiff(transforms$method, "none")) {
    k <- which(transforms$method == method)
    invert <- transform_functions[[transform_function_names[[method]]]]$invert
    values[k, ] <- invert(values[k, , drop = FALSE]) * transforms$divisor[k] + transforms$origin[k]
  }
  values
}

# Raises an error for a value of the untransformed `view` that its transform does not accept.
# `names` are the column names, and `arg` names the data. Messages give row names from `input`, and
# no row at all if it is NULL.
check_transform_domain <- function(transforms, view, names, arg, input, context) {
  columns <- which(transforms$method %in% c("log", "sqrt", row_transform_methods))
  if (length(columns) == 0 || count_rows(view) == 0) {
    return(invisible())
  }
  statistics <- compute_statistics(select_columns(view, columns), context)
  is_log <- transforms$method[columns] == "log"
  is_infinite <- statistics$max == Inf
  k <- which(statistics$min < 0 | (is_log & statistics$min == 0) | is_infinite)[1]
  if (is.na(k)) {
    return(invisible())
  }
  values <- get_column(view, columns[k])
  row <- which(values < 0 | (is_log[k] & values == 0) | values == Inf)[1]
  abort(
    "`", arg, "` has ", format(values[row]), " in ",
    if (!is.null(input)) paste(format_row(input, row), "of "), "column ",
    quote_text(names[columns[k]]), ", but `transform = ", quote_text(transforms$method[columns[k]]),
    "` needs finite values ", if (is_log[k]) "above 0" else "of at least 0",
    ". Replace it, with NA if it is unknown, or fit with transform = \"asinh\", which accepts any ",
    "sign."
  )
}

# As check_transform_domain(), for the active columns of `raw`, the unscaled view of `input`.
check_input_domain <- function(preprocessor, raw, input, context) {
  if (!is.null(preprocessor$scaling$transforms)) {
    is_active <- preprocessor$status == "active"
    check_transform_domain(
      preprocessor$scaling$transforms, select_columns(raw, is_active),
      preprocessor$columns[is_active], input$arg, input, context
    )
  }
}
