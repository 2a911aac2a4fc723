# The grouped aggregation behind profiles, counts, composites and small multiples.

# SOM_MAX_GROUPS of the C core.
max_groups <- 1e7
max_table_rows <- 1e8

# Aggregates the rows of `newdata` by group in one pass. Rows without a BMU or with weight 0 are
# left out, and so are missing values.
#
#   newdata       anything that predict() accepts. NULL means the training rows; it is an error if
#                 the map has not kept what the call needs
#   by            the names of the columns to group by; see get_key_columns()
#   of            further keys, from the BMU: any of "cluster" and "unit"
#   vars          the names of the columns to aggregate, trained or not
#   keep_values   whether to return `values`, for summaries that sums do not determine
#
# Returns a list. Its vectors and matrices have one element or row per nonempty group, in key order.
#
#   keys          a data frame with the columns `by` and `of`
#   weights       the total weight of the group's rows, which is their count if they have no weights
#   vars          `vars`, with a matrix column expanded into its columns
#   labels        the variable label of each of `vars`, or NA
#   is_ordered    with `newdata`: for each of `vars`, whether it is an ordered factor
#   sums          groups by `vars`: the weighted sums in original units; 0 for a categorical column
#   observed      groups by `vars`: the total weight of the values in `sums`
#   statistics    the statistics of `vars` over all groups; see core-statistics.R
#   is_fractional whether any row weight is not a whole number
#   categories    for each of `vars`: NULL, or the weight of each level as a matrix of groups by
#                 levels, with the levels as column names
#   values        with `keep_values`: a `view` of the numeric `vars` with the row weights, their
#                 indices in `vars` (`columns`), and the `group` of each stored row of the view
aggregate_rows <- function(map, newdata, by = NULL, of = NULL, vars = NULL, keep_values = FALSE,
                           threads = NULL) {
  unit_keys <- lapply(stats::setNames(nm = of), get_unit_keys, map = map, arg = "of")
  if (is.null(newdata) && length(by) == 0 && !keep_values && needs_unit_sums(map, vars)) {
    return(aggregate_with_unit_sums(map, unit_keys, vars, threads))
  }
  job <- list(
    by = by, unit_keys = unit_keys, vars = vars, keep_values = keep_values,
    copies_values = is_partitioned(newdata)
  )
  purpose <- if (length(by) > 0) "groups of rows" else "a summary of their values"
  result <- sort_groups(
    map_reduce_rows(map, newdata, aggregate_partition, merge_aggregates, job, purpose, threads)
  )
  check_column_types(result)
  if (keep_values) result$values <- bind_value_chunks(result)
  result[names(result) != "chunks"]
}

# Takes the trained `vars` from the unit sums, and any others from the map's annotations.
aggregate_with_unit_sums <- function(map, unit_keys, vars, threads) {
  is_trained <- vars %in% map$recipe$variables$name
  trained <- sort_groups(regroup(aggregate_unit_sums(map, unit_keys, vars[is_trained])))
  if (all(is_trained)) {
    return(trained)
  }
  result <- aggregate_rows(map, NULL, NULL, names(unit_keys), vars[!is_trained], FALSE, threads)
  indices <- order(match(c(trained$vars, result$vars), vars))
  for (field in c("vars", "labels", "categories")) {
    result[[field]] <- c(trained[[field]], result[[field]])[indices]
  }
  for (field in c("sums", "observed")) {
    result[[field]] <- cbind(trained[[field]], result[[field]])[, indices, drop = FALSE]
  }
  result$statistics <- lapply(Map(c, trained$statistics, result$statistics), `[`, indices)
  result
}

# The mapper. Its `chunks` hold the `view`, `columns` and `group` of `values` for each partition,
# and an `index` that converts `group` to the current group numbers.
aggregate_partition <- function(rows, job, context) {
  counted <- find_counted_rows(rows)
  take_counted <- function(x) if (is.null(counted)) x else x[counted]
  unit <- take_counted(rows$unit)
  keys <- lapply(get_key_columns(rows, job$by, "by"), take_counted)
  groups <- group_rows(c(keys, lapply(job$unit_keys, take_unit_keys, unit)), length(unit))
  group <- groups$group
  group_count <- nrow(groups$keys)
  weights <- take_counted(rows$weights)

  input <- rows$input
  positions <- if (length(job$vars) > 0) find_row_columns(rows, job$vars, "vars") else integer()
  check_cell_count(group_count, 1, max_groups)
  check_cell_count(group_count, length(positions), max_table_rows)
  group_weights <- sum_weights(weights, group, group_count)
  result <- new_aggregate(groups$keys, group_weights, input$name[positions])
  result$is_fractional <- !is.null(weights) && any(weights != round(weights))
  is_category <- is_categorical_column(job$map, input, positions)
  for (k in which(is_category)) {
    column <- encode_levels(job$map, take_counted(input$vectors[[positions[k]]]), result$vars[k])
    result$categories[[k]] <- sum_level_weights(column, weights, group, group_count)
  }
  result$is_ordered <- vapply(input$vectors[positions], is.ordered, NA)
  if (!is.null(input$data)) result$labels <- vapply(input$vectors[positions], get_column_label, "")
  if (all(is_category) || group_count == 0) {
    return(result)
  }

  columns <- which(!is_category)
  variables <- list(name = result$vars[columns], levels = vector("list", length(columns)))
  view <- get_variable_view(variables, input, positions[columns])
  view <- update_view(view, index = counted, weights = rows$weights)
  result <- add_column_sums(result, view, columns, group, context)
  if (job$keep_values) {
    if (job$copies_values || !is.null(counted)) {
      view <- as_matrix_view(get_values(view), weights = weights)
    }
    result$chunks <- list(list(
      view = view, columns = columns, group = group, index = seq_len(group_count)
    ))
  }
  result
}

