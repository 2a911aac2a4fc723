# som_search() on a map of a table: an exact scan for the rows nearest to one row.

# Returns the result of som_search().
find_similar_rows <- function(map, query, n, newdata, threads) {
  run_pass <- function(mapper, reducer, job) {
    job$needs_id <- TRUE
    map_reduce_rows(map, newdata, mapper, reducer, job, "a search", threads)
  }
  is_reference <- is.atomic(query) && length(query) == 1 && is.null(dim(query)) && !is.na(query) &&
    !isTRUE(names(query) %in% map$recipe$variables$name)
  target <- if (is_reference) {
    look_up_query(map, unname(query), run_pass, is.null(newdata))
  } else {
    prepare_query(map, query, new_context(threads))
  }
  if (is.na(target$unit)) {
    abort_argument("`query` has no usable value, so no row is similar to it.")
  }
  nearest <- run_pass(rank_partition_rows, merge_row_table_chunks, list(target = target, n = n))
  nearest <- bind_row_table_chunks(nearest)
  ranked <- order(nearest$distance, nearest$row)
  ranked <- utils::head(ranked[!ranked %in% find_own_row(target, nearest)], min(n, length(ranked)))
  columns <- fill_row_ids(lapply(nearest[c("row", "id", "unit")], `[`, ranked))
  new_data_frame(c(columns, list(score = -nearest$distance[ranked])))
}

# Creates a description of the query.
#
#   values   its scaled values
#   unit     its BMU, or NA
#   row      its index in the searched rows, if `is_row_known`; otherwise a guess or NULL
#   id       its id, or NULL
new_search_target <- function(values, unit, row = NULL, is_row_known = FALSE, id = NULL) {
  list(values = as.vector(values), unit = unit, row = row, is_row_known = is_row_known, id = id)
}

# Returns new_search_target() for a `query` that is passed as data.
prepare_query <- function(map, query, context) {
  is_data <- !is.null(query) && !is_partitioned(query) && !identical(unname(is.na(query)), TRUE)
  rows <- if (is_data) prepare_newdata(map$recipe, query, context, "query")
  if (!is_data || rows$input$row_count != 1) {
    abort_argument(
      "`query` must be one id, one row number or one row, not ",
      if (is_data) format_count(rows$input$row_count, "row") else format_invalid_value(query), "."
    )
  }
  # A row that was taken from a data frame has its index there as its row name.
  row <- if (is.integer(rows$input$row_names)) rows$input$row_names
  unit <- search_rows(map, rows, context, distance = FALSE)$unit
  new_search_target(get_values(rows$view), unit, row, id = get_row_ids(map$recipe, rows$input))
}

# Returns new_search_target() for an id or a row number. An id that `newdata` lacks is looked up in
# the training rows. `is_training` is whether those are the rows that `run_pass()` reads.
look_up_query <- function(map, query, run_pass, is_training) {
  found <- run_pass(find_partition_query, merge_query_matches, list(query = query))
  if (is.numeric(query) && !any(found$has_numeric_id)) {
    if (sum(found$row_counts) == 0) abort("`query` is a row number, but `newdata` is empty.")
    row <- check_count(query, "query", 1, sum(found$row_counts))
    ends <- cumsum(found$row_counts)
    index <- which(ends >= row)[1]
    job <- list(key = names(ends)[index], row = row - ends[[index]] + found$row_counts[[index]])
    found <- run_pass(get_partition_row, c, job)
    return(new_search_target(found$values, found$unit, row, is_row_known = TRUE))
  }
  if (length(found$row) == 1) {
    return(new_search_target(found$values, found$unit, found$row, is_row_known = TRUE))
  }
  id <- as_text(query)
  if (length(found$row) > 1) {
    abort_argument(
      "`query` is ambiguous: rows ", format_list(found$row, quote = FALSE), " have the id ",
      quote_text(id), ". Pass the row itself."
    )
  }
  row <- which(map$rows$id == id)
  if (is_training || length(row) != 1) {
    abort_argument("`query` is ", quote_text(id), ", but no row has that id.", found$hint[1])
  }
  view <- select_rows(get_training_view(map, paste("the row", quote_text(id))), row)
  new_search_target(get_values(view), map$rows$unit[row], id = id)
}

# Returns the `row` indices whose id is the query, with the `values` and `unit` of the first.
find_partition_query <- function(rows, job, context) {
  id <- as_text(job$query)
  row <- which(rows$id == id)
  id_position <- match(job$map$recipe$id, rows$input$name)[1]
  view <- get_scaled_rows(job$map, rows, "a search")
  list(
    row = row, unit = rows$unit[row], values = get_values(select_rows(view, utils::head(row, 1))),
    row_counts = stats::setNames(as.double(length(rows$unit)), rows$key),
    has_numeric_id = !is.na(id_position) && is.numeric(get_input_column(rows$input, id_position)),
    hint = if (length(row) == 0) suggest_name(id, as.character(stats::na.omit(rows$id[1:1000])))
  )
}

merge_query_matches <- function(a, b) {
  b$row <- b$row + sum(a$row_counts)
  Map(c, a, b)
}

get_partition_row <- function(rows, job, context) {
  if (rows$key != job$key) {
    return(list())
  }
  view <- select_rows(get_scaled_rows(job$map, rows, "a search"), job$row)
  list(values = get_values(view), unit = rows$unit[job$row])
}

# Returns the partition's `n` + 1 nearest rows, and all that equal the query, which may be its own.
rank_partition_rows <- function(rows, job, context) {
  values <- job$target$values
  view <- get_scaled_rows(job$map, rows, "a search")
  # A code cannot have missing values, so the query's missing columns are masked in the rows.
  is_missing <- is.na(values)
  masked <- update_view(view, center = replace(view$center, is_missing, NaN), complete = FALSE)
  code <- cbind(replace(values, is_missing, 0))
  distance <- find_bmus(masked, code, context, distance = TRUE)$distance
  kept <- order(distance, na.last = NA)
  equal <- which(rows$unit == job$target$unit)
  equal <- equal[has_equal_values(select_rows(view, equal), values)]
  kept <- union(kept[seq_len(min(job$n + 1, length(kept)))], equal)
  columns <- list(
    row = kept, id = take_row_ids(rows, kept), unit = rows$unit[kept], distance = distance[kept],
    is_equal = kept %in% equal
  )
  new_row_table_chunk(columns, length(rows$unit))
}

# For each row of `view`, whether it has these `values` up to rounding error.
has_equal_values <- function(view, values) {
  blocks <- split_row_chunks(seq_len(count_rows(view)), length(values))
  as.logical(unlist(lapply(blocks, function(block) {
    x <- t(get_values(select_rows(view, block)))
    differs <- is.na(x) != is.na(values) | abs(x - values) > 1e-12 * abs(values)
    colSums(differs, na.rm = TRUE) == 0
  })))
}

# Returns the index of the query's own row in the table `nearest`, or nothing if it is not there.
find_own_row <- function(target, nearest) {
  if (target$is_row_known) {
    return(which(nearest$row == target$row))
  }
  has_other_id <- (nearest$id != target$id %||% NA) %in% TRUE
  candidates <- which(nearest$is_equal & !has_other_id)
  rows <- nearest$row[candidates]
  utils::head(candidates[order(!rows %in% target$row, rows)], 1)
}
