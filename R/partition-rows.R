# The partition that a mapper receives, and its prepared rows.

# Creates a mutable record. A partition of som_parts() lives for one call of a mapper, and the
# partition of a table in memory lives as long as its executor.
#
#   data        the table, or whatever else the map accepts as new rows
#   row_count   NROW(data)
#   key         a string that identifies the partition in results
#   label       its name in messages
#   element     the element of `parts` that it was read from; NULL for a batch of several parts
#   part_row_counts   the row count of each of its parts; see partition-batch.R
#   rows        cache: its prepared rows or training rows
#   packed      cache: quantize_rows() of the training view
#   bmus        cache: the search result of `rows` under the final codebook
new_partition <- function(data = NULL, key = "1", label = NULL, element = NULL, rows = NULL,
                          quantized_rows = NULL) {
  as_mutable_record(list(
    data = data, row_count = NROW(data), key = key, label = label, element = element, rows = rows,
    quantized_rows = quantized_rows, bmus = NULL, part_row_counts = NROW(data)
  ))
}

# Returns an environment with these `fields`. Adding another field is an error.
as_mutable_record <- function(fields) {
  record <- list2env(fields, parent = emptyenv())
  lockEnvironment(record)
  record
}

# Returns the number `value` named by the partition's key, for a reducer to concatenate.
name_by_key <- function(partition, value) {
  stats::setNames(as.double(value), partition$key)
}

# Returns prepare_newdata() of the partition.
get_prepared_rows <- function(partition, preprocessor, context) {
  if (is.null(partition$rows)) {
    partition$rows <- prepare_newdata(preprocessor, partition$data, context)
  }
  partition$rows
}

# Returns new_training_rows() of the partition. `job` has the preprocessor (`recipe`), and
# `all_complete` as in new_raw_rows().
get_training_rows <- function(partition, job, context) {
  if (is.null(partition$rows)) {
    weighted <- prepare_weighted_rows(job$recipe, partition$data, NULL, NULL, context, "x")
    rows <- weighted$rows
    rows$view <- set_complete(rows$view, job$all_complete)
    view <- set_complete(weighted$view, job$all_complete)
    if (!job$all_complete) view <- drop_empty_rows(view)
    training <- append_outcome(job$recipe$outcome, view, weighted$y)
    partition$rows <- new_training_rows(rows, training, weighted$y)
  }
  partition$rows
}

# Returns search_rows() of the partition's `rows`, with distances and second-nearest units.
get_partition_bmus <- function(partition, map, rows, context, is_training = FALSE) {
  if (is.null(partition$bmus)) {
    partition$bmus <- search_rows(map, rows, context, k = 2L, is_training = is_training)
  }
  partition$bmus
}

# Distributes sample_evenly(sum(row_counts), size) over partitions. `row_counts` is named by key.
# Returns the sampled `rows` of each partition, and the `order` that restores the order of the
# sample after those rows have been concatenated.
split_sample_by_partition <- function(row_counts, size) {
  rows <- sample_evenly(sum(row_counts), size)
  offsets <- cumsum(c(0, unname(row_counts)))
  partition_index <- findInterval(rows - 1, offsets)
  keys <- structure(partition_index, levels = names(row_counts), class = "factor")
  list(rows = split(rows - offsets[partition_index], keys), order = order(order(partition_index)))
}
