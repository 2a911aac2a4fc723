skip_if_not_installed("terra")

scene <- make_scene_raster()
cells <- as.data.frame(get_raster_matrix(scene))
fields <- make_field_raster()

test_that("a raster gives the map of its table of cells, in one block or in many", {
  expected <- fit_raster_map(cells)
  expect_same_map(fit_raster_map(scene), expected)
  file <- withr::local_tempfile(fileext = ".tif")
  terra::writeRaster(scene, file, datatype = "FLT8S")
  withr::local_options(somatlas.raster_block_size = 170)
  map <- fit_raster_map(terra::rast(file))
  expect_null(map$rows)
  expect_close_maps(map, expected)
  expect_equal(map$hits, expected$hits)
  expect_close_maps(fit_raster_map(som_parts(list(scene), identity)), expected)
})

test_that("blocks cover every row once, and follow the tiles of a file", {
  file <- withr::local_tempfile(fileext = ".tif")
  tiles <- c("TILED=YES", "BLOCKXSIZE=16", "BLOCKYSIZE=16")
  raster <- terra::writeRaster(terra::rast(nrows = 70, ncols = 20, vals = 1), file, gdal = tiles)
  for (case in list(c(size = 700, rows = 32), c(size = 150, rows = 8), c(size = 1, rows = 1))) {
    blocks <- withr::with_options(
      list(somatlas.raster_block_size = case[["size"]]), split_raster_rows(raster)
    )
    expect_equal(unlist(blocks), 1:70)
    expect_length(blocks[[1]], case[["rows"]])
  }
})

test_that("a categorical layer is a factor, as a variable or as the outcome", {
  cover <- make_cover_raster()
  table <- cells
  table$cover <- factor(terra::values(cover), 1:3 * 10, c("water", "forest", "city"))
  stack <- c(scene, cover)
  expect_same_map(fit_raster_map(stack), fit_raster_map(cells))
  expect_same_map(fit_raster_map(stack, vars = 3:4), fit_raster_map(table, vars = 3:4))
  expected <- predict(fit_raster_map(table, y = "cover"), table)
  expect_identical(predict(fit_raster_map(scene, y = cover), table), expected)
  expect_identical(predict(fit_raster_map(stack, y = stack$cover), table), expected)
  withr::local_options(somatlas.raster_block_size = 230)
  map <- som_fit(cover ~ ., stack, c(3, 2), method = som_batch(4))
  expect_identical(predict(map, table), expected)
})

test_that("a layer of weights is not trained on, and one that only shares a name is", {
  expected <- fit_raster_map(cells, weights = "blue")
  expect_same_map(fit_raster_map(scene, weights = scene$blue), expected)
  expect_identical(fit_raster_map(scene, weights = scene$blue * 2)$recipe$columns, names(cells))
})

test_that("the verbs give the results of the table of cells", {
  map <- som_cluster(fit_raster_map(cells), 3)
  verbs <- list(
    som_rows, som_quality, som_counts, som_profile, som_transitions, som_explain, som_novelty,
    function(map, x) som_search(map, 1, newdata = x),
    function(map, x) som_codes(som_continue(map, x)),
    function(map, x) som_drift(map, x, 40),
    function(map, x) get_cell_values(som_scene(map, "hits", newdata = x))
  )
  for (block_size in c(2e6, 170)) {
    withr::local_options(somatlas.raster_block_size = block_size)
    for (verb in verbs) expect_equal(verb(map, scene), verb(map, cells), ignore_attr = "row.names")
  }
  compare_grids <- function(x) withr::with_seed(1, som_compare(x, list(c(2, 2))))
  expect_equal(suppressMessages(compare_grids(scene)), suppressMessages(compare_grids(cells)))
})

test_that("layers share one scale, and cells are weighted by the cosine of their latitude", {
  weights <- rep(cospi(seq(80, 30, -10) / 180), each = 8)
  rows <- t(unname(terra::values(fields)))
  map <- fit_raster_map(fields, rows = "layers")
  expected <- fit_raster_map(rows, scale = "shared", importance = weights / mean(weights))
  expect_close_maps(map, expected)
  expect_equal(unname(predict(map, rows, "distance")), predict(expected, type = "distance"))
  expect_identical(colnames(som_codes(map))[c(1, 48)], c("cell.36.25W_80N", "cell.16.25E_30N"))
  expect_match(capture_printed(map), "6 x 8 raster cells, weighted by area")

  unweighted <- fit_raster_map(fields, rows = "layers", importance = 1)
  expect_close_maps(unweighted, fit_raster_map(rows, scale = "shared"))
  importance <- terra::rast(fields, nlyrs = 1, vals = weights / mean(weights))
  expect_close_maps(fit_raster_map(fields, rows = "layers", importance = importance), map)
  expect_message(fit_raster_map(fields, rows = "layers", distance = "correlation"), "cannot weight")
})

test_that("cell areas are right at the poles and in a projection", {
  global <- terra::rast(terra::ext(0, 360, -135, 135), nrows = 3, ncols = 1, crs = "EPSG:4326")
  cap <- 1 - sqrt(0.5)
  expect_equal(compute_cell_areas(get_raster_geometry(global)), c(cap, 2 - 2 * cap, cap))
  mercator <- terra::rast(terra::ext(0, 1e5, 0, 8e6), nrows = 80, ncols = 1, crs = "EPSG:3857")
  areas <- compute_cell_areas(get_raster_geometry(mercator))
  expect_equal(areas[1] / areas[80], 1 / cosh(7.95e6 / 6378137)^2, tolerance = 0.02)
})

