# Serializes a Spark data frame into blocks. sparklyr passes rows to R one at a time, which costs
# far more than a pass. Spark therefore first aggregates consecutive rows into blocks of JSON, and
# each block is a partition.

values_per_block <- 5e5

# The SQL expression that serializes a column of each type. Columns of other types become NULL.
spark_casts <- c(
  number = "nanvl(CAST(%s AS DOUBLE), NULL)",
  boolean = "%s",
  date = "datediff(%s, '1970-01-01')",
  timestamp = "CAST(CAST(%s AS TIMESTAMP) AS DOUBLE)",
  string = "%s",
  other = "CAST(NULL AS STRING) /* %.0s */"
)

# Returns the name in `spark_casts` for each column of a Spark data frame, named by column.
get_spark_types <- function(dataframe) {
  fields <- jsonlite::parse_json(invoke_spark(dataframe, "schema", list("json")))$fields
  types <- vapply(fields, function(field) if (is_string(field$type)) field$type else "other", "")
  types <- sub("_ntz$", "", types)
  types[grepl("^(byte|short|integer|long|float|double|decimal)", types)] <- "number"
  types[!types %in% names(spark_casts)] <- "other"
  stats::setNames(types, vapply(fields, `[[`, "", "name"))
}

# Calls a chain of methods on `object`. Each is a name, or a list of a name and its arguments.
invoke_spark <- function(object, ...) {
  Reduce(function(x, step) do.call(sparklyr::invoke, c(list(x), step)), list(...), object)
}

call_spark_function <- function(dataframe, name, ...) {
  connection <- sparklyr::spark_connection(dataframe)
  sparklyr::invoke_static(connection, "org.apache.spark.sql.functions", name, ...)
}

quote_spark_name <- function(names) {
  paste0("`", gsub("`", "``", names, fixed = TRUE), "`")
}

# Returns a Spark data frame with one row per block, in order: its `key`, its `columns` as JSON
# arrays and, with `include_records`, its original rows as JSON objects (`records`).
build_spark_blocks <- function(dataframe, types, include_records = FALSE) {
  fields <- paste0("c", seq_along(types))
  casts <- paste(sprintf(spark_casts[types], quote_spark_name(names(types))), "AS", fields)
  micros <- "'yyyy-MM-dd HH:mm:ss.SSSSSS"
  formats <- paste0("map('timestampFormat', ", micros, "XXX', 'timestampNTZFormat', ", micros, "')")
  record <- if (include_records) paste0("to_json(struct(*), ", formats, ")") else "''"
  key <- call_spark_function(dataframe, "col", "key")
  # An id is the index of Spark's partition, shifted left by 33 bits, plus the row's index in it.
  rows_per_block <- ceiling(values_per_block / length(types))
  key_expression <- sprintf("id - (id & 8589934591) %% %.0f AS key", rows_per_block)
  row_expressions <- c("monotonically_increasing_id() AS id", casts, paste(record, "AS record"))
  arrays <- paste0("rows.", fields, " AS ", fields, collapse = ", ")
  block_expressions <- list(
    "CAST(key AS STRING) AS key", paste0("to_json(struct(", arrays, ")) AS columns"),
    "array_join(rows.record, ',') AS records"
  )
  partition_count <- max(invoke_spark(dataframe, "rdd", "getNumPartitions"), 1L)
  aggregate <- call_spark_function(dataframe, "expr", "sort_array(collect_list(row)) AS rows")
  invoke_spark(
    dataframe,
    list("selectExpr", as.list(row_expressions)),
    list("selectExpr", list(key_expression, "struct(*) AS row")),
    list("repartitionByRange", partition_count, list(key)),
    list("groupBy", list(key)),
    list("agg", aggregate, list()),
    list("sortWithinPartitions", list(key)),
    list("selectExpr", block_expressions)
  )
}

# Parses the `columns` of one block into a data frame.
parse_block <- function(json, types) {
  columns <- Map(function(values, type) {
    values[lengths(values) == 0] <- NA
    switch(type,
      number = as.double(values),
      date = .Date(as.double(values)),
      timestamp = .POSIXct(as.double(values), "UTC"),
      boolean = as.logical(unlist(values)),
      as.character(unlist(values))
    )
  }, jsonlite::parse_json(json), types)
  new_data_frame(stats::setNames(columns, names(types)))
}

# Returns new_partition_spec() for the `blocks` that Spark passes to one R process.
new_block_spec <- function(blocks, types, derived) {
  key <- as.double(blocks$key)
  labels <- paste0(
    "partition ", format_integer(key %/% 2^33), " (from its row ",
    format_integer(key %% 2^33 + 1), ")"
  )
  read <- function(json) parse_block(json, types)
  new_partition_spec(blocks$columns, blocks$key, labels, read, derived)
}
