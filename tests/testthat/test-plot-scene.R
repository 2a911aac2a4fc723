test_that("a scene is plain data", {
  map <- fit_country_map()
  for (type in c(grid_views, "world")) {
    scene <- som_scene(map, type)
    expect_s3_class(scene, "som_scene")
    expect_true(all(rapply(unclass(scene), is.atomic)))
  }
})

test_that("headings can be replaced or removed", {
  scene <- som_scene(fit_country_map(), main = "Mine", subtitle = "")
  expect_identical(scene[c("title", "subtitle")], list(title = "Mine", subtitle = ""))
})

test_that("invalid and unknown arguments are errors", {
  map <- fit_country_map()
  expect_error(som_scene(map, "umatrx"), "umatrix", class = "somatlas_error")
  expect_error(som_scene(map, main = quote(a + b)), "`main`", class = "somatlas_error")
  expect_error(som_scene(map, "hits", vars = "urban"), "vars", class = "somatlas_error")
  expect_error(som_scene(countries), class = "somatlas_error")
  for (type in c(grid_views, "world")) {
    expect_error(som_scene(map, type, lab = TRUE), "lab", class = "somatlas_error")
  }
})
