# The layers of the "path" view.

# Returns the layers of one panel. A move to or from another panel is drawn as a dot. `path` has:
#
#   moves         From count_moves(), with the `color` of each and the `value` that it encodes.
#   background    Moves to draw in gray, or NULL.
#   starts        The `unit` and `group` of the first visit of each path.
#   uncertain     The same for the visits with most values missing.
#   ends          From list_path_ends().
#   group_colors  One color per group.
build_path_layers <- function(cells, path) {
  scale <- get_path_scale(cells)
  build_dots <- function(units, group, radius, fill = path$group_colors[group]) {
    anchors <- get_path_anchors(cells, units, group)
    in_panel <- !is.na(anchors[, 1])
    fill <- rep_len(fill, length(units))[in_panel]
    is_mapped <- is.factor(path$moves$value) && !all(fill == scene_colors$background)
    value <- if (is_mapped) group[in_panel]
    new_point_layer(
      anchors[in_panel, 1], anchors[in_panel, 2], radius * scale, fill, units[in_panel],
      value = value
    )
  }
  moves <- path$moves
  moves$width <- scale * sqrt(moves$count) * min(0.035, 0.12 / sqrt(max(moves$count, 1)))
  crossing <- moves[xor(moves$from %in% cells$units, moves$to %in% cells$units), ]
  segments <- list_move_segments(cells, moves)
  build_lines <- function(segments, ...) {
    new_segment_layer(
      segments$x0, segments$y0, segments$x1, segments$y1, segments$color, signif(segments$width, 1),
      value = segments$value, ...
    )
  }
  background <- path$background
  if (!is.null(background)) {
    background$color <- "#00000026"
    background$width <- 0.08 * scale * sqrt(background$count / max(background$count, 16))
  }
  list(
    if (!is.null(background)) build_lines(list_move_segments(cells, background)),
    build_lines(segments[!segments$is_uncertain, ]),
    build_lines(segments[segments$is_uncertain, ], dashed = TRUE),
    build_arrowhead_layer(
      cbind(segments$x0, segments$y0), cbind(segments$x1, segments$y1),
      scale * (if (nrow(segments) > max_arrow_moves) 0.07 else 0.13), segments$color
    ),
    build_dots(c(crossing$from, crossing$to), rep(crossing$group, 2), 0.06),
    build_dots(path$starts$unit, path$starts$group, 0.12),
    build_dots(path$uncertain$unit, path$uncertain$group, 0.1),
    build_dots(path$uncertain$unit, path$uncertain$group, 0.065, scene_colors$background)
  )
}

# The factor on the sizes of lines and symbols, which keeps them visible on a large grid.
get_path_scale <- function(cells) {
  0.4 + 0.055 * get_panel_span(cells$grid)
}

# Returns boxes for captions to avoid: up to 600 along the lines of `path`, and one around each end.
list_path_obstacles <- function(cells, path) {
  side <- 0.3 * get_path_scale(cells)
  segments <- list_move_segments(cells, path$moves)
  counts <- ceiling(sqrt((segments$x1 - segments$x0)^2 + (segments$y1 - segments$y0)^2) / side)
  fractions <- sequence(counts) / rep(counts, counts)
  interpolate_axis <- function(from, to) rep(from, counts) + fractions * rep(to - from, counts)
  points <- cbind(
    interpolate_axis(segments$x0, segments$x1), interpolate_axis(segments$y0, segments$y1)
  )[sample_evenly(sum(counts), 600), , drop = FALSE]
  ends <- path$ends[path$ends$unit %in% cells$units, ]
  if (NROW(ends) > 0) points <- rbind(points, get_path_anchors(cells, ends$unit, ends$group))
  sides <- rep(c(1, 3) * side, c(nrow(points) - NROW(ends), NROW(ends)))
  data.frame(x = points[, 1], y = points[, 2], width = sides, height = sides)
}

# Returns a matrix with the x and y of each visit, which is NA outside the panel. Each group has its
# own offset from the cell center, so that paths do not hide each other.
get_path_anchors <- function(cells, units, group) {
  half_turns <- 2 * as.integer(group) / nlevels(group)
  offsets <- 0.17 * (nlevels(group) > 1) * cbind(sinpi(half_turns), cospi(half_turns))
  indices <- match(units, cells$units)
  cbind(cells$x[indices], cells$y[indices]) + offsets
}