test_that("masked cells stay masked, and other missing values are used as such", {
  values <- terra::values(fields)
  values[c(1, 20), ] <- NA
  values[30, 1:5] <- NA
  masked <- terra::setValues(fields, values, keeptime = TRUE)
  map <- fit_raster_map(masked, rows = "layers")
  expect_equal(which(is.na(som_codes(map)[1, ])), c(cell.36.25W_80N = 1, cell.13.75W_60N = 20))
  expect_identical(predict(map, fields[[6:60]], "distance"), predict(map, type = "distance")[6:60])
  expect_identical(names(som_rows(map))[1:5], c("time", "year", "month", "season", ".unit"))
  imputed <- som_impute(map, masked)
  expect_identical(which(is.na(terra::values(imputed)[, 1])), c(1L, 20L))
  expect_equal(terra::time(imputed), terra::time(fields))

  withr::local_options(somatlas.raster_block_size = 50)
  in_blocks <- fit_raster_map(masked, rows = "layers")
  expect_null(in_blocks$rows)
  expect_close_maps(in_blocks, map)
  expected <- som_counts(map, by = "month", of = "unit")
  expect_equal(som_counts(in_blocks, masked, by = "month", of = "unit"), expected)
})

test_that("times are ids, give seasons and months, and order the transitions", {
  map <- fit_raster_map(fields, rows = "layers")
  expect_identical(names(predict(map, fields[[29:30]])), c("2001-03-01", "2001-03-02"))
  counts <- som_counts(map, by = "season", of = "unit")
  expect_equal(c(tapply(counts$n, counts$season, sum))[1:2], c(DJF = 28, MAM = 32))
  expect_identical(
    as.character(get_calendar_columns(as.Date(ISOdate(2001, 1:12, 1)))$season),
    rep(c("DJF", "MAM", "JJA", "SON", "DJF"), c(2, 3, 3, 3, 1))
  )
  # No step crosses the 30 omitted days, and the order of the layers does not matter.
  expect_equal(sum(som_transitions(map, fields[[c(41:60, 1:10)]], of = "unit")$n), 28)
  expect_equal(som_transitions(map, fields[[60:1]], of = "unit"), som_transitions(map, of = "unit"))
  expect_identical(som_search(map, fields[[3]], 1)$id, som_search(map, "2001-02-03", 1)$id)
  expect_equal(sum(som_continue(map, fields[[1:5]])$hits), 65)
  halves <- som_parts(list(1:30, 31:60), function(layers) fields[[layers]])
  expect_identical(predict(map, halves), predict(map))

  undated <- terra::rast(array(terra::values(fields), c(8, 6, 60)))
  expect_identical(names(predict(fit_raster_map(undated, rows = "layers"))), names(undated))
  monthly <- fields[[1:3]]
  terra::time(monthly, "yearmonths") <- as.Date(c("2001-11-15", "2001-12-15", "2002-01-15"))
  expect_identical(names(predict(map, monthly)), c("2001-11-01", "2001-12-01", "2002-01-01"))
})

test_that("a raster on another grid is refused", {
  map <- fit_raster_map(fields, rows = "layers")
  expect_somatlas_error(predict(map, scene), "`newdata` is on another grid.*9 x 14.*not 6 x 8")
  expect_somatlas_error(som_counts(map, terra::shift(fields, 1), of = "unit"), "extent is \\(-39,")
  expect_somatlas_error(som_continue(map, make_field_raster(crs = "EPSG:3857")), "reference system")
  expect_identical(predict(map, make_field_raster(crs = "OGC:CRS84")), predict(map))
  expect_somatlas_error(som_fit(scene, y = fields[[1]]), "`y` is on another grid than `x`")
})

test_that("a raster that a verb needs in memory is refused at once if it cannot fit", {
  file <- withr::local_tempfile(fileext = ".vrt", lines = c(
    "<VRTDataset rasterXSize='2000000' rasterYSize='2000000'>",
    "<GeoTransform>0, 1, 0, 0, 0, -1</GeoTransform>",
    "<VRTRasterBand dataType='Byte' band='1'/></VRTDataset>"
  ))
  map <- fit_raster_map(cells)
  expect_error(som_continue(map, terra::rast(file)), "spatSample", class = "somatlas_error_limit")
})

test_that("invalid rasters and arguments are refused", {
  expect_somatlas_error(som_fit(terra::rast()), "without values")
  expect_somatlas_error(som_fit(iris, rows = "layers"), "needs a SpatRaster")
  expect_somatlas_error(som_fit(scene, rows = "layer"), "Did you mean \"layers\"")
  expect_somatlas_error(som_fit(~., scene, rows = "layers"), "A formula names layers")
  expect_somatlas_error(som_fit(scene, cluster = list()), "cannot share a raster")
  expect_somatlas_error(som_fit(make_cover_raster(), rows = "layers"), "layer \"cover\"")
  expect_somatlas_error(som_fit(fields, rows = "layers", vars = 1:3), "terra::mask")
  expect_somatlas_error(som_fit(fields, rows = "layers", importance = 1:3), "each of the 48 cells")
  expect_somatlas_error(som_fit(fields * NA, rows = "layers"), "no cell with a value")
  other <- fields * 2
  terra::varnames(other) <- "height"
  expect_somatlas_error(som_fit(c(fields, other), rows = "layers"), "several variables")
  map <- fit_raster_map(fields, rows = "layers")
  expect_somatlas_error(som_write(map, tempfile(fileext = ".cod")), "raster layers")
  map$recipe$raster$cells[1] <- 49L
  expect_somatlas_error(predict(map), "raster\\$cells")
})