check_cell_count <- function(group_count, column_count, limit) {
  if (as.double(group_count) * column_count > limit) {
    abort(
      "`by` gives ", format_count(group_count, "group"), " with ",
      format_count(column_count, "value"), " each, past the limit of ", format_integer(limit),
      " values. Use fewer groups.",
      class = "limit"
    )
  }
}

# Returns the result of aggregate_rows() for groups in which no value is observed.
new_aggregate <- function(keys, weights, vars) {
  zeros <- matrix(0, nrow(keys), length(vars))
  statistics <- matrix(0, 6, length(vars)) + c(0, 0, Inf, -Inf, 0, 0)
  list(
    keys = keys, weights = weights, vars = vars, labels = rep(NA_character_, length(vars)),
    sums = zeros, observed = zeros, statistics = as_statistics(statistics), is_fractional = FALSE,
    categories = vector("list", length(vars)), chunks = NULL
  )
}

# Returns the indices of the rows with a BMU and a positive weight, or NULL if that is all of them.
find_counted_rows <- function(rows) {
  if (anyNA(rows$unit) || min(rows$weights, 1) == 0) {
    which(!is.na(rows$unit) & (rows$weights %||% 1) > 0)
  }
}

# Like keys[unit], but skips the copy if `keys` are the unit indices.
take_unit_keys <- function(keys, unit) {
  if (identical(keys, seq_along(keys))) unit else keys[unit]
}

# Sets the `sums`, `observed` and `statistics` of the variables `columns`, which `view` represents.
add_column_sums <- function(result, view, columns, group, context) {
  statistics <- compute_statistics(view, context)
  view <- set_complete(view, all(statistics$count == count_rows(view)))
  sums <- sum_rows_by_unit(view, group, nrow(result$keys), context)
  result$sums[, columns] <- t(sums[seq_along(columns), , drop = FALSE])
  result$observed[, columns] <- t(get_sum_weights(sums, length(columns)))
  result$statistics <- Map(replace, result$statistics, list(columns), statistics)
  result
}

# Returns the total weight of each of `count` groups, as integers if `weights` is NULL.
sum_weights <- function(weights, group, count) {
  if (is.null(weights)) {
    return(tabulate(group, count))
  }
  view <- as_matrix_view(cbind(weights), complete = TRUE)
  sum_rows_by_unit(view, group, max(count, 1L), new_context(1))[1, seq_len(count)]
}

# Merging ------------------------------------------------------------------------------------------

# The reducer.
merge_aggregates <- function(a, b) {
  if (!identical(a$vars, b$vars)) {
    abort("The columns that `vars` names must be the same in all parts.")
  }
  group_counts <- c(nrow(a$keys), nrow(b$keys))
  a$keys <- new_data_frame(bind_key_columns(list(a$keys, b$keys)), sum(group_counts))
  a$weights <- c(a$weights, b$weights)
  a$labels <- ifelse(is.na(a$labels), b$labels, a$labels)
  a$sums <- rbind(a$sums, b$sums)
  a$observed <- rbind(a$observed, b$observed)
  a$statistics <- merge_statistics(a$statistics, b$statistics)
  a$is_fractional <- a$is_fractional || b$is_fractional
  a$categories <- Map(bind_level_weights, a$categories, b$categories, list(group_counts))
  a$chunks <- c(a$chunks, renumber_chunks(b$chunks, group_counts[1] + seq_len(group_counts[2])))
  regroup(a)
}

# Adds up the groups of `result` that have equal keys.
regroup <- function(result) {
  groups <- group_rows(as.list(result$keys), nrow(result$keys))
  combine_groups(result, groups$keys, groups$group)
}

sort_groups <- function(result) {
  sorted <- order_keys(result$keys)
  result$categories <- lapply(result$categories, sort_levels)
  combine_groups(result, take_keys(result$keys, sorted), order(sorted))
}

# Adds each group i of `result` to the new group index[i]. The new groups have these `keys`.
combine_groups <- function(result, keys, index) {
  add_up <- function(x) {
    if (!is.null(x)) `rownames<-`(rowsum(x, index), NULL)
  }
  weights <- as.vector(rowsum(as.double(result$weights), index))
  result$weights <- if (is.integer(result$weights)) as_count(weights) else weights
  result$keys <- keys
  result$sums <- add_up(result$sums)
  result$observed <- add_up(result$observed)
  result$categories <- Map(function(weights) {
    if (!is.null(weights)) structure(add_up(weights), is_sorted = attr(weights, "is_sorted"))
  }, result$categories)
  result$chunks <- renumber_chunks(result$chunks, index)
  result
}

renumber_chunks <- function(chunks, index) {
  lapply(chunks, function(chunk) replace(chunk, "index", list(index[chunk$index])))
}

# Returns the `values` of aggregate_rows(), or NULL if no row has a numeric column.
bind_value_chunks <- function(result) {
  chunks <- result$chunks
  columns <- which(vapply(result$categories, is.null, NA))
  if (length(chunks) == 0 || length(columns) == 0) {
    return(NULL)
  }
  group <- unlist(lapply(chunks, function(chunk) take_unit_keys(chunk$index, chunk$group)))
  views <- lapply(chunks, function(chunk) select_columns(chunk$view, match(columns, chunk$columns)))
  view <- views[[1]]
  if (length(views) > 1) {
    vectors <- lapply(seq_along(columns), function(k) unlist(lapply(views, get_column, k)))
    view <- new_dense_view(vectors, numeric(length(columns)), length(group))
    view$weights <- unlist(lapply(views, get_weights))
  }
  list(view = view, columns = columns, group = group)
}
