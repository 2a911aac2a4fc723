get_plane_titles <- function(...) {
  vapply(som_scene(..., type = "planes")$panels, `[[`, character(1), "title")
}

test_that("each column has a plane in original units", {
  map <- fit_country_map()
  expect_identical(get_plane_titles(map), names(countries)[-(1:3)])
  ramp <- som_scene(map, "planes", vars = "life_expectancy")$panels[[1]]$legend$ramp
  expect_equal(ramp$limits, range(som_codes(map)[, "life_expectancy"]))
})

test_that("`vars` chooses and orders planes by name or position", {
  map <- fit_country_map()
  expect_identical(get_plane_titles(map, vars = c("urban", "literacy")), c("urban", "literacy"))
  expect_identical(get_plane_titles(map, vars = 3), "sanitation")
  expect_error(get_plane_titles(map, vars = "urbn"), "urban", class = "somatlas_error")
  for (vars in list(16, 1.5, character(), TRUE)) {
    expect_error(get_plane_titles(map, vars = vars), "`vars`", class = "somatlas_error")
  }
})

test_that("a block's planes name both column and slice", {
  map <- fit_country_map(som_grid(c(3, 3, 2)))
  expect_identical(get_plane_titles(map, vars = "urban"), c("urban, z = 1", "urban, z = 2"))
})

test_that("a map with many columns shows the first 60 planes with a message", {
  map <- som_fit(matrix(sin(1:700), 10), c(2, 2))
  expect_message(titles <- get_plane_titles(map), "first 60 of 70 columns")
  expect_length(titles, 60)
})

test_that("a two-level factor has one plane, and shares run from 0 to 1", {
  scene <- som_scene(som_fit(warpbreaks, c(2, 2), vars = names(warpbreaks)), "planes")
  expected <- c("breaks", "wool.B", paste0("tension.", c("L", "M", "H")))
  expect_setequal(get_panel_titles(scene), expected)
  for (panel in scene$panels[-1]) expect_equal(panel$legend$ramp$limits, c(0, 1))
  map <- som_fit(ToothGrowth, c(3, 2), vars = names(ToothGrowth))
  expect_identical(get_plane_titles(map, vars = c(Supplement = "supp")), "Supplement: VC")
  expect_identical(som_scene(map, "codes")$legend$keys$label, c("len", "supp.VC", "dose"))
})

test_that("the plane of an ordered factor is labeled with its levels", {
  ramp <- som_scene(som_fit(esoph, c(4, 3)), "planes", "alcgp")$panels[[1]]$legend$ramp
  expect_identical(ramp$labels, levels(esoph$alcgp))
})
