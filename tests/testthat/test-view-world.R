test_that("every country has its unit's color, as a polygon or a dot", {
  map <- fit_country_map()
  scene <- som_scene(map, "world")
  outlines <- get_first_layer(scene, "polygons")
  dots <- get_first_layer(scene, "points")
  shown <- match(countries$iso3, c(dots$id, outlines$id))
  expect_identical(c(dots$fill, outlines$fill)[shown], som_rows(map)$.color)
  expect_true(all(c("SGP", "MLT", "TUV") %in% dots$id))
  expect_gte(min(dist(cbind(dots$x, dots$y))), 2 * dots$radius)
  expect_identical(outlines$fill[match("TWN", outlines$id)], scene_colors$absent)
  expect_identical(
    outlines$fill[match("GUF", outlines$id)], outlines$fill[match("FRA", outlines$id)]
  )
  expect_identical(get_layer(scene$legend$panels[[1]], "polygons")$fill, som_units(map)$color)
})

test_that("the projection preserves areas, and Lesotho is drawn over South Africa", {
  ring <- cumsum(is.na(world$outlines$x)) + 1
  area <- function(code) {
    inside <- ring %in% which(world$rings == code) & !is.na(world$outlines$x)
    x <- as.numeric(world$outlines$x[inside])
    y <- as.numeric(world$outlines$y[inside])
    abs(sum(x * c(y[-1], y[1]) - y * c(x[-1], x[1]))) / 2
  }
  expect_equal(area("GRL"), 2166000, tolerance = 0.03)
  expect_equal(area("COD"), 2345000, tolerance = 0.03)
  expect_gt(match("LSO", world$rings), match("ZAF", world$rings))
})

test_that("a country with under half its values is hatched, and one with none has no data", {
  data <- countries
  data[data$iso3 == "BRA", 4:12] <- NA
  data[data$iso3 == "PER", 4:18] <- NA
  scene <- som_scene(fit_country_map(data = data), "world")
  outlines <- get_first_layer(scene, "polygons")
  expect_identical(unique(outlines$id[outlines$hatched]), "BRA")
  expect_identical(outlines$fill[outlines$id == "PER"], scene_colors$absent)
  expect_true("hatched" %in% scene$legend$keys$mark)
  expect_true("Uncertain: most values missing" %in% get_drawn_text(render_base(scene)))
})

test_that("the legend names each unit's most populous country", {
  label_lists <- build_country_labels(c("PER", "IND", NA, "FJI"), c(1, 1, 2, 3), 3)
  expect_identical(unlist(label_lists$labels[label_lists$total > 0]), c("IND", "FJI"))
})

test_that("countries take their cluster, or their own value of any variable", {
  map <- som_cluster(fit_country_map(), 4)
  get_country_values <- function(...) {
    outlines <- get_first_layer(som_scene(map, "world", ...), "polygons")
    outlines$value[match(c("BRA", "IND", "NOR"), outlines$id)]
  }
  rows <- match(c("BRA", "IND", "NOR"), countries$iso3)
  expect_identical(as.integer(get_country_values("cluster")), som_rows(map)$.cluster[rows])
  expect_equal(get_country_values("urban"), countries$urban[rows])
  expect_equal(get_country_values(fill = 1:202), rows)
  expect_equal(get_country_values(fill = 1:77), som_rows(map)$.unit[rows])
  expect_identical(as.character(get_country_values("region")), countries$region[rows])
})

test_that("regions join on the best-matching columns, and an enclave covers its hole", {
  skip_if_not_installed("sf")
  new_square <- function(low, high) {
    cbind(c(low, high, high, low, low), c(low, low, high, high, low))
  }
  rings <- list(
    list(new_square(2, 3)), list(new_square(0, 5), new_square(2, 3)), list(new_square(6, 9))
  )
  regions <- sf::st_sf(
    code = c("01", "02", "03"), name = c("Inner", "Outer", "Other"),
    geometry = sf::st_sfc(lapply(rings, sf::st_polygon))
  )
  map <- som_fit(data.frame(location = c("outer ", "INNER", "Far"), a = 1:3), c(2, 1))
  expect_message(scene <- som_scene(map, "world", "a", regions = regions), "Far")
  outlines <- get_first_layer(scene, "polygons")
  expect_identical(outlines$id, c("Outer", "Other", NA, "Inner"))
  expect_equal(outlines$value, c(1, NA, NA, 2))
  by_code <- som_scene(map, "world", regions = regions, by = 3:1, key = "code")
  expect_identical(get_first_layer(by_code, "polygons")$row, c(2L, 1L, NA, 3L))
  expect_error(som_scene(map, "world", regions = regions, key = "code"), "`key`")
  expect_error(som_scene(map, "world", regions = iris), "sf layer", class = "somatlas_error")
})

test_that("a unit with only unmatched rows is marked as having no country", {
  table <- data.frame(location = c("Peru", "World"), a = c(0, 10))
  map <- new_map_with_codes(cbind(a = c(0, 10)), som_grid(2), table)
  expect_message(scene <- som_scene(map, "world"), "drop any totals")
  expect_identical(get_layer(scene$legend$panels[[1]], "points")$id, 2L)
})

test_that("empty geometries in a layer in degrees are skipped", {
  skip_if_not_installed("sf")
  new_square <- function(x) sf::st_polygon(list(cbind(x + c(0, 1, 1, 0, 0), c(0, 0, 1, 1, 0))))
  rows <- data.frame(name = c("a", "b", "c"), x = c(1, 5, 2), y = c(3, 1, 8))
  map <- som_fit(rows, c(2, 2), id = "name")
  for (empty in list(sf::st_polygon(), sf::st_geometrycollection())) {
    geometry <- sf::st_sfc(new_square(0), empty, new_square(2), crs = 4326)
    scene <- som_scene(map, "world", regions = sf::st_sf(name = c("a", "b", "c"), geometry))
    expect_setequal(get_first_layer(scene, "polygons")$id, c("a", "c"))
  }
})
