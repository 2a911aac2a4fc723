# Runs R code in a new process, after the shell command `setup`. Returns the lines of its output.
run_r_process <- function(code, setup = "true", libraries = NULL) {
  skip_on_os(c("windows", "mac"))
  skip_on_cran()
  script <- withr::local_tempfile(fileext = ".R")
  writeLines(deparse(code), script)
  libraries <- paste(c(libraries, .libPaths()), collapse = .Platform$path.sep)
  withr::local_envvar(R_LIBS = libraries)
  rscript <- file.path(R.home("bin"), "Rscript")
  system(paste(setup, "&&", shQuote(rscript), shQuote(script), "2>&1"), intern = TRUE)
}
