test_that("line endings, tabs, blank lines, a byte-order mark and gzip do not affect parsing", {
  samples <- list(
    list(som_read, cod_lines), list(som_read, wts_lines), list(som_read_data, dat_lines),
    list(som_read_data, lrn_lines), list(som_read, get_written_lines(fit_small_map()))
  )
  for (sample in samples) {
    read <- sample[[1]]
    lines <- sample[[2]]
    zipped <- withr::local_tempfile(fileext = ".gz")
    write_text(lines, zipped)
    files <- c(
      write_temp_file(lines, line_ending = "\r\n"), write_temp_file(lines, line_ending = "\r"),
      write_temp_file(lines, line_ending = " \n\n"),
      write_temp_file(paste(lines, collapse = "\n"), line_ending = ""),
      write_temp_file(c(paste0("\ufeff", lines[1]), lines[-1])),
      write_temp_file(gsub("(\\d) ", "\\1\t", lines)), write_temp_file(gsub(" ", "\u00a0", lines)),
      zipped
    )
    for (file in files) expect_identical(read(file), read(write_temp_file(lines)))
  }
  expect_identical(readBin(zipped, "raw", 2), as.raw(c(0x1f, 0x8b)))
})

test_that("multi-stream compressed files are read in full, and truncated ones are rejected", {
  file <- withr::local_tempfile()
  for (open_compressed in list(gzfile, bzfile, xzfile)) {
    unlink(file)
    for (lines in list(c(1, 1:500), 501:1000)) {
      first_stream <- file.size(file)
      with_connection(open_compressed(file, "ab"), writeLines, text = paste(lines))
    }
    expect_identical(som_read_data(file)$V1, as.double(1:1000))
    bytes <- readBin(file, "raw", 1e5)
    sizes <- c(seq(20, length(bytes), by = 37), length(bytes) - 1:9)
    for (size in setdiff(sizes, c(first_stream, length(bytes)))) {
      writeBin(bytes[seq_len(size)], file)
      expect_somatlas_error(som_read_data(file), "^Cannot read")
    }
  }
})

test_that("line numbers count blank lines and comments", {
  lines <- c("# first", "", "2", "1 2", "", "# more", "3 4,5")
  expect_somatlas_error(read_data_lines(lines), "^Line 7 of .*\"4,5\".*decimal points")
})

test_that("`encoding` decodes other encodings, and comments are not decoded", {
  file <- withr::local_tempfile()
  writeBin(c(charToRaw("# "), as.raw(0xe4), charToRaw("\n1\n5 p"), as.raw(0xe4)), file)
  expect_somatlas_error(som_read_data(file), "^Line 3 .*not UTF-8.*`encoding`")
  expect_identical(levels(som_read_data(file, encoding = "latin1")$label), "p\u00e4")
  expect_somatlas_error(som_read_data(file, encoding = "runes"), "`encoding` is \"runes\"")
})

test_that("read and write errors name the file", {
  directory <- withr::local_tempdir()
  expect_somatlas_error(som_read(directory), "no such file")
  expect_somatlas_error(som_read(), "`file` must be the path")
  expect_somatlas_error(read_map_lines("# nothing"), "^Line 1 .*empty")
  expect_somatlas_error(
    som_write(fit_small_map(), file.path(directory, "no", "a.cod")), "Cannot write .*a.cod"
  )
})

test_that("UTF-16 and other multibyte encodings are decoded", {
  file <- withr::local_tempfile()
  text <- "2\r\n#n a \u65e5\r\n1 2 \u672c\r\n"
  expected <- som_read_data(write_temp_file(text, line_ending = ""))
  for (encoding in c("UTF-16LE", "UTF-16BE", "SHIFT_JIS")) {
    writeBin(iconv(text, "UTF-8", encoding, toRaw = TRUE)[[1]], file)
    expect_identical(som_read_data(file, encoding = encoding), expected)
  }
  writeBin(iconv(paste0("\ufeff", text), "UTF-8", "UTF-16LE", toRaw = TRUE)[[1]], file)
  expect_identical(som_read_data(file, encoding = "UTF-16LE"), expected)
})

test_that("an empty field between tabs is a missing value", {
  expected <- data.frame(V1 = 1, V2 = NA_real_, label = factor(7))
  expect_identical(read_data_lines(c("2", "1\t\t7")), expected)
  data <- read_data_lines(c("2", "1\t2\ta", "\t4\tb", "5\t\t", "7\t8\t\tc"))
  expect_identical(data, read_data_lines(c("2", "1 2 a", "x 4 b", "5 x", "7 8 c")))
  expect_identical(read_data_lines(c("% 1", "% 3", "1\t\t3"), "lrn")$V2, NA_real_)
})

test_that("tabs that indent or align every line separate no empty fields", {
  expected <- read_data_lines(c("2", "1 2", "3 4"))
  expect_identical(read_data_lines(c("2", "\t1\t2", "\t3\t4")), expected)
  expect_identical(read_data_lines(c("2", "1\t\t2", "3\t\t\t4")), expected)
})

test_that("a written file that is cut anywhere in its last lines is rejected", {
  for (extension in c("cod", "wts")) {
    text <- paste(get_written_lines(fit_small_map(), extension), collapse = "\n")
    for (byte_count in c(1, 5, 14:20, 100)) {
      file <- write_temp_file(substr(text, 1, nchar(text) - byte_count), line_ending = "")
      expect_somatlas_error(som_read(file), "truncated")
    }
  }
})
