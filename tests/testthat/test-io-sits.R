# Installs a stand-in for sits, with its class and its plot() method, and returns the library.
install_mock_sits <- function(directory) {
  source <- file.path(directory, "sits")
  dir.create(file.path(source, "R"), recursive = TRUE)
  write.dcf(list(Package = "sits", Version = "1.0"), file.path(source, "DESCRIPTION"))
  writeLines("S3method(plot, som_map)", file.path(source, "NAMESPACE"))
  method <- "plot.som_map <- function(x, y, ..., band = 1) writeLines(paste('sits band', band))"
  writeLines(method, file.path(source, "R", "plot.R"))
  library <- file.path(directory, "library")
  dir.create(library)
  tools::Rcmd(c("INSTALL", "--no-test-load", "-l", library, source), stdout = FALSE, stderr = FALSE)
  library
}

test_that("maps of both packages plot and print, whichever package is loaded first", {
  skip_on_cran()
  library <- install_mock_sits(withr::local_tempdir())
  for (packages in list(c("sits", "somatlas"), c("somatlas", "sits"))) {
    output <- run_r_process(libraries = library, bquote({
      for (package in .(packages)) loadNamespace(package)
      grDevices::pdf(NULL)
      foreign <- structure(list(som_properties = "sits data"), class = c("som_map", "list"))
      plot(foreign, band = 2)
      print(foreign)
      print(plot(somatlas::som_fit(iris), "hits"))
    }))
    expected <- c("sits band 2", "sits data", "Trained on")
    for (text in expected) expect_match(output, text, all = FALSE)
  }
})
