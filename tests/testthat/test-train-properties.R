test_that("BMUs and epochs equal the reference for random shapes, missing values and grids", {
  for_each_seed(60, function(info) {
    rows <- generate_table(400, 70)
    grid <- generate_grid()
    codes <- generate_codes(grid, ncol(rows))
    map <- new_map_with_codes(codes, grid, rows)
    expected <- reference_bmus(rows, codes)
    expect_identical(predict(map, rows), expected$unit, info = info)
    expect_close(predict(map, rows, "distance"), expected$distance, 1e-14, info = info)
    expect_close(som_umatrix(map), reference_umatrix(codes, grid), info = info)

    kernel <- sample(names(reference_neighborhoods), 1)
    radius <- sample_one(0, 1, runif(1, 0.5, 8))
    updated <- reference_batch(rows, codes, grid, radius, kernel)
    expect_close(fit_batch_codes(rows, codes, grid, 1, radius, kernel), updated, info = info)
  })
})

test_that("a map is self-consistent for random combinations of options", {
  skip_if_not_installed("Matrix")
  for_each_seed(80, function(info) {
    settings <- generate_fit()
    x <- settings$x
    map <- do.call(som_fit, settings)
    rows <- som_rows(map)
    expect_identical(nrow(rows), nrow(x), info = info)
    expect_identical(som_units(map)$hits, tabulate(rows$.unit, count_units(map$grid)), info = info)
    expect_true(all(is.finite(get_codes(map))), info = info)
    expect_identical(is.finite(rows$.distance), !is.na(rows$.unit), info = info)
    indices <- sample(nrow(x), min(nrow(x), 30))
    predicted <- predict(map, x[indices, , drop = FALSE], "unit")
    expect_identical(unname(predicted), rows$.unit[indices], info = info)
  })
})

test_that("no call reports a map with random options as invalid", {
  skip_without_call_packages()
  for_each_seed(15, function(info) {
    settings <- generate_fit()
    map <- do.call(som_fit, settings)
    for (name in names(map_calls)) {
      result <- tryCatch(
        suppressMessages(suppress_package_warnings(map_calls[[name]](map, settings$x))),
        somatlas_error = conditionMessage
      )
      if (inherits(result, "som_map")) result <- capture_printed(result)
      expect_false(is_string(result) && grepl("damaged", result), info = paste(info, name))
    }
  })
})
