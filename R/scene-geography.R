# Places a raster's grid in a panel, with its masked cells and its coastlines. Paths are as in
# scene-contours.R, and `geometry` is from get_raster_geometry().

# Returns the mapping between a raster and a panel, whose longer side is 1:
#
#   centers      the `x` and `y` of the cells. An axis of one cell has its two edges instead, and a
#                grid around the globe repeats its first column
#   columns, rows   the raster's column and row at each of those
#   bounds       the `x` and `y` ranges of `centers`
#   to_panel     a function that converts paths from the raster's coordinates to the panel's
#   to_raster    its inverse
#   outline      the path around the field, in the panel
#   xlim, ylim   the limits of the panel
new_field_frame <- function(geometry) {
  centers <- get_cell_centers(geometry)
  extent <- geometry$extent
  columns <- seq_along(centers$x)
  rows <- seq_along(centers$y)
  is_circular <- geometry$is_lonlat && abs(diff(extent[1:2]) - 360) < 0.01
  if (is_circular) {
    centers$x <- c(centers$x, centers$x[1] + 360)
    columns <- c(columns, 1L)
  }
  if (length(columns) == 1) centers$x <- extent[1:2]
  if (length(rows) == 1) centers$y <- extent[4:3]
  bounds <- lapply(centers, range)
  is_polar <- is_circular && prod(bounds$y) >= 0 && max(abs(bounds$y)) >= 70
  projection <- if (is_polar) {
    new_polar_projection(bounds)
  } else {
    new_plane_projection(bounds, geometry$is_lonlat)
  }
  c(projection, list(
    centers = centers, columns = rep_len(columns, length(centers$x)),
    rows = rep_len(rows, length(centers$y)), bounds = bounds,
    xlim = range(projection$outline$x, na.rm = TRUE),
    ylim = range(projection$outline$y, na.rm = TRUE)
  ))
}

# Longitudes and latitudes are drawn with true proportions at the middle latitude.
new_plane_projection <- function(bounds, is_lonlat) {
  aspect <- if (is_lonlat) max(cospi(mean(bounds$y) / 180), 0.1) else 1
  scale <- c(aspect, -1) / max(aspect * diff(bounds$x), diff(bounds$y))
  to_panel <- function(paths) {
    list(x = (paths$x - bounds$x[1]) * scale[1], y = (paths$y - bounds$y[2]) * scale[2])
  }
  corners <- list(x = bounds$x[c(1, 2, 2, 1, 1, NA)], y = bounds$y[c(1, 1, 2, 2, 1, NA)])
  list(
    to_panel = to_panel, outline = to_panel(corners),
    to_raster = function(paths) {
      list(x = bounds$x[1] + paths$x / scale[1], y = bounds$y[2] + paths$y / scale[2])
    }
  )
}

# The stereographic projection, with Greenwich below the North Pole or above the South Pole.
new_polar_projection <- function(bounds) {
  hemisphere <- sign(sum(bounds$y))
  scale <- 0.5 / tanpi((90 - min(abs(bounds$y))) / 360)
  to_panel <- function(paths) {
    radius <- scale * tan(pi * (90 - hemisphere * paths$y) / 360)
    list(x = radius * sinpi(paths$x / 180), y = hemisphere * radius * cospi(paths$x / 180))
  }
  to_raster <- function(paths) {
    longitude <- atan2(paths$x, hemisphere * paths$y) * 180 / pi
    list(
      x = bounds$x[1] + (longitude - bounds$x[1]) %% 360,
      y = hemisphere * (90 - atan(sqrt(paths$x^2 + paths$y^2) / scale) * 360 / pi)
    )
  }
  outline <- to_panel(list(x = c(0:180 * 2, NA), y = hemisphere * min(abs(bounds$y))))
  list(to_panel = to_panel, to_raster = to_raster, outline = outline)
}

# Returns the `values` of the cells, in terra's order, as a matrix on the `centers` of `frame`.
arrange_cells <- function(values, frame) {
  matrix(values, max(frame$columns))[frame$columns, frame$rows, drop = FALSE]
}

# Returns the value at each point of the panel, or NA outside the field. `cells` is a matrix of x by
# y that spans the `centers` of `frame`, as arrange_cells() and a lattice do.
look_up_points <- function(x, y, cells, frame) {
  points <- frame$to_raster(list(x = x, y = y))
  indices <- Map(function(values, centers, count) {
    fraction <- (values - centers[1]) / (centers[length(centers)] - centers[1])
    replace(round(1 + fraction * (count - 1)), fraction < 0 | fraction > 1, NA)
  }, points, frame$centers, dim(cells))
  cells[cbind(indices$x, indices$y)]
}

# Returns polygons in the panel that cover the NA of arrange_cells(), one for each run in a row.
compute_mask_paths <- function(cells, frame, max_size = 360) {
  indices <- lapply(dim(cells), function(count) {
    round(seq(1, count, length.out = min(count, max_size)))
  })
  edges <- Map(function(centers, index) {
    centers <- centers[index]
    c(centers[1], centers[-1] - diff(centers) / 2, centers[length(centers)])
  }, frame$centers, indices)
  changes <- diff(rbind(FALSE, is.na(cells[indices[[1]], indices[[2]], drop = FALSE]), FALSE))
  starts <- which(changes == 1, arr.ind = TRUE)
  ends <- which(changes == -1, arr.ind = TRUE)[, 1]
  # A polar projection bends the long sides, so they have a vertex every 1% of the width.
  counts <- 2 + floor(100 * (ends - starts[, 1]) / length(edges$x))
  run <- rep(seq_along(counts), 2 * counts + 1)
  step <- sequence(2 * counts + 1) - 1
  is_return <- step >= counts[run]
  fraction <- ifelse(is_return, 2 * counts[run] - 1 - step, step) / (counts[run] - 1)
  fraction[fraction < 0] <- NA
  x <- edges$x[starts[run, 1]] + fraction * (edges$x[ends[run]] - edges$x[starts[run, 1]])
  frame$to_panel(list(x = x, y = edges$y[starts[run, 2] + is_return] + 0 * x))
}

