# Divides a page among a scene's headings, panels and legend, without drawing. Lengths are in points
# from the top left, `em` is the page's base font size, and `measure` is as in render-text.R.

new_box <- function(left, top, width, height) {
  list(left = left, top = top, width = width, height = height)
}

# Returns `em`, the `headings`, the `panels` from tile_panels() and the `legend`'s box.
lay_out_scene <- function(scene, width, height, measure) {
  em <- min(max(round(sqrt(width * height) / 48), 6), 12)
  page <- new_box(em, em, width - 2 * em, height - 2 * em)
  headings <- lay_out_headings(scene, page$width, em, measure)
  body <- new_box(page$left, page$top + headings$height, page$width, page$height - headings$height)
  # The legend goes below the panels or beside them, whichever leaves the panels larger.
  placements <- list_legend_placements(scene$legend, em, body, measure)
  candidates <- lapply(placements, function(placement) {
    arrange_body(scene, body, placement, em, measure)
  })
  scales <- vapply(candidates, function(candidate) candidate$panels$scale, numeric(1))
  layout <- candidates[[which.max(scales)]]
  # The headings stay next to the panels when those do not fill the page.
  headings$left <- min(layout$panels$box$left, page$left + page$width - headings$width)
  headings$top <- layout$panels$box$top - headings$height
  if (!layout$beside) {
    right <- page$left + page$width
    layout$legend$left <- max(page$left, min(headings$left, right - layout$legend_width))
    layout$legend$width <- right - layout$legend$left
  }
  c(layout, list(em = em, headings = headings))
}

lay_out_headings <- function(scene, width, em, measure) {
  lay_out_heading <- function(text, size, bold) {
    lines <- wrap_text(clean_text(text, keep_breaks = TRUE), width, size, measure, bold)
    list(
      lines = lines, size = size, width = max(0, measure(lines, size, bold)),
      height = length(lines) * size * 1.35
    )
  }
  title <- lay_out_heading(scene$title, round(1.4 * em), bold = TRUE)
  subtitle <- lay_out_heading(scene$subtitle, em, bold = FALSE)
  height <- title$height + subtitle$height
  list(
    title = title, subtitle = subtitle, width = max(title$width, subtitle$width),
    height = height + (height > 0) * 0.8 * em
  )
}

# Returns a vector for each possible position of the legend: the space that it reserves on the
# `right` and at the `bottom`, and its own `width` or `height`. The reserved space is constant
# unless there are many keys, so that cells keep their size from view to view.
list_legend_placements <- function(legend, em, body, measure) {
  if (is.null(legend)) {
    return(list(c(right = 0, bottom = 0, width = 0, height = 0)))
  }
  lay_out_at <- function(width) lay_out_legend(legend, width, em, measure)
  if (!is.null(legend$panels)) {
    height <- lay_out_at(get_key_text_width(body$width, em))$height + 0.7 * em
    bottom <- max(min(0.34 * body$height, 0.3 * body$width), 7 * em, height)
    return(list(c(right = 0, bottom = bottom, width = min(body$width, 48 * em), height = 0)))
  }
  below <- lay_out_at(body$width)
  beside <- lay_out_at(12 * em)
  c(
    list(c(right = 0, bottom = max(4.2 * em, below$height + 0.7 * em), width = below$width)),
    if (beside$height <= body$height && !beside$truncated) {
      list(c(right = 14 * em, bottom = 0, width = 0, height = beside$height))
    }
  )
}

arrange_body <- function(scene, body, placement, em, measure) {
  free <- body
  free$width <- body$width - placement[["right"]]
  free$height <- body$height - placement[["bottom"]]
  tiles <- if (is_chart(scene$panels[[1]])) {
    tile_charts(scene$panels, free, em, measure)
  } else {
    tile_panels(scene$panels, free, em, measure, scene$column_count)
  }
  used <- tiles$box
  beside <- placement[["right"]] > 0
  legend <- if (beside) {
    top <- min(used$top, body$top + body$height - placement[["height"]])
    new_box(used$left + used$width + 2 * em, top, placement[["right"]] - 2 * em, used$height)
  } else {
    top <- used$top + used$height + 0.7 * em
    new_box(used$left, top, used$width, placement[["bottom"]] - 0.7 * em)
  }
  list(panels = tiles, legend = legend, legend_width = placement[["width"]], beside = beside)
}

