# Runs the speed benchmarks, each in a fresh process.
# Usage: Rscript bench/run.R DATA [batch] [online] [options] [scaling] [quality] [parts] [formats]

arguments <- commandArgs(trailingOnly = TRUE)
if (!isTRUE(dir.exists(file.path(arguments[1], "cytometry")))) {
  stop(
    "`DATA` must be the data directory, as in `make bench DATA=path`. See bench/README.md.",
    call. = FALSE
  )
}
script_names <- arguments[-1]
if (length(script_names) == 0) script_names <- c("batch", "online", "options", "scaling")
for (script_name in script_names) {
  script <- file.path("bench", paste0(script_name, ".R"))
  if (system2(file.path(R.home("bin"), "Rscript"), c(script, shQuote(arguments[1]))) != 0) {
    stop(script, " failed.", call. = FALSE)
  }
}
