# The heatmap of a som_profile(): one row per variable and one column per group.

# Above this many groups, cells are too narrow for their values and headers.
max_labeled_groups <- 20

# Effects beyond this many standard deviations get the strongest color.
max_effect_limit <- 2.5

max_name_width <- 44
missing_effect_color <- "#BDBDBD"

build_profile_scene <- function(profile, max_variables, palette) {
  cells <- arrange_profile(profile)
  variable_count <- length(cells$names)
  strongest <- order(-apply(abs(cells$effect), 1, max, 0, na.rm = TRUE))
  shown <- sort(strongest[seq_len(min(max_variables, variable_count))])
  for (field in c("names", "is_level", "overall", "value", "effect")) {
    cells[[field]] <- take_rows(cells[[field]], shown)
  }
  limit <- min(max(abs(cells$effect), 0.5, na.rm = TRUE), max_effect_limit)
  color_mapping <- map_continuous_colors(
    as.vector(cells$effect), "Difference from overall, in standard deviations",
    palette %||% c("#B2622A", "#E8B982", "#F6F5F1", "#8CC3D4", "#1F6795"),
    limits = c(-limit, limit)
  )
  # The usual color of missing values is too close to the center of the palette.
  color_mapping$fill[is.na(color_mapping$value)] <- missing_effect_color
  if (anyNA(color_mapping$value)) color_mapping$legend$keys$fill <- missing_effect_color
  summary_name <- attr(profile, "summary_name") %||% "Values"
  subtitle <- c(
    if (all(cells$is_level)) "Shares of categories" else paste(summary_name, "in original units"),
    if (any(cells$is_level) && !all(cells$is_level)) "shares of categories",
    if (length(shown) < variable_count) {
      sprintf("the %d of %d variables that differ most", length(shown), variable_count)
    }
  )
  subtitle <- paste(subtitle, collapse = "; ")
  new_scene(
    title = if (nzchar(cells$by)) paste("Profiles by", cells$by) else "Profile",
    subtitle = subtitle,
    panels = list(build_profile_panel(cells, color_mapping)), legend = color_mapping$legend
  )
}

# Reshapes a profile. Returns `value` and `effect` as matrices of variables by groups; the `names`,
# `is_level` and `overall` of the variables; the names of the `groups`; and `by` as text.
arrange_profile <- function(profile) {
  if (!all(c("variable", "value", "overall", "effect") %in% names(profile)) || nrow(profile) == 0) {
    abort_argument(
      "`x` must have rows, and the columns variable, value, overall and effect of som_profile()."
    )
  }
  keys <- as.list(profile)[seq_len(match("variable", names(profile)) - 1)]
  group <- group_rows(keys, nrow(profile))$group
  first_rows <- which(!duplicated(group))
  variables <- unique(as.character(profile$variable))
  index <- cbind(match(profile$variable, variables), match(group, group[first_rows]))
  if (anyDuplicated(index[, 1] + length(variables) * as.double(index[, 2]))) {
    abort_argument("`x` must have one row per group and variable. Keep its `by` columns.")
  }
  as_cell_matrix <- function(x) {
    replace(matrix(NA_real_, length(variables), length(first_rows)), index, x)
  }
  known <- attr(profile, "display_names")
  known_index <- match(variables, known$variable)
  key_text <- Map(keys, names(keys), f = function(key, name) {
    text <- as_text(key[first_rows])
    # The space is nonbreaking, and many clusters have no room for the prefix.
    has_prefix <- name == "cluster" && is.numeric(key) && length(first_rows) <= 7
    if (has_prefix) text <- paste0("Cluster\u00a0", text)
    replace(text, is.na(text), "Missing")
  })
  list(
    value = as_cell_matrix(profile$value), effect = as_cell_matrix(profile$effect),
    names = ifelse(is.na(known_index), variables, known$name[known_index]),
    is_level = known_index %in% which(as.logical(known$is_level)),
    overall = profile$overall[match(variables, profile$variable)],
    groups = if (length(keys) > 0) do.call(paste, c(unname(key_text), sep = ", ")) else "All rows",
    by = format_list(names(keys), quote = FALSE)
  )
}

