# Mapped rows: input columns together with each row's BMU and weight. They have the same form for
# `newdata` and for the training rows that a map stores.

# Creates the argument of a mapper of map_reduce_rows().
#
#   input       the input columns. The map's variables have their training names
#   unit        each row's BMU, or NA
#   weights     each row's weight, or NULL for equal weights
#   id          each row's id as text, or NULL. For `newdata`, the job must have `needs_id = TRUE`
#   part        the element of get_part_names() for all rows or for each row, or NULL
#   key         the partition's key; see new_partition()
#   prepared    the result of prepare_newdata(), or NULL for stored rows
new_mapped_rows <- function(input, unit, weights, id, part = NULL, key = "1", prepared = NULL) {
  list(
    input = input, unit = unit, weights = weights, id = id, part = part, key = key,
    prepared = prepared
  )
}

# Like map_reduce_newdata(), but calls mapper(rows, job, context) with new_mapped_rows(), and adds
# the map to the list `job`. If `newdata` is NULL, the mapper gets the stored rows. `purpose`
# completes "For ..." in the error for a map that has none.
map_reduce_rows <- function(map, newdata, mapper, reducer, job, purpose, threads = NULL) {
  if (is.null(newdata)) {
    check_stored_rows(map, purpose)
    rows <- new_mapped_rows(restore_input(map), map$rows$unit, map$rows$weights, map$rows$id)
    return(mapper(rows, c(job, list(map = map)), new_context(threads)))
  }
  if (is_partitioned(newdata)) map$rows <- NULL
  job <- c(job, list(map = map, mapper = mapper, part_names = get_part_names(newdata)))
  map_reduce_newdata(map, newdata, apply_row_mapper, reducer, job, threads)
}

apply_row_mapper <- function(partition, job, context) {
  preprocessor <- job$map$recipe
  prepared <- get_prepared_rows(partition, preprocessor, context)
  unit <- search_rows(job$map, prepared, context, distance = FALSE)$unit
  input <- prepared$input
  weights <- find_row_weights(job$map, input, unit)
  id <- if (isTRUE(job$needs_id)) get_row_ids(preprocessor, input)
  input$name[prepared$positions] <- preprocessor$variables$name
  counts <- partition$part_row_counts
  part <- job$part_names[as.double(partition$key) + seq_along(counts) - 1]
  if (length(part) > 1) part <- rep(part, counts)
  rows <- new_mapped_rows(input, unit, weights, id, part, partition$key, prepared)
  job$mapper(rows, job, context)
}

# Returns the weights column of the fit. Weights that the fit received as a vector apply only to the
# training rows, which are recognized by their BMUs.
find_row_weights <- function(map, input, unit) {
  if (!isTRUE(map$recipe$weights %in% input$name)) {
    return(if (!is.null(map$rows$weights) && identical(unit, map$rows$unit)) map$rows$weights)
  }
  weights <- find_weights(input, map$recipe$weights)$values
  is_invalid <- is.na(weights) & !is.na(unit)
  check_per_row_values(input, weights, "weights", is_invalid, "Use 0 to exclude a row.")
  replace(weights, is.na(weights), 0)
}

# Returns a factor with the name of each part, or NULL unless `newdata` is a som_parts(). A part
# without a name is identified by its value, such as its file name, or else by its index.
get_part_names <- function(newdata) {
  if (!inherits(newdata, "som_parts")) {
    return(NULL)
  }
  titles <- get_partition_titles(newdata$parts)
  if (all(file.exists(titles)) && !anyDuplicated(basename(titles))) titles <- basename(titles)
  is_named <- !(names(newdata$parts) %||% character(length(titles))) %in% c("", NA)
  titles[is_named] <- names(newdata$parts)[is_named]
  titles[is.na(titles)] <- which(is.na(titles))
  factor(titles, unique(titles))
}

