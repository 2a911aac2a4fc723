# The coordinates, facets and theme of a ggplot.

# Returns the facets' `titles` and their font `size`. Long titles wrap, so that they fit even if the
# panels have only three quarters of the estimated `width` (in points).
build_facet_strips <- function(panels, width) {
  size <- max(min_font_size, 9 * min(1, 1.1 * length(panels)^-0.22))
  max_length <- max(14, (0.75 * width) %/% (0.62 * size))
  titles <- vapply(panels, function(panel) {
    title <- clean_text(panel$title)
    if (nchar(title) > max_length) {
      spaced <- gsub("([_.])([[:alpha:]])", "\\1 \\2", title)
      title <- gsub("([_.]) ", "\\1", wrap_label(spaced, max_length))
    }
    paste(c(title, panel$range), collapse = "\n")
  }, character(1))
  titles <- make.unique(titles, " ")
  list(titles = factor(titles, titles), size = size)
}

build_ggplot_facets <- function(panels, strips, column_count) {
  titles <- strips$titles
  corners <- data.frame(
    x = unlist(lapply(panels, `[[`, "xlim")), y = unlist(lapply(panels, `[[`, "ylim")),
    panel = rep(titles, each = 2)
  )
  chart <- is_chart(panels[[1]])
  size <- strips$size
  c(
    list(ggplot2::geom_blank(ggplot2::aes(.data$x, .data$y), corners, inherit.aes = FALSE)),
    if (chart) build_chart_coordinates(panels) else build_plane_coordinates(),
    if (length(panels) > 1 || (!chart && nzchar(levels(titles)))) {
      list(
        ggplot2::facet_wrap("panel", ncol = column_count, scales = if (chart) "free" else "fixed"),
        ggplot2::theme(
          strip.text = ggplot2::element_text(
            size = size, face = "bold", hjust = 0, vjust = 0,
            margin = ggplot2::margin(1, 0, 2, 0)
          ),
          panel.spacing = grid::unit(size * (0.6 + chart), "pt")
        )
      )
    }
  )
}

build_plane_coordinates <- function() {
  blank <- ggplot2::element_blank()
  list(
    ggplot2::scale_x_continuous(NULL, breaks = NULL),
    ggplot2::scale_y_reverse(NULL, breaks = NULL),
    ggplot2::coord_fixed(expand = FALSE, clip = "off"),
    ggplot2::theme(panel.grid = blank)
  )
}

# If the charts differ in an axis, ggplot2 chooses its breaks.
build_chart_coordinates <- function(panels) {
  axes <- panels[[1]]$axes
  build_scale <- function(constructor, axis, title) {
    shared <- length(unique(lapply(panels, function(panel) panel$axes[[axis]]))) == 1
    axis <- axes[[axis]]
    if (!shared) {
      return(constructor(title))
    }
    constructor(title, axis$breaks, labels = clean_text(axis$labels))
  }
  y_title <- if (length(panels) == 1) clean_text(axes$y$title)
  blank <- ggplot2::element_blank()
  list(
    build_scale(ggplot2::scale_x_continuous, "x", clean_text(axes$x$title)),
    build_scale(ggplot2::scale_y_continuous, "y", y_title),
    (if (axes$equal) ggplot2::coord_fixed else ggplot2::coord_cartesian)(expand = FALSE),
    ggplot2::theme(
      panel.grid.minor = blank, panel.grid.major.x = blank,
      axis.line.x = ggplot2::element_line(scene_colors$muted, linewidth = 0.2),
      axis.ticks.x = ggplot2::element_line(scene_colors$muted, linewidth = 0.2)
    ),
    if (isTRUE(axes$y$categorical)) {
      label_size <- max(min_font_size, min(8.5, 220 / length(axes$y$breaks)))
      ggplot2::theme(
        panel.grid.major.y = blank, axis.line.x = blank,
        axis.text.y = ggplot2::element_text(size = label_size, colour = scene_colors$foreground)
      )
    }
  )
}

# Headings are left-aligned with the panels. For narrow panels they would overflow the page from
# there, so they are `centered` instead.
build_ggplot_theme <- function(beside, centered) {
  text_element <- ggplot2::element_text
  heading_element <- function(...) text_element(..., hjust = centered / 2)
  muted <- scene_colors$muted
  as_points <- function(size) grid::unit(size, "pt")
  ggplot2::theme_minimal(base_size = 9) + ggplot2::theme(
    plot.background = ggplot2::element_rect(scene_colors$background, NA),
    plot.title = heading_element(size = 12, face = "bold", colour = scene_colors$foreground),
    plot.subtitle = heading_element(size = 8.5, colour = muted, margin = ggplot2::margin(b = 7)),
    plot.caption = heading_element(size = 8, colour = muted),
    plot.margin = ggplot2::margin(8, 8, 8, 8),
    plot.title.position = "plot", plot.caption.position = "plot",
    legend.position = if (beside) "right" else "bottom",
    legend.justification = if (beside) "top" else if (centered) "center" else "left",
    legend.box.just = if (beside) "left" else "bottom",
    legend.title = text_element(size = 8), legend.text = text_element(size = 7.5, colour = muted),
    legend.key.width = as_points(if (beside) 7 else 28),
    legend.key.height = as_points(if (beside) 22 else 6),
    legend.margin = ggplot2::margin(), legend.box.spacing = as_points(10),
    legend.spacing = as_points(6),
    strip.clip = "off"
  )
}
