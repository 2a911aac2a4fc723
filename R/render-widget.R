# Converts scenes to the data of the HTML explorer. inst/htmlwidgets/src/types.js documents every
# field. Indices become 0-based here.

# `page` is a list of the fields of a Page. `dependencies` are further HTML dependencies.
render_widget <- function(page, width, height, dependencies = NULL) {
  clean_strings <- function(text) replace(text, TRUE, clean_text(text, keep_breaks = TRUE))
  page <- rapply(page, function(x) if (is.character(x)) clean_strings(x) else x, how = "replace")
  attr(page, "TOJSON_FUNC") <- serialize_widget # nolint: object_name_linter.
  htmlwidgets::createWidget(
    "somatlas", page, width, height,
    # The height follows the content, so that a narrow layout can stack its parts.
    sizingPolicy = htmlwidgets::sizingPolicy(
      defaultWidth = "100%", defaultHeight = "auto", viewer.fill = FALSE, knitr.figure = FALSE,
      padding = 10
    ),
    package = "somatlas", dependencies = dependencies
  )
}

# Escapes "<": the JSON is inside a script tag, whose end a label such as "<!--<script>" would hide.
serialize_widget <- function(x, ...) {
  gsub("<", "\\u003c", format_widget_json(x), fixed = TRUE)
}

format_widget_json <- function(x) {
  jsonlite::toJSON(x, null = "null", na = "null", auto_unbox = TRUE, digits = NA, force = TRUE)
}

# Marks a vector as a JSON array, which it would not be with one element.
as_json_array <- function(x) {
  if (!is.null(x)) I(as.vector(x))
}

# Returns the JSON of `x`, compressed with zlib and encoded in base64.
compress_json <- function(x) {
  encode_base64(memCompress(charToRaw(enc2utf8(format_widget_json(x))), "gzip"))
}

encode_base64 <- function(bytes) {
  gsub("\n", "", jsonlite::base64_enc(bytes), fixed = TRUE)
}

# Tiles the slices of a grid into one Panel, with their titles as captions. `row_numbers` are the
# numbers of the listed rows, for a panel whose shapes represent rows.
as_widget_panel <- function(panels, row_numbers = NULL) {
  sizes <- vapply(panels, function(panel) c(diff(panel$xlim), diff(panel$ylim)), numeric(2))
  size <- apply(sizes, 1, max)
  column_count <- max(1, round(sqrt(1.4 * length(panels) * (size[2] + 1) / size[1])))
  column_count <- min(column_count, length(panels))
  gap <- if (length(panels) > 1) max(1, 0.07 * column_count * size[1]) else 0
  positions <- seq_along(panels) - 1
  left <- positions %% column_count * (size[1] + gap / 2)
  top <- positions %/% column_count * (size[2] + gap) + gap
  layers <- Map(function(panel, x, y) {
    lapply(panel$layers, as_widget_layer, c(x - panel$xlim[1], y - panel$ylim[1]), row_numbers)
  }, panels, left, top)
  titles <- vapply(panels, `[[`, "", "title")
  captions <- data.frame(text = titles, x = left + sizes[1, ] / 2, y = top - gap / 2)
  list(
    xlim = c(0, max(left + sizes[1, ])), ylim = c(0, max(top + sizes[2, ])),
    layers = unname(do.call(c, layers)), captions = drop_row_names(captions[nzchar(titles), ])
  )
}

# jsonlite would write row names as a further field.
drop_row_names <- function(table) {
  `rownames<-`(table, NULL)
}

as_widget_layer <- function(layer, offset, row_numbers) {
  fields <- list(x = signif(layer$x + offset[1], 6), y = signif(layer$y + offset[2], 6))
  if (is.null(layer[["row"]])) {
    fields$unit <- if (!is.null(layer$id)) layer$id - 1L
  } else {
    fields$row <- match(layer$row, row_numbers) - 1L
    fields[c("name", "uncertain")] <- list(layer$id, layer$hatched)
  }
  fields$total <- layer$total
  style <- if (layer$kind == "text") {
    list(labels = lapply(layer$labels, as_json_array), room = as.list(layer$room))
  } else {
    list(
      radius = layer$radius[1], stroke = (layer$color %||% layer$border)[1], width = layer$width[1],
      fill = if (layer$kind != "paths") scene_colors$absent, dashed = isTRUE(layer$dashed)
    )
  }
  c(list(kind = layer$kind), lapply(fields, as_json_array), style)
}

# Returns the center of each unit's cell in a `panel` from as_widget_panel(), as `x` and `y`.
get_widget_cell_centers <- function(panel, units) {
  layers <- Filter(function(layer) layer$kind == "polygons", panel$layers)
  collect_field <- function(field) unlist(lapply(layers, `[[`, field))
  shape_indices <- get_shape_indices(collect_field("x"))
  cell_indices <- match(units - 1, collect_field("unit"))
  lapply(c(x = "x", y = "y"), function(axis) {
    as.vector(tapply(collect_field(axis), shape_indices, mean, na.rm = TRUE))[cell_indices]
  })
}

# `view` is from as_explorer_view(), and `shared_keys` are the legend keys of the layers that every
# view has. Many units share a color, so `fill` becomes indices into the distinct `colors`.
as_widget_view <- function(view, shared_keys) {
  colors <- unique(view$fill)
  ramp <- view$legend$ramp
  if (is.numeric(view$value)) {
    span <- diff(ramp$limits %||% c(0, 0))
    view$value <- round(view$value, if (span > 0) max(0, 2 - floor(log10(span))) else 15)
  }
  if (!is.null(ramp)) {
    ramp$colors <- ramp$colors[round(seq(1, length(ramp$colors), length.out = 17))]
    ramp[c("breaks", "labels")] <- lapply(ramp[c("breaks", "labels")], as_json_array)
  }
  keys <- rbind(view$legend$keys, if (view$assignment == 0) shared_keys)
  keys <- if (is.null(keys)) list() else drop_row_names(keys[!duplicated(keys$label), ])
  view$legend <- list(title = view$legend$title %||% "", ramp = ramp, keys = keys)
  view[c("colors", "textColors", "fill", "value")] <- lapply(
    list(colors, choose_text_color(colors), match(view$fill, colors) - 1L, view$value),
    as_json_array
  )
  view
}