# Returns the positions of the columns `names`, which are the value of the argument `arg`.
find_row_columns <- function(rows, names, arg) {
  input <- rows$input
  absent <- setdiff(names, c(input$name, input$origin))
  if (is.null(rows$prepared) && length(absent) > 0) {
    abort(
      "The map does not keep the values of ", format_list(absent), ", which `", arg, "` names.",
      suggest_name(absent[1], input$name), " Pass the rows as `newdata`."
    )
  }
  find_columns(input, names, paste0("`", arg, "` names"))
}

# Returns the columns `names` as a named list of atomic vectors. "part" stands for the name of the
# partition, unless the data has such a column.
get_key_columns <- function(rows, names, arg) {
  lapply(stats::setNames(nm = names), function(name) {
    if (name == "part" && length(rows$part) > 0 && !name %in% rows$input$name) {
      return(rep(rows$part, length.out = length(rows$unit)))
    }
    position <- find_row_columns(rows, name, arg)
    column <- if (length(position) == 1) get_input_column(rows$input, position)
    if (inherits(column, "POSIXlt")) column <- as.POSIXct(column)
    if (!typeof(column) %in% c("logical", "integer", "double", "character")) {
      abort_argument(
        "`", arg, "` names ", quote_text(name), ", which must be a single column of text, ",
        "numbers or dates."
      )
    }
    unname(column)
  })
}

# Validates `names`, which is NULL or distinct column names.
check_column_names <- function(names, arg) {
  if (!is.null(names) && (!is.character(names) || anyNA(names) || anyDuplicated(names))) {
    abort_argument(
      "`", arg, "` must be distinct column names, not ", format_invalid_value(names), "."
    )
  }
  unname(names)
}

# Returns the value of each unit for `level`: its "cluster" or its "unit" index. `arg` is the
# argument that requests it.
get_unit_keys <- function(map, level, arg) {
  if (level == "unit") {
    return(seq_along(map$hits))
  }
  get_unit_clusters(map) %||% abort_argument(
    "`", arg, " = \"cluster\"` needs a map with clusters. Call som_cluster() first, or use `", arg,
    " = \"unit\"`."
  )
}

# Returns the scaled view of the mapped `rows`. `purpose` is as for map_reduce_rows().
get_scaled_rows <- function(map, rows, purpose) {
  rows$prepared$view %||% get_training_view(map, purpose)
}

# The value of a mapper that returns a table. `columns$row` has row indices within the partition,
# which has `row_count` rows.
new_row_table_chunk <- function(columns, row_count) {
  list(tables = list(columns), row_counts = as.double(row_count))
}

merge_row_table_chunks <- function(a, b) {
  Map(c, a, b)
}

# Concatenates the tables, and returns their columns with `row` as an index into all rows.
bind_row_table_chunks <- function(chunks) {
  columns <- bind_key_columns(chunks$tables)
  offsets <- cumsum(chunks$row_counts) - chunks$row_counts
  rows <- columns$row + rep(offsets, lengths(lapply(chunks$tables, `[[`, "row")))
  columns$row <- as_count(rows, sum(chunks$row_counts))
  columns
}

# Returns the ids of the mapped `rows` at `indices`, or NA if they have none.
take_row_ids <- function(rows, indices) {
  rows$id[indices] %||% rep(NA_character_, length(indices))
}

# Identifies the rows without an `id` by their `row` number.
fill_row_ids <- function(columns) {
  columns$id[is.na(columns$id)] <- as_text(columns$row[is.na(columns$id)])
  columns
}

# Concatenates `tables`, a list of lists with the same columns. Returns a list of columns.
bind_key_columns <- function(tables) {
  lapply(stats::setNames(nm = names(tables[[1]])), function(name) {
    chunks <- lapply(tables, `[[`, name)
    if (length(chunks) == 1) {
      return(chunks[[1]])
    }
    bind_values(chunks, Find(Negate(is_empty_column), chunks) %||% chunks[[1]])
  })
}
