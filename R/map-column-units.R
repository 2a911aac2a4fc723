# Places the columns of a contingency table on the map of its rows.

# Returns a list with the names of the columns at each unit, or NULL unless the map has the
# chi-squared transform. A column is at the unit whose profile has the largest share of it, among
# the units that have rows.
list_unit_columns <- function(map) {
  preprocessor <- map$recipe
  is_profile <- preprocessor$scaling$transforms$method == "chisq"
  columns <- which(preprocessor$status == "active")[is_profile]
  if (length(columns) == 0) {
    return(NULL)
  }
  units <- which(map$hits > 0 | !has_hits(map))
  counts <- get_codes(map)[units, columns, drop = FALSE]
  counts <- counts[, which(colSums(counts) > 0), drop = FALSE]
  shares <- counts / pmax(rowSums(counts), .Machine$double.xmin)
  column_units <- units[max.col(t(shares), "first")]
  unname(split(colnames(counts), factor(column_units, seq_along(map$hits))))
}
