# 32 parts make blocks of four.
split_small <- function(x, part_count = 32) {
  rows <- split(seq_len(nrow(x)), ceiling(seq_len(nrow(x)) * part_count / nrow(x)))
  unname(lapply(rows, take_rows, x = x))
}

list_batch_sizes <- function(map, chunks) {
  mapper <- function(partition, job, context) length(partition$part_row_counts)
  map_reduce_newdata(map, som_parts(chunks), mapper, c)
}

test_that("small parts are mapped in batches, with the results of the whole table", {
  x <- generate_sorted_table(96, na_rate = 0.05)
  x$kind <- factor(x$kind)
  x$day <- as.Date("2020-01-01") + 1:96
  chunks <- split_small(x)
  map <- expect_equivalent_fits(som_parts(chunks), x, c(4, 3), y = "kind", vars = 1:4)
  expect_equal(stats::median(list_batch_sizes(map, chunks)), 4)
  expect_identical(predict(map, som_parts(chunks), "prob"), predict(map, x, "prob"))
  expect_identical(som_rows(map, som_parts(chunks)), som_rows(map, x))
  expect_equal(som_quality(map, som_parts(chunks)), som_quality(map, x))
  counts <- som_counts(map, som_parts(chunks), "part", "unit")
  expected <- table(factor(predict(map, x, "unit"), 1:12), rep(1:32, each = 3))
  expect_equal(counts$n[order(counts$part, counts$unit)], c(expected))
})

test_that("batches keep each kind of row name, and matrices stay matrices", {
  skip_if_not_installed("Matrix")
  x <- generate_sorted_table(64)[1:4]
  map <- som_fit(x, c(4, 3))
  named <- `rownames<-`(x, paste0("r", 1:64))
  sparse <- Matrix::Matrix(as.matrix(named), sparse = TRUE)
  for (table in list(x[64:1, ], named, as.matrix(x), sparse)) {
    expect_equal(predict(map, som_parts(split_small(table))), predict(map, table))
  }
  renumbered <- lapply(split_small(x), `rownames<-`, NULL)
  expect_identical(predict(map, som_parts(renumbered)), predict(map, x))
  expect_identical(unique(list_batch_sizes(map, renumbered)), 4L)
})

test_that("parts that differ in layout or are large are not concatenated", {
  part <- data.frame(a = 1:2 / 2, b = factor(c("u", "v")), c = 1:2)
  get_sizes <- function(...) lengths(lapply(bind_batches(list(...), 1:2), `[[`, "indices"))
  expect_identical(get_sizes(part, part), 2L)
  others <- list(
    part[3:1], part[0, ], NULL, transform(part, b = factor(c("v", "w"))), transform(part, a = TRUE),
    transform(part, c = factor(c)), `rownames<-`(part, c("r", "s")), `$<-`(part, "a", diag(2) / 2),
    list2DF(lapply(part, rep, max_batch_values))
  )
  for (other in others) expect_identical(get_sizes(part, other), c(1L, 1L))
})

test_that("an error in a batch names the part and the row within it", {
  x <- generate_sorted_table(96)[1:4]
  map <- som_fit(x, c(4, 3))
  x$b[32] <- Inf
  expect_somatlas_error(predict(map, som_parts(split_small(x))), "In part 11: .*row 2 ")
  reader <- new_counting_parts(split_small(x[-32, ]))
  reader$failing_read <- 7
  expect_somatlas_error(predict(map, reader$parts), "In part 7: `read` failed")
})

test_that("a part that changes between passes is detected in its batch", {
  chunks <- split_small(generate_sorted_table(64)[1:4], 16)
  read_count <- 0
  read <- function(i) {
    read_count <<- read_count + 1
    if (i == 8 && read_count > 16) chunks[[i]][-1, ] else chunks[[i]]
  }
  expect_somatlas_error(som_fit(som_parts(1:16, read), c(4, 3)), "In parts 7 to 8: It has 7 rows")
})

test_that("a totals row inside a batch is not trained on", {
  x <- abs(generate_sorted_table(160)[1:4])
  chunks <- split_small(x, 16)
  chunks[[5]] <- rbind(chunks[[5]], colSums(chunks[[5]]))
  chunks <- lapply(chunks, `rownames<-`, NULL)
  map <- suppressMessages(som_fit(som_parts(chunks), c(4, 3)))
  expect_identical(sum(map$hits), 160L)
  expect_identical(unname(which(is.na(predict(map, som_parts(chunks))))), 51L)
})

test_that("a group that is read across several deadlines reads each part once", {
  reader <- new_counting_parts(rep(list(data.frame(a = 1:2)), 32))
  state <- new_worker_state(select_partitions(reader$parts, 1:32, character(32), 0), 1)
  count_partition_rows <- function(partition, job, context) partition$row_count
  begin_task(state, new_task(count_partition_rows, c, is_batched = TRUE))
  while (!is_task_finished(state)) advance_task(state, -1)
  expect_identical(c(state$value, reader$reads), c(rep(8, 8), 32))
})

test_that("workers map and cache batches, and give the map of the whole table", {
  skip_on_cran()
  cluster <- parallel::makePSOCKcluster(2)
  withr::defer(parallel::stopCluster(cluster))
  x <- generate_sorted_table(200)
  expect_equivalent_fits(som_parts(split_small(x, 50)), x, c(4, 3), cluster = cluster)
})

test_that("each kind of totals row is found inside a batch", {
  part <- data.frame(a = sqrt(1:12), b = exp(1:12 / 5), c = 1:12 / 7 + 3, name = letters[1:12])
  sums <- data.frame(t(colSums(part[1:3])), name = "x")
  means <- data.frame(t(colMeans(part[1:3])), name = "y")
  has_totals <- function(middle) {
    has_part_totals(as_input_columns(rbind(part, middle, part), "x"), c(12, nrow(middle), 12))
  }
  expect_false(has_totals(part))
  rounded <- transform(sums, a = 1.004 * a, b = 0, c = 0)
  expect_false(has_totals(rbind(part, rounded)))
  expect_true(has_totals(rbind(part, transform(rounded, name = "Total"))))
  expect_true(has_totals(rbind(sums, part)))
  expect_true(has_totals(rbind(part, sums, means)))
  expect_true(has_totals(rbind(part, means, sums)))
})
