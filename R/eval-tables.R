# som_units() and som_rows().

#' The units and rows of a map as data frames
#'
#' @inheritParams som_codes
#' @inheritParams predict.som_map
#' @return `som_units()` returns one row per unit, with its index (`unit`), its position (`x`, `y`,
#'   and further axes for a block), its number of training rows (`hits`), its
#'   [U-matrix][som_umatrix()] value (`umatrix`) and a `color` that is similar for similar codes. A
#'   map with clusters adds `cluster`, and a map with an outcome adds `class` or `value`. A map from
#'   [som_read()] adds the file's `label` of each unit. With `transform = "chisq"`, `columns` lists
#'   the columns whose share of a profile is largest at that unit; plots that show row ids by
#'   default also show these names, in brackets.
#'
#'   `som_rows()` returns one row per row of the data, in order. The first columns are the id (row
#'   names appear as `.id`) and the other untrained columns. They are followed by the BMU (`.unit`),
#'   its position (`.x`, `.y`), the `.distance` to its code, its `.color`, and the proportion of the
#'   trained columns that are `.observed` in the row. A map with clusters adds `.cluster`, and a map
#'   with an outcome adds the predicted class or value as `.pred`. A column of the data that has
#'   one of these names gets a suffix, as in `.unit.1`.
#' @examples
#' map <- som_fit(iris, c(6, 4))
#' head(som_units(map))
#' head(som_rows(map))
#' @export
som_units <- function(map, ...) {
  check_dots(...)
  check_map(map)
  units <- data.frame(
    unit = seq_along(map$hits),
    get_grid_positions(map$grid),
    hits = map$hits,
    umatrix = som_umatrix(map),
    color = compute_unit_colors(map),
    row.names = NULL
  )
  units$cluster <- get_unit_clusters(map)
  outcome_columns <- as_outcome_columns(map$labels$label, get_outcome_types(map)[1])
  units[names(outcome_columns)] <- outcome_columns
  if (!is.null(map$unit_labels)) units$label <- vapply(map$unit_labels, toString, "")
  column_names <- list_unit_columns(map)
  if (!is.null(column_names)) units$columns <- vapply(column_names, toString, "")
  copy_deeply(units)
}

#' @rdname som_units
#' @export
som_rows <- function(map, newdata = NULL, ..., each = NULL) {
  check_dots(...)
  check_map(map)
  check_each_callback(each, newdata)
  if (is_spark(newdata)) {
    return(append_spark_results(map, newdata, "rows", NULL))
  }
  unit_attributes <- compute_unit_attributes(map)
  mostly_missing_count <- 0
  on.exit(if (!is.null(newdata)) inform_mostly_missing_rows(mostly_missing_count))
  build_table <- function(partition, job, context) {
    rows <- get_row_results(map, partition$data, context)
    mostly_missing_count <<- mostly_missing_count + count_mostly_missing_rows(rows$observed)
    build_row_table(map, rows, unit_attributes)
  }
  if (!is.null(each)) {
    return(for_each_partition(map, newdata, build_table, each))
  }
  collect_tables(map, newdata, build_table)
}

# Returns the data frame of som_rows(). `rows` is from get_row_results().
build_row_table <- function(map, rows, unit_attributes) {
  results <- build_result_columns(map, rows, unit_attributes)
  annotations <- as.list(rows$annotations)
  if (!is.null(rows$id) && !any(c(map$recipe$id, ".id") %in% names(annotations))) {
    annotations <- c(list(.id = rows$id), annotations)
  }
  new_data_frame(append_result_columns(annotations, results), length(rows$unit))
}

# Concatenates two named lists. A user's column with the name of a result gets a suffix, as in
# .unit.1, unless it has the same values.
append_result_columns <- function(columns, results) {
  is_repeated <- function(k) identical(columns[[k]], results[[names(columns)[k]]])
  columns <- columns[!vapply(seq_along(columns), is_repeated, NA)]
  unique_names <- make.unique(c(names(results), names(columns)))[-seq_along(results)]
  c(stats::setNames(columns, unique_names), results)
}
