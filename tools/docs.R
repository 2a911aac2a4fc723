# Regenerates man/ and NAMESPACE, or with --check only reports the files that are out of date.

list_generated_files <- function(root) {
  c("NAMESPACE", file.path("man", list.files(file.path(root, "man"), "[.]Rd$")))
}

# roxygen2 compiles without optimization, and an install would reuse those objects: work on a copy.
# With their modification times, the objects of an installation need no recompilation.
copy <- tempfile()
dir.create(copy)
sources <- intersect(c("DESCRIPTION", "NAMESPACE", "R", "data", "inst", "man", "src"), dir())
stopifnot(file.copy(sources, copy, recursive = TRUE, copy.date = TRUE))
roxygen2::roxygenize(copy, load_code = function(path) {
  pkgload::load_all(path, helpers = FALSE, attach_testthat = FALSE, quiet = TRUE)$env
})

files <- union(list_generated_files("."), list_generated_files(copy))
is_current <- tools::md5sum(files) == tools::md5sum(file.path(copy, files))
stale <- files[!is_current %in% TRUE]
if (!"--check" %in% commandArgs()) {
  unlink(stale)
  stale <- intersect(stale, list_generated_files(copy))
  stopifnot(file.copy(file.path(copy, stale), stale))
} else if (length(stale) > 0) {
  stop("Out of date: ", toString(stale), ". Run `make docs`.", call. = FALSE)
}
