# The single-precision bounds of src/core/search/bounded-search.h against the exhaustive search. The
# route "scan" disables the bounds, and "tree" forces them.

search_with_route <- function(route, case, metric, k) {
  withr::local_options(somatlas.route = route)
  view <- as_matrix_view(case$rows, metric)
  find_bmus(view, t(case$codes), new_context(), distance = k > 1, k = k)
}

expect_exact_bounds <- function(case, metric, info, k_values = c(1L, 2L, 9L), threads = 1) {
  search_each_k <- function(route) {
    lapply(k_values, function(k) search_with_route(route, case, metric, k))
  }
  expected <- search_each_k("scan")
  failures <- character()
  for_each_context(threads = threads, function(context) {
    if (!identical(search_each_k("tree"), expected)) failures <<- c(failures, context)
  })
  expect_identical(failures, character(), info = info)
}

# Returns each bounded distance alone, each in a pair of layers, and a relational metric.
list_bounded_metrics <- function(column_count) {
  widths <- c(column_count - 3, 3)
  single <- lapply(distance_names[-1], new_metric, column_count)
  layered <- Map(
    function(first, second) new_metric(c(first, second), widths, c(0.7, 1.3)),
    distance_names, distance_names[c(2:6, 1)]
  )
  relational <- new_metric(rep("euclidean", 2), widths, c(1, -1))
  c(stats::setNames(single, distance_names[-1]), layers = layered, list(relational = relational))
}

# Makes each code a nearly equal copy of one of the first ten, and then applies `change`.
add_near_ties <- function(change = identity) {
  function(case) {
    originals <- case$codes[rep_len(1:10, nrow(case$codes)), ]
    case$codes <- originals * (1 + case$codes * 10^-runif(nrow(case$codes), 4, 9))
    change(case)
  }
}

change_field <- function(field, change) {
  function(case) replace(case, field, list(change(case[[field]])))
}

bound_cases <- c(
  edge_cases[!startsWith(names(edge_cases), "values near")],
  list(
    `ties in single precision` = add_near_ties(),
    `values near 1e-22` = add_near_ties(scale_case(1e-22, 1)),
    `values near 1e-18` = scale_case(1e-18, 1),
    `values near 1e-170` = scale_case(1e-170, 1),
    `values near 1e9` = scale_case(1e9, 1),
    `large codes` = change_field("codes", function(x) x * 1e10^(row(x) %% 2)),
    `large rows` = change_field("rows", function(x) x * 1e10),
    `nearly constant rows` = change_field("rows", function(x) 1 + x * 1e-15),
    `nearly constant codes` = change_field("codes", function(x) 1 + x * 10^-(row(x) %% 18)),
    `small, nearly constant codes` = change_field("codes", function(x) 1e-20 + x * 1e-35),
    `codes of zeros` = change_field("codes", function(x) -abs(x) * (row(x) > 2)),
    `codes of every magnitude` = change_field("codes", function(x) x * 10^(-3 * row(x))),
    `one dominant column` = change_field("codes", function(x) x * 10^((col(x) == 2) * row(x) %% 7))
  )
)

for (name in names(bound_cases)) {
  test_that(paste("bounds do not change the nearest units with", name), {
    withr::local_seed(1)
    case <- generate_edge_case(bound_cases[[name]], 60, 77, 8, 0)
    case$rows[21:60, ] <- add_missing_values(case$rows[21:60, ], 0.3)
    metrics <- list_bounded_metrics(8)
    for (metric in names(metrics)) expect_exact_bounds(case, metrics[[metric]], metric)
  })
}

test_that("bounds do not change the nearest units with extreme layer weights", {
  withr::local_seed(1)
  for (weight in c(0, 1e-160, 1e-25, 1e25, 1e153, 1e160)) {
    case <- generate_edge_case(scale_case(min(1 / weight, 1), 1), 40, 50, 6, 0.1)
    for (distance in c("manhattan", "cosine")) {
      for (weights in list(c(weight, weight), c(1, weight))) {
        metric <- new_metric(c("euclidean", distance), c(3, 3), weights)
        expect_exact_bounds(case, metric, paste(distance, toString(weights)), 2L)
      }
    }
  }
})

test_that("bounds do not change the nearest units of wide rows, on any number of threads", {
  withr::local_seed(1)
  case <- generate_edge_case(add_near_ties(), 70, 150, 400, 0.05)
  case$rows[1:30, -(1:3)] <- NA
  for (metric in list_bounded_metrics(400)[c("manhattan", "correlation", "layers.cosine")]) {
    expect_exact_bounds(case, metric, "400 columns", c(1L, 32L), threads = 2)
  }
})

test_that("bounds do not change the nearest units for any unit count and k", {
  withr::local_seed(1)
  for (unit_count in c(1L, 2L, 5L, 32L, 33L, 400L)) {
    case <- generate_edge_case(edge_cases$`duplicate codes`, 20, unit_count, 3, 0)
    k_values <- pmin(c(1L, 2L, 32L, 33L), max(unit_count, 2L))
    expect_exact_bounds(case, new_metric("manhattan", 3), paste(unit_count, "units"), k_values)
  }
})
