# Spark writes its catalog and its logs where it is started.
withr::local_dir(withr::local_tempdir(.local_envir = teardown_env()), .local_envir = teardown_env())
connection <- sparklyr::spark_connect("local[2]")
withr::defer(sparklyr::spark_disconnect(connection), teardown_env())

copy_to_spark <- function(x, partitions) {
  name <- basename(tempfile())
  sparklyr::sdf_copy_to(connection, x, name, memory = FALSE, repartition = partitions)
}

run_spark_sql <- function(query) {
  sparklyr::sdf_sql(connection, query)
}

get_spark_resources <- function() {
  context <- sparklyr::spark_context(connection)
  list(
    cached = length(sparklyr::invoke(context, "getRDDStorageInfo")),
    views = sort(DBI::dbListTables(connection))
  )
}

test_that("supplied initial codes give the in-memory map and leave nothing in Spark", {
  x <- generate_sorted_table(2000, na_rate = 0.1)
  names(x)[1] <- "id"
  start <- as.matrix(stats::setNames(generate_sorted_table(35)[1:4], names(x)[1:4]))
  for (partitions in c(0, 3)) {
    table <- copy_to_spark(x, partitions)
    before <- get_spark_resources()
    expect_equivalent_fits(
      table, x, c(7, 5), y = "kind", init = start, method = som_batch(3, c(2, 0.5))
    )
    expect_identical(get_spark_resources(), before)
  }
})

test_that("the default fit is that of the collected table, also beyond the sample size", {
  table <- run_spark_sql(
    "SELECT randn(1) + id / 1e5 AS a, rand(2) AS b, randn(3) AS c, IF(id < 9, 'x', 'y') AS kind
     FROM range(0, 300000, 1, 2)"
  )
  x <- as.data.frame(sparklyr::sdf_collect(table))
  map <- expect_equivalent_fits(table, x, c(9, 7), y = "kind")
  expect_identical(sum(map$training$plan$rows == nrow(x)), 1L)
  expect_close(unlist(som_quality(map, table)), unlist(som_quality(map, x)))
  units <- sparklyr::sdf_collect(predict(map, table, "unit"))$som_unit
  expect_identical(units, unname(predict(map, x, "unit")))
})

test_that("Parquet files give the same map through Spark and as parts", {
  x <- generate_sorted_table(na_rate = 0.1)
  directory <- withr::local_tempdir()
  files <- file.path(directory, paste0(1:3, ".parquet"))
  Map(nanoparquet::write_parquet, split(x, x$kind), files)
  table <- sparklyr::spark_read_parquet(connection, "trees", directory, memory = FALSE)
  for (parts in list(som_parts(files, nanoparquet::read_parquet), table)) {
    expect_equivalent_fits(parts, x, c(4, 3), method = som_batch(1, 1))
  }
})

test_that("a formula, categories and empty partitions work", {
  x <- generate_sorted_table(60)
  x$kind[x$kind == "elm"] <- "Côte d'Ivoire"
  table <- copy_to_spark(x, 0)
  table <- sparklyr::sdf_register(sparklyr::invoke(
    sparklyr::spark_dataframe(table), "union",
    sparklyr::invoke(sparklyr::spark_dataframe(table), "where", "a > 99")
  ))
  expect_close_maps(som_fit(d ~ a + log(c) + kind, table), som_fit(d ~ a + log(c) + kind, x))
})

test_that("predictions are appended as columns and the original columns keep their types", {
  x <- generate_sorted_table(200, na_rate = 0.2)
  x[3, 1:4] <- NA
  map <- som_fit(x, c(5, 4), y = "kind")
  table <- copy_to_spark(x, 0)
  results <- function(table) as.data.frame(sparklyr::sdf_collect(table))
  out <- predict(map, table)
  expect_s3_class(out, "tbl_spark")
  expect_equal(results(out), cbind(results(table), som_class = as.character(predict(map, x))))
  probabilities <- results(predict(map, table, "prob"))[paste0("som_prob_", c("bay", "elm", "oak"))]
  expect_close(as.matrix(probabilities), predict(map, x, "prob"), 0)
  rows <- results(som_rows(map, out))
  expect_close(rows$som_distance, som_rows(map, x)$.distance, 0)
  expect_identical(rows$som_color, som_rows(map, x)$.color)

  typed_table <- run_spark_sql(
    "SELECT 1.5D AS a, CAST(0.25 AS FLOAT) AS b, 3L AS c, CAST(-1.25 AS DECIMAL(5, 2)) AS d,
       9007199254740993L AS serial, 'NA' AS `two words`, '日本 \"}]' AS text,
       array(1, NULL) AS list, DOUBLE('NaN') AS nan,
       TIMESTAMP '2020-01-02 03:04:05.123456' AS time, DATE '2020-01-02' AS day"
  )
  out <- sparklyr::spark_dataframe(predict(map, typed_table, "unit"))
  changed <- invoke_spark(
    out, list("drop", "som_unit"), list("exceptAll", get_spark_dataframe(typed_table))
  )
  expect_identical(sparklyr::invoke(changed, "count"), 0)
  expect_identical(
    sparklyr::sdf_collect(invoke_spark(out, list("select", "som_unit", list())))$som_unit,
    predict(map, c(a = 1.5, b = 0.25, c = 3, d = -1.25), "unit")
  )
})

test_that("an error names its partition, and a fit resumes from its checkpoint", {
  table <- run_spark_sql(
    "SELECT IF(id = 70, DOUBLE('inf'), rand(1)) AS a, rand(2) AS b FROM range(0, 100, 1, 2)"
  )
  before <- get_spark_resources()
  expect_somatlas_error(som_fit(table), "In partition 1 .* has Inf in row 21 of column \"a\"")
  map <- som_fit(generate_sorted_table()[1:2])
  expect_somatlas_error(predict(map, table), "In partition 1 .* has Inf in row 21")
  expect_somatlas_error(predict(som_fit(generate_sorted_table()), table), "has no column \"c\"")
  expect_somatlas_error(som_fit(table, cluster = 1), "Spark has its own workers")
  expect_identical(get_spark_resources(), before)

  table <- run_spark_sql("SELECT rand(1) AS a, rand(2) AS b FROM range(0, 100, 1, 2)")
  file <- withr::local_tempfile()
  fit <- function(x, ...) som_fit(x, c(3, 2), method = som_batch(2), ...)
  suppressMessages(trace("finalize_map", quote(stop("cut off")), print = FALSE, where = som_fit))
  expect_error(fit(table, checkpoint = file), "cut off")
  suppressMessages(untrace("finalize_map", where = som_fit))
  expect_true(file.exists(file))
  expect_close_maps(fit(table, checkpoint = file), fit(as.data.frame(sparklyr::sdf_collect(table))))
})

test_that("profiles and counts are those of the collected table", {
  x <- generate_sorted_table(na_rate = 0.1)
  table <- copy_to_spark(x, 3)
  map <- som_cluster(som_fit(x, c(4, 3)), 3)
  expect_equal(som_counts(map, table, "kind"), som_counts(map, x, "kind"))
  expected <- som_profile(map, x, c("a", "kind"), summary = median)
  expect_equal(som_profile(map, table, c("a", "kind"), summary = median), expected)
})
