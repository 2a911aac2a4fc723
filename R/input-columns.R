# Input columns: a uniform, zero-copy representation of data frames, matrices and vectors.

# Returns a list of:
#
#   name        for each column, its name. A matrix inside a data frame gives several columns
#   origin      for each column, the name of the data frame column that contains it
#   vectors     for each column, the vector or matrix that stores it; NULL for a sparse matrix
#   offset      for each column, its zero-based start in that vector
#   sparse      the transpose of a sparse matrix, or NULL
#   annotations optional: the input columns that follow those of a sparse matrix
#   data        the columns of a data frame as a named list, or NULL
#   row_count   the number of rows
#   row_names   the row names, or NULL
#   named       whether `x` has column names
#   groups      the names of the grouping columns of nlme's grouped data, or NULL
#   is_data_table  for a data frame, whether it is a data.table
#   arg         the name of the argument, for error messages
as_input_columns <- function(x, arg) {
  if (inherits(x, "Matrix")) x <- as_standard_matrix(x)
  input <- if (is.data.frame(x)) {
    wrap_data_frame(x)
  } else if (is_sparse(x)) {
    append_annotations(wrap_matrix(x), attr(x, "annotations"))
  } else if (!is_number(x) || length(dim(x)) > 2 || inherits(x, "dist")) {
    abort_not_tabular(x, arg)
  } else if (is.matrix(x)) {
    wrap_matrix(x)
  } else {
    wrap_vector(x)
  }
  c(input, arg = arg)
}

abort_not_tabular <- function(x, arg) {
  if (is_partitioned(x)) {
    abort(
      "`", arg, "` must be in memory here. Parts and Spark tables are for som_fit(), predict(), ",
      "som_rows() and som_quality()."
    )
  }
  if (is.matrix(x) && is.character(x)) {
    abort(
      "`", arg, "` is a matrix of text, which as.matrix() returns for a data frame with a text ",
      "column. Pass the data frame itself."
    )
  }
  abort(
    "`", arg, "` must be a data frame, a matrix or a numeric vector, not ", format_class(x), "."
  )
}

wrap_vector <- function(x) {
  data <- list2DF(list(x = if (is.array(x)) as.vector(x) else x))
  utils::modifyList(wrap_data_frame(data), list(row_names = names(x), named = FALSE))
}

wrap_matrix <- function(x) {
  name <- fill_names(colnames(x), ncol(x))
  list(
    name = name,
    origin = name,
    vectors = if (is.matrix(x)) rep(list(if (is.object(x)) as_bare_numbers(x) else x), ncol(x)),
    sparse = if (!is.matrix(x)) Matrix::t(x),
    offset = (seq_along(name) - 1) * nrow(x),
    row_count = nrow(x),
    row_names = rownames(x),
    named = !is.null(colnames(x))
  )
}

# Adds the columns of `annotations`, a data frame or NULL, after those of a sparse `input`.
append_annotations <- function(input, annotations) {
  if (length(annotations) > 0) {
    input$annotations <- wrap_data_frame(annotations)
    input$vectors <- vector("list", length(input$name))
    fields <- c("name", "origin", "vectors", "offset")
    input[fields] <- Map(c, input[fields], input$annotations[fields])
  }
  input
}

# For each of `positions`, whether its column is stored in a sparse matrix.
is_sparse_column <- function(input, positions) {
  positions <= NROW(input$sparse)
}

wrap_data_frame <- function(x) {
  columns <- unname(.subset(x, seq_along(x)))
  origin <- fill_names(names(x), length(columns))
  is_matrix <- vapply(columns, function(column) is.matrix(column) && is_number(column), NA)
  name <- as.list(origin)
  name[is_matrix] <- Map(name_matrix_columns, origin[is_matrix], columns[is_matrix])
  column_counts <- lengths(name)
  list(
    name = as.character(unlist(name)),
    origin = rep(origin, column_counts),
    vectors = rep(columns, column_counts),
    offset = (sequence(column_counts) - 1) * nrow(x),
    row_count = nrow(x),
    row_names = attr(x, "row.names"),
    named = !is.null(names(x)),
    groups = if (inherits(x, "groupedData")) all.vars(attr(x, "formula")[[3]][[3]]),
    is_data_table = inherits(x, "data.table"),
    data = stats::setNames(columns, origin)
  )
}

name_matrix_columns <- function(name, matrix) {
  if (ncol(matrix) == 1) {
    return(name)
  }
  sprintf("%s.%s", name, colnames(matrix) %||% seq_len(ncol(matrix)))
}

get_input_column <- function(input, column) {
  if (is_sparse_column(input, column)) {
    return(unname(input$sparse[column, ]))
  }
  vector <- input$vectors[[column]]
  if (is.matrix(vector)) vector[input$offset[column] + seq_len(input$row_count)] else vector
}

# Returns the positions of the columns in `names`. The name of a matrix column selects all of its
# columns. `purpose` completes the error message "has no column ..., which ...".
find_columns <- function(input, names, purpose) {
  matches <- match(names, input$name)
  absent <- names[is.na(matches) & !names %in% input$origin]
  if (length(absent) > 0) {
    abort(
      "`", input$arg, "` has no column ", format_list(absent, last = "or"), ", which ", purpose,
      ".", suggest_name(absent[1], setdiff(input$name, names))
    )
  }
  check_distinct_names(input, names)
  positions <- as.list(matches)
  is_origin <- is.na(matches)
  positions[is_origin] <- lapply(names[is_origin], function(x) which(input$origin == x))
  as.integer(unlist(positions))
}

check_has_rows <- function(input) {
  if (input$row_count == 0) {
    abort("`", input$arg, "` has no rows.")
  }
}

check_distinct_names <- function(input, names = input$name) {
  duplicates <- intersect(input$name[duplicated(input$name)], names)
  if (length(duplicates) > 0) {
    abort(
      "`", input$arg, "` has duplicate column names: ", format_list(duplicates),
      ". Rename the columns, for example with make.unique()."
    )
  }
}

# Returns the columns at `positions` as a data frame, with their original types and shapes.
get_annotations <- function(input, positions) {
  if (!is.null(input$annotations)) {
    return(get_annotations(input$annotations, setdiff(pmax(positions - nrow(input$sparse), 0), 0)))
  }
  if (!is.null(input$sparse)) positions <- integer()
  origins <- unique(input$origin[positions])
  columns <- if (is.null(input$data)) {
    lapply(positions, get_input_column, input = input)
  } else {
    input$data[origins]
  }
  new_data_frame(stats::setNames(columns, origins), input$row_count)
}

format_row <- function(input, row) {
  name <- if (is.character(input$row_names)) input$row_names[row]
  paste0("row ", row, if (!is.null(name)) paste0(" (", quote_text(name), ")"))
}
