# Runs every .Call() entry point under gctorture(). Fails if one is never called, or if its result
# differs from that of a normal call.

library(testthat)
library(somatlas)

# Compiling the sourced functions takes longer than interpreting them.
invisible(compiler::enableJIT(0))

# The package's R code is sourced with a replacement for .Call(). Torturing all of it is too slow.
package <- new.env(parent = asNamespace("somatlas"))
for (file in dir("R", "[.]R$", full.names = TRUE)) sys.source(file, package)

# The types and the fields of the arguments determine the code path through an entry point.
get_signature <- function(arguments) {
  toString(lapply(arguments, function(x) if (is.list(x)) names(Filter(length, x)) else typeof(x)))
}

run_with_gctorture <- function(code) {
  gctorture(TRUE)
  on.exit(gctorture(FALSE))
  code
}

# The FFI layer also allocates when it rejects an argument. Torture ends when it calls R for that.
invisible(suppressMessages(
  trace("abort_damaged", quote(gctorture(FALSE)), where = asNamespace("somatlas"), print = FALSE)
))
entry <- get("ffi_compute_unit_coordinates", package)
expect_error(run_with_gctorture(.Call(entry, NULL)), "damaged at `size`", class = "somatlas_error")

signatures <- list()
package$.Call <- function(entry, ...) {
  signature <- get_signature(list(...))
  # This routine only evaluates R code, whose own calls are tested.
  if (entry$name == "ffi_call_with_threads") signatures[[entry$name]] <<- signature
  if (signature %in% signatures[[entry$name]] || length(signatures[[entry$name]]) >= 3) {
    return(.Call(entry, ...))
  }
  signatures[[entry$name]] <<- c(signatures[[entry$name]], signature)
  expected <- withr::with_preserve_seed(.Call(entry, ...))
  actual <- run_with_gctorture(.Call(entry, ...))
  # Quantized rows have uninitialized padding, so the search that uses them checks them instead.
  if (!is.raw(actual) && !identical(actual, expected)) {
    stop(entry$name, " returns a different result under gctorture().", call. = FALSE)
  }
  actual
}

invisible(list2env(package$get_core_constants(), package))
invisible(source_test_helpers("tests/testthat", package))

set.seed(1)
invisible(evalq(envir = package, {
  for (kind in fit_all_map_layouts()) {
    for (call in map_calls) {
      tryCatch(suppressMessages(call(kind$map, kind$data)), somatlas_error = identity)
    }
  }
  bind_batches(list(iris, iris), 1:2)
  long <- generate_rows(min_projected_rows, 40)
  withr::with_options(list(somatlas.route = "sketch"), som_fit(long, c(4, 3)))
}))

invisible(package$get_memory_limit())
invisible(package$list_kernels())

entries <- names(getDLLRegisteredRoutines("somatlas")$.Call)
missed <- setdiff(entries, names(signatures))
if (length(missed) > 0) stop("Never called: ", toString(missed), call. = FALSE)
cat(length(entries), "entry points passed with", sum(lengths(signatures)), "argument signatures\n")
