expect_exact_strategy <- function(strategy, case, threads = 1) {
  withr::local_options(somatlas.route = strategy)
  expect_exact_search(case, threads)
}

# Rows and codes near a plane, so that pruning discards most units and an invalid bound changes the
# result.
generate_planar_case <- function(modify_case, row_count, unit_count, column_count, na_fraction) {
  plane <- generate_rows(2, column_count)
  generate_points <- function(count, noise) {
    generate_rows(count, 2) %*% plane + noise * generate_rows(count, column_count)
  }
  rows <- generate_points(row_count, 0.1)
  case <- modify_case(list(rows = rows, codes = generate_points(unit_count, 0.03), rescale = 1))
  case$rows <- add_missing_values(case$rows, na_fraction)
  case
}

for (name in names(edge_cases)) {
  test_that(paste("tree and projection pruning find the reference BMUs with", name), {
    withr::local_seed(1)
    for (na_fraction in c(0, 0.2)) {
      expect_exact_strategy(
        "tree",
        generate_planar_case(
          edge_cases[[name]], 75, unit_count = 403, column_count = 5, na_fraction
        )
      )
      expect_exact_strategy(
        "sketch", generate_planar_case(edge_cases[[name]], 75, 141, column_count = 67, na_fraction)
      )
    }
  })
}

test_that("pruning strategies handle the smallest maps", {
  withr::local_seed(2)
  for (strategy in c("tree", "sketch")) {
    for (unit_count in c(2, 9)) {
      expect_exact_strategy(
        strategy,
        generate_edge_case(
          identity, 21, unit_count, column_count = unit_count - 1, na_fraction = 0.2
        )
      )
    }
    withr::local_options(somatlas.route = strategy)
    expect_identical(predict(new_chain_map(5), c(1, NA, 9)), c(1L, NA, 1L))
  }
})

test_that("all strategies give identical fits, also when pruning backs off", {
  withr::local_seed(3)
  cases <- list(
    list(rows = generate_planar_case(identity, 4000, 1, 6, 0.05)$rows, grid = c(50, 45)),
    list(rows = generate_rows(4000, 30), grid = c(25, 21)),
    list(rows = generate_planar_case(identity, 3001, 1, 131, 0)$rows, grid = c(14, 11))
  )
  for (case in cases) {
    maps <- lapply(search_strategies, function(strategy) {
      withr::local_options(somatlas.route = strategy)
      map <- som_fit(case$rows, case$grid, method = som_batch(epochs = 3), threads = 2)
      list(map, predict(map, case$rows))
    })
    for (other in maps[-1]) expect_identical(other, maps[[1]])
  }
})

test_that("training on PCA projections has about the quantization error of direct training", {
  withr::local_seed(4)
  rows <- generate_planar_case(identity, 31001, 1, 130, na_fraction = 0)$rows + 1e6
  weights <- rep_len(0:2, nrow(rows))
  fit <- function(strategy, threads) {
    withr::local_options(somatlas.route = strategy)
    som_fit(rows, c(7, 5), weights = weights, scale = "none", threads = threads)
  }
  projected <- fit("any", 2)
  direct <- fit("scan", 2)
  expect_false(identical(som_codes(projected), som_codes(direct)))
  expect_lt(som_quality(projected)$quantization, 1.03 * som_quality(direct)$quantization)
  expect_identical(fit("any", 1), projected)
})

test_that("the candidate filter does not change cosine and correlation BMUs", {
  withr::local_seed(5)
  names <- c("ordinary values", "near ties", "exact ties", "an offset of 1e9", "huge outliers")
  for (name in names) {
    case <- generate_planar_case(edge_cases[[name]], 201, 150, column_count = 7, na_fraction = 0)
    rows <- rbind(case$rows, 0, 3)
    for (distance in c("cosine", "correlation")) {
      fit <- function(epochs) {
        method <- som_batch(epochs, radius = 0)
        som_fit(rows, som_grid(150), distance = distance, init = case$codes, method = method)
      }
      map <- fit(0)
      # A single missing value disables the candidate filter for all rows.
      expected <- som_rows(map, rbind(rows, c(NA, 1:6)))[seq_len(nrow(rows)), ]
      members <- outer(replace(expected$.unit, is.na(expected$.unit), 0), 1:150, "==")
      for (strategy in search_strategies) {
        withr::local_options(somatlas.route = strategy)
        expect_identical(som_rows(map, rows), expected, info = paste(name, distance, strategy))
        expect_equal(unname(som_codes(fit(1))), unname(reference_means(rows, case$codes, members)))
      }
    }
  }
})

test_that("rows that are read in place give the same bits as rows that are loaded", {
  withr::local_seed(6)
  for (name in names(edge_cases)) {
    case <- generate_edge_case(edge_cases[[name]], 77, 21, column_count = 35, na_fraction = 0.02)
    view <- update_view(as_matrix_view(case$rows), center = runif(35), multiplier = rep(0.7, 35))
    codes <- (t(case$codes) - view$center) * view$multiplier
    for_each_context(function(info) {
      search <- function(rows) find_bmus(rows, codes, new_context(), distance = TRUE, k = 2L)
      expect_identical(search(view), search(select_rows(view, 1:77)), info = paste(name, info))
    })
  }
})

test_that("every strategy ranks more candidates than its queue holds, for any k", {
  withr::local_seed(7)
  case <- generate_planar_case(duplicate_codes(1e-3), 150, 20, column_count = 9, na_fraction = 0.05)
  codes <- case$codes[sample(20, 330, replace = TRUE), ]
  expected <- t(apply(case$rows, 1, function(row) order(colSums((t(codes) - row)^2, na.rm = TRUE))))
  for (strategy in search_strategies) {
    withr::local_options(somatlas.route = strategy)
    for (k in c(1L, 2L, 9L, 64L, 65L)) {
      actual <- find_bmus(as_matrix_view(case$rows), t(codes), new_context(), k = k)$neighbors
      expect_identical(unlist(actual), c(expected[, seq_len(k)]), info = paste(strategy, k))
    }
  }
})
