# Contours of a field, as lines and as filled bands.
#
# A lattice has increasing or decreasing coordinates `x` and `y`, and a matrix `z` of x by y. A set
# of paths has the `x` and `y` of their vertices, with NA after each path.

# Returns a function that resamples a matrix of x by y to a lattice with about `resolution` points
# on its longer side. `centers` has the `x` and `y` of the matrix's cells.
new_lattice_sampler <- function(centers, resolution) {
  counts <- lengths(centers)
  sizes <- pmax(ceiling(resolution * sqrt(counts / max(counts))), 2)
  weights <- Map(compute_regridding_weights, counts, sizes)
  coordinates <- Map(function(x, size) seq(x[1], x[length(x)], length.out = size), centers, sizes)
  function(values) {
    z <- weights$x %*% fill_missing_cells(values) %*% t(weights$y)
    # A spline overshoots, which would show values that no cell has, such as negative rainfall.
    limits <- range(values, na.rm = TRUE)
    c(coordinates, list(z = pmin(pmax(z, limits[1]), limits[2])))
  }
}

# Returns a matrix that converts `count` evenly spaced values to `size` values over the same range:
# a cubic spline if that adds values, and otherwise a local mean.
compute_regridding_weights <- function(count, size) {
  targets <- seq(1, count, length.out = size)
  if (size > count) {
    resample <- function(y) stats::splinefun(seq_len(count), y, "natural")(targets)
    return(apply(diag(count), 2, resample))
  }
  proportions(pmax(1 - abs(outer(targets, seq_len(count), "-")) / diff(targets)[1], 0), 1)
}

# Extends the field into its missing cells, so that they do not bend the contours beside them.
fill_missing_cells <- function(values) {
  sum_neighbors <- function(x) {
    x <- x + rbind(0, x[-nrow(x), , drop = FALSE]) + rbind(x[-1, , drop = FALSE], 0)
    x + cbind(0, x[, -ncol(x), drop = FALSE]) + cbind(x[, -1, drop = FALSE], 0)
  }
  for (step in seq_len(if (anyNA(values)) 4 else 0)) {
    is_missing <- is.na(values)
    means <- sum_neighbors(replace(values, is_missing, 0)) / sum_neighbors(1 - is_missing)
    values[is_missing] <- means[is_missing]
  }
  replace(values, is.na(values), mean(values, na.rm = TRUE))
}

# As contourLines() on the indices of `z`. A constant field has no contours.
trace_contours <- function(z, levels) {
  if (length(levels) == 0 || min(z) == max(z)) {
    return(list())
  }
  old_options <- options(max.contour.segments = 4L * length(z))
  on.exit(options(old_options))
  grDevices::contourLines(seq_len(nrow(z)), seq_len(ncol(z)), z, levels = levels)
}

# Converts a list of `lines` on the indices of `lattice` to paths in its coordinates.
bind_lattice_paths <- function(lines, lattice) {
  lapply(c(x = "x", y = "y"), function(axis) {
    coordinates <- lattice[[axis]]
    indices <- as.double(unlist(lapply(lines, function(line) c(line[[axis]], NA))))
    coordinates[1] + (pmin(pmax(indices, 1), length(coordinates)) - 1) * diff(coordinates[1:2])
  })
}

# Returns the contour lines of `lattice` as paths, with the `level` of each.
compute_contour_paths <- function(lattice, levels) {
  lines <- trace_contours(lattice$z, levels)
  c(bind_lattice_paths(lines, lattice), list(level = vapply(lines, `[[`, 0, "level")))
}

