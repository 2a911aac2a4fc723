# som_counts(): the distribution of rows over clusters or units, by group.

#' Count rows by cluster or unit
#'
#' Counts the rows in each cluster or unit, for all rows or for each group, such as each sample of a
#' study. Parts and Spark tables take one pass and no memory per row.
#'
#' @inheritSection som_profile Rows
#' @inheritParams som_profile
#' @param by Character vector or `NULL`: the columns that define the groups. For
#'   [parts][som_parts()], `"part"` is the name of each part, or its file name. `NA` in a column is
#'   a group of its own.
#' @param of String: `"cluster"` or `"unit"`.
#' @return A data frame with a row for every cluster or unit in each group that has rows, zeros
#'   included. It has the `by` columns, `cluster` or `unit`, the number of rows or their total
#'   weight (`n`), and their `share` of the group.
#' @seealso [som_profile()], [som_transitions()]
#' @examples
#' map <- som_cluster(som_fit(iris, c(6, 4)), 3)
#' som_counts(map)
#' som_counts(map, by = "Species")
#' som_counts(map, som_parts(split(iris, ~Species)), by = "part")
#' @export
som_counts <- function(map, newdata = NULL, by = NULL, of = "cluster", ..., threads = NULL) {
  check_dots(...)
  check_map(map)
  by <- check_column_names(by, "by")
  of <- check_choice(of, c("cluster", "unit"), "of")
  check_result_names(by, c(of, "n", "share"), "by")
  categories <- sort(unique(get_unit_keys(map, of, "of")))
  cells <- aggregate_rows(map, newdata, by, of, threads = threads)

  # The cells are sorted by `by`, so numbering the groups by first occurrence sorts them too.
  group <- group_rows(as.list(cells$keys[by]), nrow(cells$keys))$group
  first_cell <- which(!duplicated(group))
  group_count <- if (length(by) == 0) 1 else length(first_cell)
  check_cell_count(group_count, length(categories), max_table_rows)
  n <- matrix(0L, length(categories), group_count)
  n[cbind(as.integer(cells$keys[[of]]), match(group, group[first_cell]))] <- cells$weights
  share <- as.vector(proportions(n, 2))
  columns <- lapply(cells$keys[by], `[`, rep(first_cell, each = length(categories)))
  columns[[of]] <- rep(categories, group_count)
  new_data_frame(c(columns, list(n = as.vector(n), share = replace(share, is.nan(share), NA))))
}
