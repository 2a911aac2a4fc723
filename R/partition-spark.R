# The executor backend for Spark, which runs passes over the blocks of partition-spark-blocks.R.

get_spark_dataframe <- function(x) {
  check_installed("sparklyr", "A Spark table")
  sparklyr::spark_dataframe(x)
}

# Returns up to 1,000 rows as a data frame, or NULL if there are none.
read_spark_head <- function(x) {
  dataframe <- invoke_spark(get_spark_dataframe(x), list("limit", 1000L))
  types <- get_spark_types(dataframe)
  columns <- sparklyr::sdf_collect(build_spark_blocks(dataframe, types))$columns
  if (length(columns) > 0) parse_block(columns[1], types)
}

new_spark_backend <- function(x, threads) {
  dataframe <- get_spark_dataframe(x$spark)
  types <- get_spark_types(dataframe)
  blocks <- invoke_spark(build_spark_blocks(dataframe, types), "persist")
  run <- function(task, advance) {
    call <- new_remote_call(run_task_on_blocks, task, types, x$derived, threads)
    values <- lapply(collect_spark_replies(apply_in_spark(blocks, call)), `[[`, "value")
    advance(1)
    reduce_values(task$reducer, values)
  }
  list(run = run, close = function() invoke_spark(blocks, list("unpersist", TRUE)))
}

# Runs the remote `call` on each range of `blocks`. Returns a Spark data frame with one row per
# block: its `key`, its `rows` if the call returns any, and in the first block of a range the
# serialized `reply`.
apply_in_spark <- function(blocks, call) {
  environment(run_on_spark_executor) <- baseenv()
  views <- basename(tempfile(c("somatlas_in", "somatlas_out")))
  catalog <- invoke_spark(blocks, "sparkSession", "catalog")
  on.exit(for (view in views) invoke_spark(catalog, list("dropTempView", view)))
  # Dropping a view evicts it from the cache, so this view must differ from the cached blocks.
  table <- sparklyr::sdf_register(invoke_spark(blocks, list("where", "key <> ''")), views[1])
  sparklyr::spark_dataframe(sparklyr::spark_apply(
    table, run_on_spark_executor, c(key = "character", reply = "character", rows = "character"),
    memory = FALSE, context = call, name = views[2]
  ))
}

# Like receive_remote_call(), this runs before somatlas is loaded.
run_on_spark_executor <- function(blocks, call) {
  reply <- call$fun(call$payload, call$library, blocks)
  rows <- reply$value$rows
  reply$value$rows <- NULL
  text <- c(jsonlite::base64_enc(serialize(reply, NULL)), character(nrow(blocks) - 1))
  data.frame(key = blocks$key, reply = text, rows = if (is.null(rows)) "" else rows)
}

# Returns the values of the replies in the `output` of apply_in_spark(), in block order.
collect_spark_replies <- function(output) {
  output <- invoke_spark(output, list("where", "reply <> ''"), list("drop", "rows"))
  replies <- sparklyr::sdf_collect(output)
  lapply(replies$reply[order(as.double(replies$key))], function(text) {
    unwrap_reply(unserialize(jsonlite::base64_dec(text)))
  })
}

# Spark runs one task per core, so `threads` defaults to 1.
run_task_on_blocks <- function(blocks, task, types, derived, threads) {
  state <- new_worker_state(new_block_spec(blocks, types, derived), threads %||% 1)
  begin_task(state, task)
  advance_task(state, Inf)
  list(value = state$value)
}
