# Schemas of partitions: checking that their columns agree, and concatenating their rows.

empty_column_type <- "no values"

# Returns the schema of the partition `data`:
#
#   form       "a data frame", "a matrix" or "a sparse matrix"
#   kinds      the type of each column, named by column
#   label      the name of the partition in messages
#   source     for each column, the label of the partition that determined its type
#   examples   for each data frame column, a missing value of its type
#   origin     see as_input_columns()
get_schema <- function(data, label) {
  input <- as_input_columns(data, "x")
  check_distinct_names(input)
  form <- if (is.data.frame(data)) "a data frame" else "a matrix"
  kinds <- rep("numbers", length(input$name))
  if (!is.null(input$data)) kinds <- vapply(input$vectors, get_column_type, "")
  list(
    form = if (is.null(input$sparse)) form else "a sparse matrix",
    kinds = stats::setNames(kinds, input$name),
    label = label,
    source = if (!is.null(input$data)) rep(label, length(kinds)),
    examples = lapply(input$data, get_missing_example),
    origin = input$origin
  )
}

# Returns a missing value with the type and the variable label of `x`.
get_missing_example <- function(x) {
  structure(take_rows(x, NA_integer_), label = attr(x, "label", exact = TRUE))
}

get_column_type <- function(x) {
  if (is_empty_column(x)) {
    empty_column_type
  } else if (is_text(x)) {
    "text"
  } else if (is.logical(x)) {
    "logical values"
  } else if (is_number(x) || is_time(x)) {
    unit <- get_measurement_unit(x)
    if (nzchar(unit)) unit else "numbers"
  } else {
    paste("values of class", quote_text(class(x)[1]))
  }
}

# Returns `a`, with the types of its empty columns taken from `b`. Conflicting types are an error.
merge_schemas <- function(a, b) {
  check_same_columns(a, b)
  b_index <- match(names(a$kinds), names(b$kinds))
  kinds <- b$kinds[b_index]
  k <- which(kinds != a$kinds & kinds != empty_column_type & a$kinds != empty_column_type)[1]
  if (!is.na(k)) {
    abort(
      "Column ", quote_text(names(kinds)[k]), " holds ", kinds[k], " in ", b$source[b_index[k]],
      ", but ", a$kinds[k], " in ", a$source[k], ". Make `read` give it the same type in each."
    )
  }
  resolved <- which(a$kinds == empty_column_type & kinds != empty_column_type)
  if (length(resolved) > 0) {
    a$kinds[resolved] <- kinds[resolved]
    a$source[resolved] <- b$source[b_index[resolved]]
    a$examples[a$origin[resolved]] <- b$examples[a$origin[resolved]]
  }
  a
}

check_same_columns <- function(a, b) {
  if (a$form != b$form) {
    abort(
      "Parts must have the same class, but ", b$label, " is ", b$form, " and ", a$label, " ",
      a$form, "."
    )
  }
  absent <- setdiff(names(a$kinds), names(b$kinds))
  extra <- setdiff(names(b$kinds), names(a$kinds))
  if (length(absent) + length(extra) > 0) {
    differences <- c(
      if (length(absent) > 0) paste("lacks", format_list(absent)),
      if (length(extra) > 0) paste("also has", format_list(extra))
    )
    abort(
      "Parts must have the same columns, but compared with ", a$label, ", ", b$label, " ",
      paste(differences, collapse = " and "), "."
    )
  }
}

# Concatenates the rows of data frames that share `schema`.
bind_data_frames <- function(data_frames, schema) {
  columns <- lapply(stats::setNames(nm = names(schema$examples)), function(name) {
    bind_values(lapply(data_frames, `[[`, name), schema$examples[[name]])
  })
  new_data_frame(columns, sum(vapply(data_frames, nrow, 0L)))
}

# Concatenates the `chunks` of one column. File readers infer types per partition, so the chunks can
# differ in class; empty chunks take the class of `example`.
bind_values <- function(chunks, example = chunks[[1]]) {
  if (length(dim(example)) == 2) {
    return(do.call(rbind, chunks))
  }
  differs <- !vapply(chunks, function(x) identical(class(x), class(example)), NA)
  is_empty <- differs & vapply(chunks, is_empty_column, NA)
  chunks[is_empty] <- lapply(chunks[is_empty], function(x) example[rep(NA_integer_, length(x))])
  if (any(differs & !is_empty)) chunks <- as_common_type(chunks)
  do.call(c, unname(chunks))
}

as_common_type <- function(chunks) {
  is_integer64 <- vapply(chunks, inherits, NA, "integer64")
  if (is_text(chunks[[1]])) {
    lapply(chunks, as.character)
  } else if (!any(is_integer64)) {
    chunks
  } else {
    all_integers <- all(is_integer64 | vapply(chunks, is.integer, NA))
    lapply(chunks, if (all_integers) bit64::as.integer64 else as.double)
  }
}