# Returns polygons as paths, and the `band` of each: 1 below the first of the increasing `levels`,
# 2 up to the second, and so on. They have no holes, because each hides those before it.
compute_contour_bands <- function(lattice, levels) {
  # A border below all levels closes every contour. The first ring is then the whole lattice.
  bottom <- min(lattice$z, levels)
  span <- max(max(lattice$z, levels) - bottom, abs(bottom) * 1e-6, 1e-300)
  z <- (lattice$z - bottom) / span
  levels <- c(-0.5, (levels - bottom) / span - 1e-9)
  z <- rbind(-1, cbind(-1, z, -1), -1)
  rings <- trace_contours(z, levels)
  band <- vapply(rings, function(ring) {
    # The point to the right of a ring's leftmost vertex is inside it.
    leftmost <- which.min(ring$x)
    is_high_inside <- z[floor(ring$x[leftmost]) + 1, round(ring$y[leftmost])] > ring$level
    match(ring$level, levels) - !is_high_inside
  }, 0)
  get_area <- function(ring) abs(sum(diff(ring$x) * (ring$y[-1] + ring$y[-length(ring$y)])))
  by_area <- order(-vapply(rings, get_area, 0))
  rings <- lapply(rings[by_area], function(ring) list(x = ring$x - 1, y = ring$y - 1))
  c(bind_lattice_paths(rings, lattice), list(band = band[by_area]))
}

# Chooses positions for the labels of `contours`, which are paths in panel coordinates with a
# `level` and a `label` (or NA) each. Returns boxes as in scene-captions.R, with their `label`.
#
#   size         the `width` and `height` of a label
#   obstacles    paths that labels should not cover
#   is_allowed   a function of `x` and `y` that returns whether a label may cover those points
place_contour_labels <- function(contours, size, obstacles, is_allowed) {
  path <- replace(get_shape_indices(contours$x), is.na(contours$x), NA)
  steps <- sqrt(diff(c(contours$x, NA))^2 + diff(c(contours$y, NA))^2)
  lengths <- vapply(split(steps, path), sum, 0, na.rm = TRUE)
  vertices <- list(x = c(contours$x, obstacles$x), y = c(contours$y, obstacles$y))
  sampled <- sample_evenly(length(vertices$x), 5000)
  boxes <- data.frame(x = numeric(), y = numeric(), width = numeric(), height = numeric())
  labeled <- integer()
  is_labeled <- !is.na(contours$label) & lengths > 3 * size[["width"]]
  for (index in utils::head(intersect(order(-lengths), which(is_labeled)), 8)) {
    own <- which(path == index)
    anchors <- own[sample_evenly(length(own), 40)]
    candidates <- data.frame(x = contours$x[anchors], y = contours$y[anchors], as.list(size))
    is_covered <- is_in_boxes(vertices$x[sampled], vertices$y[sampled], candidates)
    # Other lines lose the part that a label covers. A label lies best along a horizontal line.
    cost <- colSums(is_covered * ifelse(sampled %in% own, -0.5, 1), na.rm = TRUE)
    padded <- transform(candidates, width = 1.4 * size[["width"]], height = 2 * size[["height"]])
    is_free <- rowSums(compute_box_overlaps(padded, boxes)) == 0 & covers_only(padded, is_allowed)
    if (any(is_free)) {
      boxes <- rbind(boxes, candidates[is_free, ][which.min(cost[is_free]), ])
      labeled <- c(labeled, index)
    }
  }
  cbind(boxes, label = contours$label[labeled])
}

# Returns a matrix of points by boxes.
is_in_boxes <- function(x, y, boxes) {
  is_near <- function(values, centers, extent) {
    abs(outer(values, centers, "-")) < rep(extent / 2, each = length(values))
  }
  is_near(x, boxes$x, boxes$width) & is_near(y, boxes$y, boxes$height)
}

# Whether `is_allowed` accepts the corners of each of `boxes`.
covers_only <- function(boxes, is_allowed) {
  x <- boxes$x + outer(boxes$width / 2, c(-1, 1, -1, 1))
  y <- boxes$y + outer(boxes$height / 2, c(-1, -1, 1, 1))
  rowSums(matrix(is_allowed(c(x), c(y)), ncol = 4)) == 4
}

# Returns `paths` without the vertices that are not `is_kept`, split where those were.
subset_paths <- function(paths, is_kept) {
  is_kept <- is_kept & !is.na(paths$x)
  is_kept <- is_kept & (c(is_kept[-1], FALSE) | c(FALSE, is_kept[-length(is_kept)]))
  is_end <- !is_kept & c(FALSE, is_kept[-length(is_kept)])
  lapply(paths[c("x", "y")], function(values) replace(values, !is_kept, NA)[is_kept | is_end])
}
