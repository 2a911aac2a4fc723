# Per-row results for a Spark table, which stay in Spark.

# Returns the table `x` with the columns of a prediction `type`, or of som_rows() if `type` is
# "rows". The original columns pass through R as unparsed JSON, so they keep their types.
append_spark_results <- function(map, x, type, threads) {
  dataframe <- get_spark_dataframe(x)
  types <- get_spark_types(dataframe)
  map$rows <- NULL
  empty_block <- parse_block(jsonlite::toJSON(lapply(types, function(type) list())), types)
  prototype <- compute_spark_columns(map, empty_block, type, new_context(threads))
  call <- new_remote_call(predict_blocks, map, type, types, threads)
  blocks <- build_spark_blocks(dataframe, types, include_records = TRUE)
  output <- invoke_spark(apply_in_spark(blocks, call), "persist")
  failed <- TRUE
  on.exit(if (failed) invoke_spark(output, "unpersist"))
  collect_spark_replies(output)
  failed <- FALSE

  kept_names <- names(types)[!to_lower_case(names(types)) %in% to_lower_case(names(prototype))]
  json <- call_spark_function(output, "col", "rows")
  rows <- call_spark_function(output, "from_json", json, build_result_schema(dataframe, prototype))
  sparklyr::sdf_register(invoke_spark(
    output,
    list("withColumn", "rows", rows),
    list("selectExpr", list("inline(arrays_zip(rows.original, rows.som))")),
    list("toDF", list("original", "som")),
    list("selectExpr", as.list(c(paste0("original.", quote_spark_name(kept_names)), "som.*")))
  ))
}

# Runs on a Spark executor. Returns the `rows` of each block as JSON; see build_result_schema().
predict_blocks <- function(blocks, map, type, types, threads) {
  mapper <- function(partition, job, context) {
    results <- compute_spark_columns(map, partition$data, type, context)
    as.character(jsonlite::toJSON(results, digits = I(17), na = "null"))
  }
  results <- run_task_on_blocks(blocks, new_task(mapper, c), types, NULL, threads)$value
  list(rows = paste0("{\"original\":[", blocks$records, "],\"som\":", results, "}"))
}

# Returns the results for `data` as a data frame whose column names start with "som_".
compute_spark_columns <- function(map, data, type, context) {
  if (type == "rows") {
    columns <- build_result_columns(map, get_row_results(map, data, context))
    names <- substring(names(columns), 2)
  } else {
    values <- predict_rows(map, data, type, context)$values
    columns <- if (is.matrix(values)) as.data.frame(unname(values)) else list(unname(values))
    names <- if (is.matrix(values)) colnames(values) %||% seq_len(ncol(values)) else type
    if (is.matrix(values) && type != "position") names <- paste0(type, "_", names)
  }
  new_data_frame(stats::setNames(as.list(columns), paste0("som_", names)))
}

# The Spark type of a block's `original` rows and their results (`som`), which are like `prototype`.
build_result_schema <- function(dataframe, prototype) {
  types <- vapply(prototype, function(x) if (is.numeric(x)) typeof(x) else "string", "")
  definition <- sprintf(
    "original ARRAY<STRUCT<%s>>, som ARRAY<STRUCT<%s>>",
    invoke_spark(dataframe, "schema", "asNullable", "toDDL"),
    paste(quote_spark_name(names(prototype)), types, collapse = ", ")
  )
  class <- "org.apache.spark.sql.types.StructType"
  sparklyr::invoke_static(sparklyr::spark_connection(dataframe), class, "fromDDL", definition)
}