# Arranges panels in a grid at the largest common `scale` (points per unit). Returns that, their
# bounding `box`, a box for each panel (`frames`), the base font `size`, and the fitted `titles`
# with their `title_size`. `column_count` is NULL to choose the number of columns.
tile_panels <- function(panels, box, em, measure, column_count = NULL) {
  panel_count <- length(panels)
  get_extent <- function(axis) max(vapply(panels, function(panel) diff(panel[[axis]]), numeric(1)))
  titles <- clean_text(vapply(panels, `[[`, character(1), "title"))
  size <- max(min_font_size, round(em * min(1, 1.3 * panel_count^-0.2)))
  above <- if (any(nzchar(titles))) 1.5 * size else 0
  below <- if (is.null(panels[[1]]$legend)) 0 else 2.2 * size
  spacing <- c(x = 1.4, y = 0.8) * size

  column_counts <- column_count %||% seq_len(panel_count)
  row_counts <- ceiling(panel_count / column_counts)
  slot_widths <- (box$width + spacing[["x"]]) / column_counts - spacing[["x"]]
  scales <- pmin(
    slot_widths / get_extent("xlim"),
    ((box$height + spacing[["y"]]) / row_counts - spacing[["y"]] - above - below) /
      get_extent("ylim")
  )
  # Prefer slightly smaller panels to truncated titles.
  title_width <- max(measure(titles, min_font_size, TRUE), 1)
  best <- which.max(scales * pmin(1, pmax(slot_widths, 0) / title_width))
  scale <- max(scales[best], 0)

  # A narrow panel gets a wider frame for its title and legend, if there is space.
  preferred_width <- max(measure(titles, size, TRUE), 4 * below)
  width <- max(scale * get_extent("xlim"), min(slot_widths[best], preferred_width))
  height <- scale * get_extent("ylim")
  step <- c(width, above + height + below) + spacing
  span <- c(column_counts[best], row_counts[best]) * step - spacing
  corner <- c(box$left, box$top) + (c(box$width, box$height) - span) / 2
  frames <- lapply(seq_len(panel_count) - 1, function(i) {
    origin <- corner + c(i %% column_counts[best], i %/% column_counts[best]) * step
    new_box(origin[[1]], origin[[2]] + above, width, height)
  })
  title_size <- shrink_font(titles, width, size, measure, bold = TRUE)
  list(
    scale = scale, box = new_box(corner[[1]], corner[[2]], span[[1]], span[[2]]), frames = frames,
    size = size, title_size = title_size,
    titles = shorten_text(titles, width, title_size, measure, bold = TRUE, min_length = 1)
  )
}

# As tile_panels(), for charts. They stretch to fill `box`, with margins for their axes.
tile_charts <- function(panels, box, em, measure) {
  panel_count <- length(panels)
  size <- max(min_font_size, round(0.9 * em))
  candidates <- seq_len(panel_count)
  aspect_ratios <- box$width / candidates / (box$height / ceiling(panel_count / candidates))
  column_count <- which.min(abs(log(pmax(aspect_ratios / 1.1, 1e-9))))
  spacing <- c(2, 1) * em
  grid_size <- c(column_count, ceiling(panel_count / column_count))
  step <- (c(box$width, box$height) + spacing) / grid_size
  x_axis_height <- if (length(panels[[1]]$axes$x$breaks) > 0) 3 * size else 0.5 * size
  frames <- lapply(seq_len(panel_count), function(i) {
    panel <- panels[[i]]
    label_width <- max(0, measure(panel$axes$y$labels, size)) + 0.5 * size
    margin <- c(label_width, if (nzchar(panel$axes$y$title)) 2 * size else 0)
    plot_size <- pmax(step - spacing - margin - c(0, x_axis_height), 0)
    extent <- c(diff(panel$xlim), diff(panel$ylim))
    if (panel$axes$equal) plot_size <- extent * min(plot_size / extent)
    cell <- c((i - 1) %% column_count, (i - 1) %/% column_count)
    origin <- c(box$left, box$top) + cell * step + margin
    c(new_box(origin[1], origin[2], plot_size[1], plot_size[2]), list(margin = margin[1]))
  })
  used <- do.call(rbind.data.frame, frames)
  span <- c(max(used$left + used$width) - box$left, max(used$top + used$height) - box$top)
  span <- span + c(0, x_axis_height)
  shift <- (c(box$width, box$height) - span) / 2
  titles <- clean_text(vapply(panels, function(panel) panel$axes$y$title, character(1)))
  list(
    scale = as.numeric(min(used$width, used$height) > 0),
    box = new_box(box$left + shift[1], box$top + shift[2], span[1], span[2]),
    frames = lapply(frames, function(frame) {
      utils::modifyList(frame, list(left = frame$left + shift[1], top = frame$top + shift[2]))
    }),
    size = size, title_size = size,
    titles = shorten_text(titles, step[1] - spacing[1], size, measure, bold = TRUE, min_length = 1)
  )
}
