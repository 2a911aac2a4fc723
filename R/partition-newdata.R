# Passes over the `newdata` of a fitted map, which may be in memory, in som_parts() or in Spark.

# Runs one pass and returns its value; see new_task() for `mapper`, `reducer` and `job`. A mapper
# gets its rows from get_prepared_rows() and must not return NULL. If no partition has a row, it is
# called on an empty table, so that the result has the usual types.
map_reduce_newdata <- function(map, newdata, mapper, reducer, job = NULL, threads = NULL) {
  executor <- open_newdata(map, newdata, threads)
  on.exit(close_executor(executor))
  with_shared_threads(map_reduce(executor, mapper, reducer, job)) %||%
    mapper(new_partition(read_empty_partition(newdata)), job, new_context(threads))
}

# Returns an executor for several passes with the same `map`. The caller must close it. See
# new_task() for `is_batched`.
open_newdata <- function(map, newdata, threads = NULL, is_batched = TRUE) {
  newdata <- split_raster_newdata(newdata, map$recipe)
  if (is_partitioned(newdata)) {
    newdata <- as_parts(newdata)
    newdata$has_encoder <- !is.null(map$recipe$encoder)
  }
  newdata <- convert_experiment_newdata(newdata, map$recipe)
  # Totals rows are recognized only at the ends of a partition.
  is_batched <- is_batched && is.null(map$recipe$encoder) && is.null(map$recipe$variables$totals)
  open_executor(newdata, threads, progress = check_progress(NULL), is_batched = is_batched)
}

# Concatenates the tables that `mapper` returns for the partitions of `newdata`. They are data
# frames with the same columns, or matrices.
collect_tables <- function(map, newdata, mapper, threads = NULL) {
  wrap_table <- function(partition, ...) {
    list(tables = list(mapper(partition, ...)), label = partition$label, schema = NULL)
  }
  result <- map_reduce_newdata(map, newdata, wrap_table, merge_tables, threads = threads)
  tables <- result$tables
  if (length(tables) == 1 || length(dim(tables[[1]])) != 2) {
    return(if (length(tables) == 1) tables[[1]] else bind_values(tables))
  }
  if (!is.data.frame(tables[[1]])) {
    return(bind_matrices(lapply(tables, align_matrix_columns, colnames(tables[[1]]))))
  }
  data <- bind_data_frames(tables, result$schema)
  row_names <- unlist(lapply(tables, attr, "row.names"))
  if (anyDuplicated(row_names)) data else structure(data, row.names = row_names)
}

align_matrix_columns <- function(x, names) {
  if (identical(colnames(x), names) || !all(names %in% colnames(x))) x else x[, names, drop = FALSE]
}

# `a` and `b` have `tables`, the `label` of the first, and their common `schema`. A single table has
# no schema until it is merged.
merge_tables <- function(a, b) {
  find_schema <- function(x) x$schema %||% get_schema(x$tables[[1]], x$label)
  schema <- merge_schemas(find_schema(a), find_schema(b))
  list(tables = c(a$tables, b$tables), label = a$label, schema = schema)
}

# Returns the first of partitions that have no rows, for its columns.
read_empty_partition <- function(newdata) {
  if (is_spark(newdata)) abort("`newdata` has no rows.")
  newdata$read(newdata$parts[[1]]) %||% data.frame()
}

check_each_callback <- function(each, newdata) {
  if (is.null(each)) {
    return(invisible())
  }
  if (!is.function(each)) {
    abort(
      "`each` must be a function that takes the results for one part, not ", format_class(each), "."
    )
  }
  if (!inherits(newdata, "som_parts")) {
    abort("`each` needs som_parts() as `newdata`.")
  }
}

# Calls `callback` with the value of `mapper` for each partition that has rows. If `callback` has a
# second parameter without a default, it also receives the partition's element of `parts`.
for_each_partition <- function(map, parts, mapper, callback, threads = NULL) {
  second <- as.list(formals(args(callback)))[2]
  takes_element <- !identical(names(second), "...") && identical(unname(as.character(second)), "")
  executor <- open_newdata(map, parts, threads, is_batched = FALSE)
  on.exit(close_executor(executor))
  map_reduce(executor, reducer = c, function(partition, job, context) {
    value <- mapper(partition, job, context)
    if (takes_element) callback(value, partition$element) else callback(value)
    NULL
  })
  invisible()
}

# Returns the Euclidean norm of the distances from the rows to their mean. `errors` is
# compute_error_statistics() of the same rows. For Euclidean distance without missing values it
# determines the result; otherwise this takes a pass. See search_rows() for `is_training`.
compute_total_norm <- function(executor, preprocessor, errors, is_training) {
  statistics <- errors$statistics
  row_count <- sum(as.double(errors$hits))
  if (is_euclidean(preprocessor$space) && all(statistics$count == row_count)) {
    return(compute_norm(statistics$deviation) * sqrt(row_count))
  }
  job <- list(preprocessor = preprocessor, statistics = statistics, is_training = is_training)
  map_reduce(executor, compute_partition_norm, merge_norms, job)
}

compute_partition_norm <- function(partition, job, context) {
  rows <- get_prepared_rows(partition, job$preprocessor, context)
  view <- if (job$is_training) rows$view else get_distance_view(job$preprocessor, rows)
  distance <- compute_distances_to_mean(view, job$statistics, context)
  compute_norm(distance[!is.na(distance)])
}
