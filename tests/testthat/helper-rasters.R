# Small rasters for tests.

# 9 rows by 14 columns of three numeric layers. Cells 5 and 40 have no value, and cell 7 has two.
make_scene_raster <- function() {
  withr::local_seed(1)
  group <- rep_len(rep(1:3, each = 5), 126)
  values <- cbind(red = rnorm(126, 4 * group), green = rnorm(126, -3 * group), blue = runif(126))
  values[c(5, 40), ] <- NA
  values[7, 1] <- NA
  terra::rast(
    nrows = 9, ncols = 14, nlyrs = 3, extent = terra::ext(0, 420, 0, 270) + 5e5,
    crs = "EPSG:32633", vals = values, names = colnames(values)
  )
}

# A categorical layer on that grid, whose ids are not consecutive, and whose labels are not sorted.
make_cover_raster <- function() {
  ids <- replace(c(30, 10, 20)[rep_len(rep(1:3, each = 5), 126)], 9, NA)
  cover <- terra::rast(make_scene_raster(), nlyrs = 1, vals = ids)
  levels(cover) <- data.frame(id = c(10, 20, 30), cover = c("water", "forest", "city"))
  cover
}

# Daily fields on 6 rows by 8 columns: a wave that moves east, over a north-south gradient.
make_field_raster <- function(day_count = 60, extent = c(-40, 20, 25, 85), crs = "EPSG:4326",
                              start = as.Date("2001-02-01")) {
  withr::local_seed(2)
  wave <- sin(outer(rep(1:8, 6) / 2, seq_len(day_count) / 3, "-"))
  values <- 1000 + rep(1:6, each = 8) + 10 * wave + rnorm(48 * day_count)
  raster <- terra::rast(
    nrows = 6, ncols = 8, nlyrs = day_count, extent = terra::ext(extent), crs = crs, vals = values
  )
  terra::time(raster) <- start + seq_len(day_count) - 1
  terra::units(raster) <- "hPa"
  raster
}

get_raster_matrix <- function(raster) {
  values <- terra::values(raster)
  replace(values, is.na(values), NA_real_)
}

fit_raster_map <- function(x, ...) {
  som_fit(x, c(3, 2), ..., method = som_batch(4))
}
