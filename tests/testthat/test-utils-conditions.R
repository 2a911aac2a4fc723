test_that("every error has a subclass that names its kind", {
  expect_error(som_fit(iris, bogus = 1), class = "somatlas_error_argument")
  expect_error(som_fit(iris[0, ]), class = "somatlas_error_input")
  expect_error(som_grid(c(1e6, 1e6)), class = "somatlas_error_limit")
  expect_error(read_map_lines("2 hexa 1 1 bubble"), class = "somatlas_error_file")
  damaged <- fit_small_map()
  damaged$codes <- NULL
  expect_error(som_codes(damaged), class = "somatlas_error_map")
  expect_error(check_installed("notapackage", "This call"), class = "somatlas_error_package")
})
