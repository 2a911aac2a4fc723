# A table with missing values, weights, dates and categories, sorted so that partitions differ.
generate_survey <- function(row_count = 300) {
  x <- generate_sorted_table(row_count, na_rate = 0.1)
  withr::with_seed(1, {
    x$region <- sample(c("north", "south", NA), row_count, replace = TRUE)
    x$answer <- factor(sample(c("yes", "no"), row_count, replace = TRUE), c("yes", "no"))
    x$spend <- add_missing_values(round(rexp(row_count, 0.01), 2), 0.1)
    x$w <- sample(0:3, row_count, replace = TRUE)
  })
  x
}

fit_survey_map <- function(x, ..., vars = c("a", "b", "c", "d")) {
  som_cluster(som_fit(x, c(5, 3), vars = vars, ...), 3)
}

# Applies `summary` to the observed values of each of `vars` by `group`, in the order of a profile.
summarize_reference <- function(x, vars, group, summary = mean) {
  by_group <- lapply(split(x[vars], group, drop = TRUE), function(rows) {
    vapply(rows, function(values) as.double(summary(values[!is.na(values)])), 0)
  })
  unlist(by_group, use.names = FALSE)
}
