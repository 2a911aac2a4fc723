# The types of predict() that compare each row with several units: "neighbors" and "distances".

# Validates `k` and, for type "neighbors", returns `type` with the attribute `k`. The two are then
# passed together to partitions and Spark workers. `k_given` is whether the caller supplied `k`.
add_neighbor_count <- function(type, k, k_given, map) {
  if (type == "neighbors") {
    return(structure(type, k = check_count(k, "k", 1, count_units(map$grid))))
  }
  if (k_given) {
    abort("`k` applies only to type = \"neighbors\", not to type = ", quote_text(type), ".")
  }
  type
}

# Returns an integer matrix of rows by `k`: each row's nearest units, nearest first. `rows` is the
# result of prepare_newdata(), or NULL for the training rows.
find_nearest_units <- function(map, rows, k, context) {
  result <- if (is.null(rows)) {
    find_bmus(get_training_view(map, "type = \"neighbors\""), map$codes, context, k = k)
  } else {
    check_result_size(rows, k, "neighbors")
    search_rows(map, rows, context, distance = FALSE, k = k)
  }
  matrix(unlist(result$neighbors), ncol = k)
}

# Returns the matrix of unsquared distances, rows by units. `rows` is as above.
compute_unit_distances <- function(map, rows, context) {
  if (is.null(rows)) {
    return(compute_distances(get_training_view(map, "type = \"distances\""), map$codes, context))
  }
  check_result_size(rows, ncol(map$codes), "distances")
  distances <- compute_distances(rows$view, map$codes, context)
  if (includes_constant_columns(map$recipe)) {
    result <- add_constant_deviations(list(distance = distances), map$recipe, rows, context)
    distances <- result$distance
  }
  distances
}

# Naming or binding a result copies it once.
check_result_size <- function(rows, column_count, type) {
  row_count <- count_rows(rows$view)
  check_memory(
    16 * as.double(row_count) * column_count,
    paste0("type = ", quote_text(type), " for ", format_count(row_count, "row")),
    "Pass the rows as som_parts(), and process the results of each part with `each`."
  )
}