# Cells are one unit wide and high, with the first variable at the top.
build_profile_panel <- function(cells, color_mapping) {
  row_count <- nrow(cells$value)
  group_count <- ncol(cells$value)
  x <- as.vector(col(cells$value))
  y <- row_count + 1 - as.vector(row(cells$value))
  is_labeled <- group_count <= max_labeled_groups
  cell_shape <- list(x = c(-1, 1, 1, -1) / 2, y = c(-1, -1, 1, 1) / 2)
  vertices <- replicate_shape(cell_shape, x, y)
  layers <- list(new_polygon_layer(
    vertices$x, vertices$y, color_mapping$fill, value = color_mapping$value,
    border = if (is_labeled) scene_colors$background else NA, width = if (is_labeled) 1 else 0
  ))
  names <- clean_text(cells$names)
  is_long <- nchar(names, "width") > max_name_width
  names[is_long] <- paste0(strtrim(names[is_long], max_name_width - 1), "\u2026")
  y_axis <- new_category_axis("", row_count:1, names)
  if (!is_labeled) {
    breaks <- choose_breaks(c(1, group_count), TRUE)
    x_axis <- list(
      title = cells$by, limits = c(0.5, group_count + 0.5), breaks = breaks,
      labels = cells$groups[breaks]
    )
    return(new_chart_panel(layers, x_axis, y_axis))
  }

  overall_x <- group_count + 1
  text <- t(vapply(seq_len(row_count), FUN.VALUE = character(group_count + 1), function(i) {
    format_profile_values(c(cells$value[i, ], cells$overall[i]), cells$is_level[i])
  }))
  colors <- c(choose_text_color(color_mapping$fill), rep(scene_colors$muted, row_count))
  value_layer <- new_text_layer(
    c(x, rep(overall_x, row_count)), c(y, row_count:1), as.list(text), rep(1, length(text)), colors,
    room = c(width = 1, height = 1, side = 1), whole = TRUE
  )
  header <- build_profile_header(c(cells$groups, "Overall"), row_count)
  y_axis$limits[2] <- y_axis$limits[2] + header$room[["height"]]
  x_axis <- new_category_axis("", seq_len(overall_x))
  text_layers <- lapply(list(value_layer, header), c, list(scales_with_axes = TRUE))
  new_chart_panel(c(layers, text_layers), x_axis, y_axis)
}

# Returns a text layer with `names` above the cells. They are wrapped, and the layer's height is
# set, for a page of about 7 by 5 inches.
build_profile_header <- function(names, row_count) {
  line_length <- max(8, 60 %/% length(names))
  lines <- lapply(clean_text(names), strwrap, line_length + 1)
  height <- max(0.3 + min(max(lengths(lines)), 4), 1.6) * max(row_count, 2) / 17
  colors <- c(rep(scene_colors$foreground, length(names) - 1), scene_colors$muted)
  new_text_layer(
    seq_along(names), rep(row_count + 0.5 + height / 2, length(names)), lines, lengths(lines),
    colors, room = c(width = 1.05, height = height, side = height)
  )
}

# Formats one variable's `values` with a common number of decimals, enough to tell them apart.
format_profile_values <- function(values, is_level) {
  finite <- values[is.finite(values)]
  if (is_level) {
    text <- paste0(round(100 * values), "%")
  } else if (length(finite) == 0 || all(finite == 0)) {
    text <- as.character(values)
  } else {
    magnitude <- floor(log10(max(abs(finite))))
    extra_digits <- magnitude - floor(log10(diff(range(finite)))) - 1
    digits <- 3 + if (extra_digits %in% 1:6) extra_digits else 0
    decimals <- if (all(finite == round(finite))) 0 else max(digits - 1 - magnitude, 0)
    text <- if (magnitude >= 9 || magnitude < -4) {
      formatC(values, digits = digits - 1, format = "e")
    } else {
      separator <- if (magnitude >= 4 && getOption("OutDec") != ",") "," else ""
      formatC(round(values, decimals) + 0, digits = decimals, format = "f", big.mark = separator)
    }
  }
  replace(trimws(text), is.na(values), "\u2013")
}
