# Type predicates and NULL handling.

is_number <- function(x) {
  is.numeric(x) || is.logical(x)
}

is_time <- function(x) {
  inherits(x, c("Date", "POSIXt", "difftime"))
}

is_text <- function(x) {
  (is.character(x) || is.factor(x)) && is.null(dim(x))
}

is_sparse <- function(x) {
  isS4(x) && inherits(x, "sparseMatrix")
}

is_partitioned <- function(x) {
  inherits(x, "som_parts") || is_spark(x)
}

is_spark <- function(x) {
  inherits(x, "tbl_spark")
}

`%||%` <- function(x, default) {
  if (is.null(x)) default else x
}

is_string <- function(x) {
  is.character(x) && length(x) == 1 && !is.na(x)
}

has_distinct_names <- function(x) {
  !is.null(names(x)) && !anyNA(names(x)) && all(nzchar(names(x))) && !anyDuplicated(names(x))
}
