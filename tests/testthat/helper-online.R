# Helpers for comparing the code paths of online training.

# Returns the codes after one step per row of `case`, in order. The strategy "scan" uses sequential
# updates, "tree" adds masked updates, and "sketch" also adds blocked updates.
fit_with_strategy <- function(strategy, case, grid, ..., steps = nrow(case$rows)) {
  withr::local_options(somatlas.route = strategy)
  method <- som_online(steps, ..., order = "given")
  unname(som_codes(som_fit(case$rows, grid, scale = "none", init = case$codes, method = method)))
}

expect_reference_steps <- function(strategy, case, grid, ..., threads = 1, info = NULL) {
  for_each_context(threads = threads, function(context) {
    expect_identical(
      fit_with_strategy(strategy, case, grid, ...), fit_with_strategy("scan", case, grid, ...),
      info = paste(context, info)
    )
  })
}
