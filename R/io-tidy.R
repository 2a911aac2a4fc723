# The tidy(), augment() and glance() methods for a map.

#' Tidy, augment and glance at a map
#'
#' Methods for the generics that the broom and generics packages export.
#'
#' @param x A map from [som_fit()].
#' @param data,newdata Rows to assign to units, in any form that [predict.som_map()] accepts. By
#'   convention `data` is the training data and `newdata` is other data; `newdata` takes precedence.
#'   If both are `NULL`, the result describes the training rows, but omits the columns that were
#'   trained on, which the map does not store.
#' @param ... For `glance()`, further arguments of [som_quality()]. Otherwise must be empty.
#' @return A tibble.
#'   * `tidy()` has a row for each unit, with the columns of [som_units()].
#'   * `augment()` has the rows and columns of the data, any row names as `.rownames`, and the
#'     columns of [som_rows()] whose names start with a dot. For a `SummarizedExperiment`, it
#'     instead returns that object with those columns added to its `colData`.
#'   * `glance()` has one row, with the measures of [som_quality()], the number of `units`, and the
#'     number of rows that were evaluated (`nobs`).
#' @examplesIf requireNamespace("generics", quietly = TRUE)
#' map <- som_fit(USArrests, c(4, 3))
#' generics::tidy(map)
#' generics::augment(map, USArrests)
#' generics::glance(map)
#' @exportS3Method generics::tidy
tidy.som_map <- function(x, ...) { # nolint: object_name_linter.
  check_dots(...)
  new_tibble(som_units(x))
}

#' @rdname tidy.som_map
#' @exportS3Method generics::augment
augment.som_map <- function(x, data = NULL, newdata = NULL, ...) { # nolint: object_name_linter.
  check_dots(...)
  data <- newdata %||% data
  rows <- as.list(som_rows(x, data))
  names(rows)[names(rows) == ".id"] <- ".rownames"
  if (is.matrix(data)) data <- list2DF(split_matrix_columns(unname(data), colnames(data)))
  results <- rows[match(".unit", names(rows)):length(rows)]
  if (is_experiment(data)) {
    return(append_cell_results(data, results))
  }
  if (!is.data.frame(data)) {
    return(new_tibble(rows))
  }
  data_columns <- as.list(data)
  row_names <- if (is.character(attr(data, "row.names"))) rownames(data) else rows[[".rownames"]]
  add_row_names <- !is.null(row_names) && !".rownames" %in% names(data_columns)
  row_name_column <- if (add_row_names) list(.rownames = row_names)
  new_tibble(c(row_name_column, append_result_columns(data_columns, results)))
}

#' @rdname tidy.som_map
#' @exportS3Method generics::glance
glance.som_map <- function(x, newdata = NULL, ...) { # nolint: object_name_linter.
  check_map(x, "x")
  row_count <- sum(count_listed_hits(locate_rows(x, newdata)))
  new_tibble(c(som_quality(x, newdata, ...), units = length(x$hits), nobs = row_count))
}

# Returns the SummarizedExperiment `x` with the named list of `results` added to its colData().
append_cell_results <- function(x, results) {
  annotations <- SummarizedExperiment::colData(x)
  columns <- append_result_columns(as.list(annotations), results)
  annotations <- annotations[, 0, drop = FALSE]
  for (name in names(columns)) annotations[[name]] <- columns[[name]]
  SummarizedExperiment::`colData<-`(x, value = annotations)
}
