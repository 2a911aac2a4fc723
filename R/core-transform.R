# Elementwise transforms of the columns of a matrix view; see src/core/data/transform.h.

# In the order of the C enum som_transform_kind.
transform_functions <- list(
  none = list(apply = identity, invert = identity),
  linear = list(apply = identity, invert = identity),
  log = list(apply = log, invert = exp),
  sqrt = list(apply = sqrt, invert = function(x) pmax(x, 0)^2),
  asinh = list(apply = asinh, invert = sinh)
)

# Makes `view` read each value v as f((v - origin) / divisor), before centering. `functions` (names
# in `transform_functions`), `origin` and `divisor` have one value per column. A dense view copies
# no values. In a sparse view, every transform must map 0 to 0.
set_view_transforms <- function(view, functions, origin, divisor) {
  if (is.null(view$sparse)) {
    kind <- match(functions, names(transform_functions)) - 1
    return(update_view(view, transform_kind = kind, origin = origin, divisor = divisor))
  }
  columns <- view$sparse@i + 1L
  for (name in setdiff(functions, "none")) {
    entries <- which((functions == name)[columns])
    values <- view$sparse@x[entries] / divisor[columns[entries]]
    view$sparse@x[entries] <- transform_functions[[name]]$apply(values)
  }
  view
}

has_view_transforms <- function(view) {
  any(view$transform_kind > 0)
}

# Makes the dense `view` read its column `column` from `values`, one per stored row, untransformed.
replace_view_column <- function(view, column, values) {
  view$vectors[[column]] <- values
  view$offset[column] <- 0
  view$transform_kind[column] <- 0
  view
}

# Returns the values of a column in all stored rows, ignoring the row selection.
get_stored_column <- function(view, column) {
  get_column(update_view(view, index = NULL), column)
}
