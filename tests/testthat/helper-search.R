# Edge cases for a low-precision BMU search. Each is a function that modifies a random case.

transform_case <- function(change) {
  function(case) c(lapply(case[c("rows", "codes")], change), rescale = 1)
}

scale_case <- function(factor, rescale) {
  function(case) list(rows = case$rows * factor, codes = case$codes * factor, rescale = rescale)
}

duplicate_codes <- function(perturbation) {
  function(case) {
    unit_count <- nrow(case$codes)
    originals <- sample(ceiling(unit_count / 3), unit_count, replace = TRUE)
    copies <- case$codes[originals, , drop = FALSE]
    case$codes <- copies + perturbation * 10^-runif(unit_count, 0, 12) * case$codes
    case
  }
}

edge_cases <- list(
  `ordinary values` = identity,
  `near ties` = duplicate_codes(1e-3),
  `duplicate codes` = duplicate_codes(0),
  `exact ties` = transform_case(round),
  `an offset of 1e9` = transform_case(function(x) x + 1e9),
  `huge outliers` = transform_case(function(x) replace(x, sample(length(x), 2), c(1e30, -1e12))),
  `columns 1e12 apart` = transform_case(function(x) x * 1e12^(col(x) %% 2)),
  `values near 1e200` = scale_case(1e200, 2^-600),
  `values near 1e-200` = scale_case(1e-200, 2^600),
  `rows far from all codes` = function(case) replace(case, "rows", list(case$rows + 1e13)),
  `rows midway between codes` = function(case) {
    sample_codes <- function() {
      case$codes[sample(nrow(case$codes), nrow(case$rows), TRUE), , drop = FALSE]
    }
    replace(case, "rows", list((sample_codes() + sample_codes()) / 2))
  }
)

generate_edge_case <- function(modify_case, row_count, unit_count, column_count, na_fraction) {
  rows <- generate_rows(row_count, column_count)
  case <- list(rows = rows, codes = generate_rows(unit_count, column_count), rescale = 1)
  case <- modify_case(case)
  case$rows <- add_missing_values(case$rows, na_fraction)
  case
}

# Calls `check` with a description under every kernel and thread count.
for_each_context <- function(check, threads = 1) {
  for (kernel in list_kernels()) {
    for (count in threads) {
      withr::with_options(
        list(somatlas.kernel = kernel, somatlas.threads = count),
        check(paste(kernel, "on", count, "threads"))
      )
    }
  }
}

# No exported function returns the second BMU, so this calls the internal search.
find_second_bmus <- function(rows, codes) {
  find_bmus(as_matrix_view(rows), t(codes), new_context(), k = 2L)$second
}

expect_exact_search <- function(case, threads = 1) {
  rows <- case$rows
  codes <- case$codes
  expected <- reference_bmus(rows, codes, case$rescale)
  # An epoch at radius 0 exposes the BMUs used in training: each code becomes the mean of its rows.
  members <- outer(replace(expected$unit, is.na(expected$unit), 0), seq_len(nrow(codes)), "==")
  means <- reference_means(rows, codes, members)
  magnitudes <- reference_means(abs(rows), abs(codes), members)
  chain <- som_grid(nrow(codes))

  for_each_context(threads = threads, function(context) {
    info <- paste(context, "with", nrow(codes), "units,", ncol(codes), "columns, NA:", anyNA(rows))
    map <- new_map_with_codes(codes, chain, rows)
    actual <- list(unname(predict(map)), predict(map, rows), find_second_bmus(rows, codes))
    expect_identical(actual, unname(expected[c("unit", "unit", "second")]), info = info)
    expect_close(predict(map, rows, "distance"), expected$distance, 1e-14, 0, info)
    expect_close(fit_batch_codes(rows, codes, chain, 1, 0), means, 1e-12, magnitudes, info)
  })
}
