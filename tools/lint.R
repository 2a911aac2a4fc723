# Lints every R file. Benchmarks and tests also see their helpers, so those are attached for them.

lint_directories <- function(directories) {
  do.call(c, lapply(directories, lintr::lint_dir, pattern = "[.]R$", relative_path = FALSE))
}

lints <- lint_directories(c("R", "tools", "data-raw"))

shared <- attach(NULL, name = "bench")
for (file in c("data.R", "timing.R", "scaling-tables.R", "paths-inputs.R", "paths-calls.R")) {
  sys.source(file.path("bench", file), shared)
}
lints <- c(lints, lint_directories("bench"))
detach("bench")

library(testthat)
library(somatlas)
invisible(source_test_helpers("tests/testthat", attach(NULL, name = "helpers")))
lints <- c(lints, lint_directories("tests"))

for (lint in lints) print(lint)

# The tests' helpers see the package's names, and a second definition would silently hide the first.
list_top_level_names <- function(file) {
  assignments <- Filter(function(code) inherits(code, "<-"), parse(file))
  vapply(assignments, function(code) deparse1(code[[2]]), "")
}
files <- Sys.glob(c("R/*.R", "tests/testthat/helper*.R"))
defined <- utils::stack(sapply(files, list_top_level_names))
duplicates <- defined[defined$values %in% defined$values[duplicated(defined$values)], ]
cat(sprintf("%s: `%s` is defined more than once.\n", duplicates$ind, duplicates$values), sep = "")

quit(status = as.integer(length(lints) + nrow(duplicates) > 0))