# Returns a row of `moves` for each segment in the panel, from (`x0`, `y0`) to (`x1`, `y1`).
list_move_segments <- function(cells, moves) {
  moves <- moves[moves$from %in% cells$units & moves$to %in% cells$units, ]
  segments <- split_at_wrap_edges(
    cells, get_path_anchors(cells, moves$from, moves$group),
    get_path_anchors(cells, moves$to, moves$group)
  )
  cbind(
    moves[segments$move, ],
    x0 = segments$from[, 1], y0 = segments$from[, 2], x1 = segments$to[, 1], y1 = segments$to[, 2]
  )
}

# Puts a caption beside each end of `path`, clear of other captions and if possible of its lines.
build_path_end_layer <- function(cells, path) {
  ends <- path$ends[path$ends$unit %in% cells$units, ]
  if (NROW(ends) == 0) {
    return(NULL)
  }
  anchors <- get_path_anchors(cells, ends$unit, ends$group)
  line_height <- 0.9 * get_caption_height(cells)
  lines <- lapply(ends$label, wrap_caption, 28)
  margin <- 0.14 * get_path_scale(cells)
  obstacles <- list_path_obstacles(cells, path["moves"])
  occupied <- data.frame(x = anchors[, 1], y = anchors[, 2], width = margin, height = margin)
  occupied <- rbind(occupied, get_caption_boxes(cells$layers))
  for (i in seq_along(lines)) {
    size <- measure_caption(lines[[i]], line_height)
    offsets <- expand.grid(
      x = c(0, 1, -1) * (size[["width"]] / 2 + margin),
      y = c(-1, 1, 0, -2, 2, -3, 3) * (size[["height"]] / 2 + margin)
    )
    boxes <- list_caption_boxes(cells, anchors[i, 1], anchors[i, 2], offsets, size)
    distances <- sqrt((boxes$x - anchors[i, 1])^2 + (boxes$y - anchors[i, 2])^2)
    hidden <- rowSums(compute_box_overlaps(boxes, obstacles)) / prod(size)
    cost <- distances / line_height + 8 * pmin(hidden, 0.5)
    occupied <- rbind(occupied, choose_caption_box(boxes, cost, occupied))
  }
  new_caption_layer(utils::tail(occupied, length(lines)), lines, line_height)
}

# `from` and `to` are two-column matrices with one row per move. A move across a wrap edge becomes
# two segments, which leave at one edge and enter at the opposite one. Returns the `from` and `to`
# of the segments, and the index of each one's `move`.
split_at_wrap_edges <- function(cells, from, to) {
  offsets <- wrap_offsets(cells$grid, to - from)
  is_wrapped <- rowSums(abs(to - from - offsets)) > 1e-6
  clip_to_panel <- function(start, offsets) {
    bounds <- cbind(cells$xlim[1 + (offsets[, 1] > 0)], cells$ylim[1 + (offsets[, 2] > 0)])
    fractions <- abs((bounds - start) / offsets)
    start + offsets * pmin(fractions[, 1], fractions[, 2], 1, na.rm = TRUE)
  }
  ends <- to
  ends[is_wrapped, ] <- clip_to_panel(from, offsets)[is_wrapped, ]
  list(
    from = rbind(from, clip_to_panel(to, -offsets)[is_wrapped, , drop = FALSE]),
    to = rbind(ends, to[is_wrapped, , drop = FALSE]),
    move = c(seq_along(is_wrapped), which(is_wrapped))
  )
}

# Each arrowhead is past the midpoint of its segment, so it does not overlap that of a reverse move.
build_arrowhead_layer <- function(from, to, size, fill) {
  offsets <- complex(real = to[, 1] - from[, 1], imaginary = to[, 2] - from[, 2])
  centers <- complex(real = from[, 1], imaginary = from[, 2]) + 0.62 * offsets
  triangle <- size * c(0.8, -0.7 + 0.6i, -0.7 - 0.6i, NA)
  vertices <- c(outer(triangle, exp(1i * Arg(offsets)))) + rep(centers, each = 4)
  new_polygon_layer(Re(vertices), replace(Im(vertices), is.na(vertices), NA), fill)
}