# Returns paths in the panel for the argument `coastlines`, simplified to `tolerance`, or NULL.
compute_coastline_paths <- function(coastlines, geometry, frame, tolerance) {
  is_builtin <- !inherits(coastlines, c("sf", "sfc", "SpatVector"))
  if (is_builtin && !check_flag(coastlines %||% nzchar(geometry$crs), "coastlines")) {
    return(NULL)
  }
  paths <- if (is_builtin) read_world_coastlines(geometry) else read_outlines(coastlines, geometry)
  if (geometry$is_lonlat) {
    paths <- list(x = c(outer(paths$x, c(-360, 0, 360), "+")), y = rep(paths$y, 3))
  }
  paths <- frame$to_panel(clip_paths(paths, frame$bounds))
  # The built-in outlines are wrong by kilometers, which shows where their segments are long.
  step <- stats::median(sqrt(diff(paths$x)^2 + diff(paths$y)^2), na.rm = TRUE)
  if (is.null(coastlines) && !isTRUE(step < 0.05)) NULL else simplify_paths(paths, tolerance)
}

read_world_coastlines <- function(geometry) {
  if (!nzchar(geometry$crs)) {
    abort_argument("`coastlines` needs a raster with a coordinate reference system. Omit it.")
  }
  check_installed("maps", "The \"fields\" view, unless coastlines = FALSE,")
  lines <- maps::map("world", interior = FALSE, resolution = 0, plot = FALSE)
  paths <- list(x = c(lines$x, NA), y = c(lines$y, NA))
  if (geometry$is_lonlat) {
    return(paths)
  }
  check_installed("terra", "A projected field")
  is_vertex <- !is.na(paths$x)
  points <- cbind(paths$x, paths$y)
  # A point outside the projection's domain becomes NaN, with a warning.
  points[is_vertex, ] <- suppressWarnings(
    terra::project(points[is_vertex, ], "OGC:CRS84", geometry$crs)
  )
  # A segment that crosses the projection's cut would be drawn across the field.
  is_short <- c(rowSums(abs(diff(points))), 0) < 0.5 * max(diff(geometry$extent)[c(1, 3)])
  is_kept <- is.finite(rowSums(points)) & is_short %in% c(TRUE, NA)
  subset_paths(list(x = points[, 1], y = points[, 2]), is_kept)
}

# Returns the lines or the polygons' outlines of a vector layer as paths on the raster.
read_outlines <- function(layer, geometry) {
  check_installed("terra", "A layer in `coastlines`")
  if (!inherits(layer, "SpatVector")) layer <- terra::vect(layer)
  if (!terra::geomtype(layer) %in% c("lines", "polygons")) {
    abort_argument("`coastlines` must hold lines or polygons, not ", terra::geomtype(layer), ".")
  }
  if (nzchar(geometry$crs) && nzchar(terra::crs(layer))) {
    layer <- terra::project(layer, geometry$crs)
  }
  vertices <- terra::geom(layer)
  is_start <- c(TRUE, rowSums(abs(diff(vertices[, c("geom", "part", "hole")]))) > 0)
  indices <- unlist(lapply(split(seq_along(is_start), cumsum(is_start)), c, NA), use.names = FALSE)
  list(x = unname(vertices[indices, "x"]), y = unname(vertices[indices, "y"]))
}

# Returns the parts of `paths` within the `x` and `y` ranges of `bounds` (Liang-Barsky clipping).
clip_paths <- function(paths, bounds) {
  starts <- seq_len(max(length(paths$x) - 1, 0))
  entry <- 0
  exit <- 1
  for (axis in c("x", "y")) {
    crossings <- lapply(bounds[[axis]], function(bound) {
      (bound - paths[[axis]][starts]) / diff(paths[[axis]])
    })
    entry <- pmax(entry, do.call(pmin, crossings))
    exit <- pmin(exit, do.call(pmax, crossings))
  }
  kept <- which(entry < exit)
  is_continued <- c(diff(kept) == 1, FALSE)[seq_along(kept)] & exit[kept] == 1
  lapply(paths[c("x", "y")], function(values) {
    interpolate <- function(fraction) values[kept] + fraction[kept] * diff(values)[kept]
    vertices <- rbind(interpolate(entry), interpolate(exit), rep(NA, length(kept)))
    vertices[rbind(rep(TRUE, length(kept)), !is_continued, !is_continued)]
  })
}

# Drops each vertex that is in the same square of side `tolerance` as the one before it, apart from
# the ends of paths, and drops islands of a few such squares.
simplify_paths <- function(paths, tolerance) {
  is_moved <- c(NA, diff(round(paths$x / tolerance)) != 0 | diff(round(paths$y / tolerance)) != 0)
  is_kept <- is_moved %in% c(TRUE, NA) | is.na(c(paths$x[-1], NA))
  paths <- lapply(paths, `[`, is_kept[seq_along(paths$x)])
  path <- get_shape_indices(paths$x)
  ends <- which(is.na(paths$x))
  starts <- c(1, ends + 1)[seq_along(ends)]
  is_closed <- paths$x[starts] == paths$x[ends - 1] & paths$y[starts] == paths$y[ends - 1]
  subset_paths(paths, !(is_closed & ends - starts < 9)[path])
}
