# som_parts(): describes a partitioned table. The public interface calls a partition a part.

#' A table in parts, for data larger than memory
#'
#' Describes a table by its parts (partitions) and a function that reads one part. [som_fit()],
#' [predict()], [som_rows()], [som_quality()] and the other analyses accept the result instead of a
#' data frame, and hold one part in memory at a time, or about a megabyte of small parts. Most also
#' accept a Spark table from sparklyr directly. See `vignette("large-data")`.
#'
#' @section Fitting:
#' The map is the same as for the concatenated parts, whatever their sizes and however the rows are
#' sorted. Scaling, levels, labels, hits and quality measures use every row. Initialization and the
#' early epochs of the default method use an evenly spaced sample of all parts, with 100,000 rows
#' for most tables. A default fit usually reads each part four times, and a `transform` adds one
#' read. The sample is also used for [som_reduce()], for `init = "sample"` and for scaling by ranks
#' or by weighted quartiles, so with
#' these options a table larger than the sample may give a slightly different map.
#'
#' All parts must have the same columns with the same types. A column without any value matches
#' every type, and a part without rows is skipped. `y` and `weights` must be column names, and the
#' method must be [som_batch()]. The map stores no per-row results; use [predict()] to get them.
#'
#' @section Clusters:
#' With `som_fit(parts, cluster = cl)`, each worker reads a range of the parts and caches those that
#' fit in `budget`. After the sample, only codes and sums are transferred. Workers need somatlas
#' installed, and `read` must work on them: write `data.table::fread`, not `fread`. Workers on one
#' machine divide its cores among them unless `threads` is set. A cluster changes the map only by
#' rounding error.
#'
#' @section Checkpoints:
#' With `som_fit(parts, checkpoint = file)`, the file is rewritten after each pass and deleted when
#' the fit finishes. If the fit is interrupted, the same call resumes it, with any `cluster` and
#' `threads`. It is an error to resume with other settings, other parts or changed values.
#'
#' @section Spark:
#' Spark runs the passes, and its executors need R, somatlas and jsonlite. `predict()` returns the
#' Spark table with an additional column such as `som_unit` or `som_class`. For a matrix result it
#' adds one column per matrix column, such as `som_prob_setosa`. `som_rows()` adds its result
#' columns as `som_unit`, `som_x` and so on.
#'
#' @param parts A vector or a list with one element per part, such as file names or queries.
#' @param read A function that takes one element of `parts` and returns a data frame or a matrix.
#'   For a map of documents or images, it returns documents or images. It is called once per part in
#'   each pass and must return the same rows each time, which a fit checks. It may call [set.seed()]
#'   without affecting the random number state of your session.
#' @param ... Must be empty.
#' @param budget Number: the cache size of each cluster worker, in bytes.
#' @return An object of class `som_parts`. Nothing is read until it is used.
#' @examples
#' files <- file.path(tempdir(), paste0(levels(iris$Species), ".csv"))
#' for (i in 1:3) write.csv(split(iris, ~Species)[[i]], files[i], row.names = FALSE)
#'
#' parts <- som_parts(files, read.csv)
#' map <- som_fit(parts, c(6, 4), y = "Species")
#' table(predict(map, parts))
#'
#' # A callback processes the results part by part. Its second argument is the element of `parts`.
#' predict(map, parts, "distance", each = function(distance, file) {
#'   cat(basename(file), max(distance), "\n")
#' })
#' unlink(files)
#' @export
som_parts <- function(parts, read = identity, ..., budget = 1e9) {
  check_dots(...)
  if (missing(parts) || !(is.atomic(parts) || is.list(parts)) || length(dim(parts)) > 1) {
    abort("`parts` must be a vector or a list, such as file names, or split() of a data frame.")
  }
  if (length(parts) == 0) {
    abort("`parts` is empty. If it should contain file names, check the directory and the pattern.")
  }
  if (!is.function(read)) {
    abort("`read` must be a function, such as read.csv, not ", format_class(read), ".")
  }
  if (!is.numeric(budget) || !isTRUE(budget >= 0)) {
    abort("`budget` must be one number of bytes, such as 1e9, or 0 to cache nothing.")
  }
  structure(list(parts = parts, read = read, budget = budget), class = "som_parts")
}

#' @export
print.som_parts <- function(x, ...) {
  titles <- get_partition_titles(x$parts)
  listed <- if (!anyNA(titles)) paste0(": ", format_list(titles, 3))
  cat("<som_parts> ", format_count(length(titles), "part"), listed, "\n", sep = "")
  invisible(x)
}

# Wraps a Spark table in a `som_parts`. Internally that class has three optional fields: the `spark`
# table, and `derived` and `has_encoder` as in new_partition_spec().
as_parts <- function(x) {
  if (is_spark(x)) structure(list(spark = x), class = "som_parts") else x
}

# Returns each partition's file name, query, name or value, or NA if it has only its index.
get_partition_titles <- function(parts) {
  format_element <- function(element) {
    is_scalar <- length(element) == 1 && (is.atomic(element) || is_time(element))
    if (is_scalar) format(element, scientific = FALSE) else NA_character_
  }
  # format() is slow, and file names and indices do not need it.
  is_plain <- (is.character(parts) || is.integer(parts)) && !is.object(parts)
  titles <- if (is_plain) paste(parts) else vapply(parts, format_element, "", USE.NAMES = FALSE)
  named <- which(!names(parts) %in% c("", NA))
  named <- named[!vapply(parts[named], is_string, NA)]
  titles[named] <- names(parts)[named]
  replace(titles, titles == seq_along(parts), NA)
}

format_partition_labels <- function(parts) {
  titles <- get_partition_titles(parts)
  suffixes <- ifelse(is.na(titles), "", paste0(" (", quote_text(titles), ")"))
  paste0("part ", seq_along(parts), suffixes)
}

# Rejects the arguments of som_fit() that require, or do not support, partitioned data.
check_partition_arguments <- function(fit_input, cluster, checkpoint) {
  if (!is_partitioned(fit_input$data)) {
    invalid <- c(if (!is.null(cluster)) "cluster", if (!is.null(checkpoint)) "checkpoint")
    if (length(invalid) > 0) abort("`", invalid[1], "` is for a table in parts. See som_parts().")
    return(invisible())
  }
  if (inherits(fit_input$settings$method, "som_online")) {
    abort("som_online() needs all rows in memory, so it cannot train on parts. Use som_batch().")
  }
  for (arg in c("y", "weights")) {
    value <- fit_input$arguments[[arg]]
    if (!is_column_reference(value, allow_several = arg == "y")) {
      abort("For a table in parts, `", arg, "` must be the name of a column.")
    }
  }
}

# Whether `value` is NULL or can be the names of columns.
is_column_reference <- function(value, allow_several) {
  is.null(value) || is_string(value) ||
    (allow_several && is.character(value) && !anyDuplicated(value))
}
