# Sorted by `kind`, so that no partition is representative of the table. All values are distinct.
generate_sorted_table <- function(rows = 300, na_rate = 0) {
  withr::with_seed(rows, {
    kind <- sort(sample(c("bay", "elm", "oak"), rows, replace = TRUE))
    shift <- match(kind, unique(kind))
    data.frame(
      a = add_missing_values(rnorm(rows, 3 * shift), na_rate),
      b = add_missing_values(rexp(rows, shift), na_rate),
      c = runif(rows, 0, 500), d = rnorm(rows, -shift), kind = kind
    )
  })
}

# Consecutive chunks that end at the fractions `ends` of the rows. One has 1 row, and one has none.
split_unevenly <- function(x, ends = c(0.1, 0.1, 0.45, 0.9)) {
  ends <- c(1, round(ends * NROW(x)), NROW(x))
  Map(function(from, to) x[seq_len(to - from) + from, , drop = FALSE], c(0, head(ends, -1)), ends)
}

as_test_parts <- function(x, ...) {
  som_parts(split_unevenly(x, ...))
}

# Returns a reader whose `parts` count their `reads` and fail at read number `failing_read`.
new_counting_parts <- function(chunks) {
  reader <- list2env(list(reads = 0, failing_read = 0, chunks = chunks))
  reader$parts <- som_parts(seq_along(chunks), function(i) {
    reader$reads <- reader$reads + 1
    if (reader$reads == reader$failing_read) stop("the disk is gone")
    reader$chunks[[i]]
  })
  reader
}

# Compares everything except per-row results. Both fits start from the same random number state.
expect_equivalent_fits <- function(parts, x, ..., cluster = NULL, info = NULL) {
  in_memory <- withr::with_seed(1, som_fit(x, ...))
  partitioned <- withr::with_seed(1, som_fit(parts, ..., cluster = cluster))
  expect_identical(dimnames(som_codes(partitioned)), dimnames(som_codes(in_memory)), info = info)
  expect_close_maps(partitioned, in_memory, info = info)
  expect_equal(som_units(partitioned), som_units(in_memory), tolerance = 1e-9, info = info)
  expect_close(unlist(som_quality(partitioned)), unlist(som_quality(in_memory)), info = info)
  expect_close(partitioned$missing, in_memory$missing, info = info)
  invisible(partitioned)
}

write_csv_parts <- function(chunks, ..., env = parent.frame()) {
  directory <- withr::local_tempdir(.local_envir = env)
  files <- file.path(directory, paste0("day", seq_along(chunks), ".csv"))
  for (i in seq_along(chunks)) utils::write.csv(chunks[[i]], files[i], ...)
  files
}
