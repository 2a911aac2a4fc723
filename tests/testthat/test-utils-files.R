test_that("a full disk is an error that leaves the previous file intact", {
  directory <- withr::local_tempdir()
  files <- file.path(directory, c("a.cod", "a.cod.gz", "a.wts"))
  for (file in files) writeLines("previous", file)
  output <- run_r_process(setup = "trap '' XFSZ && ulimit -f 8", bquote({
    map <- somatlas::som_fit(iris, c(20, 20), scale = "none")
    for (file in .(files)) {
      writeLines(tryCatch(somatlas::som_write(map, file), somatlas_error_file = conditionMessage))
    }
  }))
  expect_length(grep("^Cannot write", output), 3)
  for (file in files) expect_identical(readLines(file), "previous")
  expect_setequal(dir(directory, all.files = TRUE, no.. = TRUE), basename(files))
})

test_that("a writer's warning or error leaves the previous file intact", {
  file <- write_temp_file("previous")
  for (signal in list(warning, stop)) {
    write_partly <- function(path) {
      writeLines("partial", path)
      signal("no space left")
    }
    expect_somatlas_error(write_atomically(file, write_partly), "^Cannot write .*no space left")
    expect_identical(readLines(file), "previous")
  }
})

test_that("replacing a file keeps its permissions and the links to it", {
  skip_on_os("windows")
  file <- write_temp_file("previous")
  Sys.chmod(file, "600")
  link <- withr::local_tempfile()
  file.symlink(file, link)
  write_text("new", link)
  expect_identical(readLines(file), "new")
  expect_identical(format(file.mode(file)), "600")
})
