# Reads a few rows of partitioned data, so that a formula can expand its dot and test its terms.

# Returns the first rows of the first partitions or of a Spark table. The attribute `evidence` is
# for collect_evidence().
preview_partitions <- function(x, cluster) {
  if (is_spark(x)) {
    return(read_spark_head(x) %||% abort("`data` has no rows."))
  }
  executor <- open_executor(x, cluster = cluster, is_batched = FALSE)
  on.exit(close_executor(executor))
  preview <- map_reduce(executor, preview_partition, merge_previews, NULL, is_preview_sufficient)
  if (is.null(preview)) {
    abort("`data` has no rows in any part.")
  }
  rows <- bind_data_frames(preview$heads, preview$schema)
  structure(rows, evidence = get_scanned_evidence(preview))
}

preview_partition <- function(partition, job, context) {
  partition$data <- as_formula_data(partition$data)
  heads <- list(utils::head(partition$data, 1000))
  c(scan_partition_schema(partition, list(), context), list(heads = heads))
}

merge_previews <- function(a, b) {
  if (!has_enough_preview_rows(a)) a$heads <- c(a$heads, b$heads)
  merge_schema_scans(a, b)
}

# A term that depends on other rows is easiest to detect with rows from several partitions.
has_enough_preview_rows <- function(preview) {
  length(preview$heads) > 1 && sum(vapply(preview$heads, nrow, 0L)) >= 1000
}

is_preview_sufficient <- function(preview) {
  has_enough_preview_rows(preview) && !empty_column_type %in% preview$schema$kinds
}
