# Fits the label lists of a text layer into their cells, without drawing. Lengths are in points, and
# `measure` is as in render-text.R. A `text_box` is a layer's `room` in points. `total` is each
# list's full length, and a `plan` is the number of labels on each line of a list.

# The fraction of a cell that text may use, which keeps it clear of the borders.
usable_cell_fraction <- 0.9

# Between labels on one line. A space alone would make "Iran" and "Panama" read as one name.
label_separator <- ", "

# Returns the font `size`, at most `max_font_size`, and a data frame of the `lines` to draw:
# `list_index`, `text` and vertical `offset` from the list's center. Returns NULL if the cells are
# too small for labels. `scale` is points per panel unit.
fit_label_lists <- function(layer, scale, max_font_size, measure) {
  if (!is.null(layer$background)) {
    return(fit_captions(layer, scale, max_font_size, measure))
  }
  text_box <- layer$room * scale * usable_cell_fraction
  if (text_box[["width"]] < 1.6 * min_font_size) {
    return(NULL)
  }
  labels <- data.frame(
    list_index = rep(seq_along(layer$labels), lengths(layer$labels)),
    text = clean_text(unlist(layer$labels))
  )
  if (layer$whole) {
    return(fit_untruncated_labels(labels, text_box, max_font_size, measure))
  }
  size <- choose_label_font_size(labels, layer$total, text_box, max_font_size, measure)
  labels$text <- shorten_text(labels$text, get_max_label_width(text_box, size), size, measure)
  labels <- labels[nzchar(labels$text), ]
  labels$width <- measure(labels$text, size)
  max_heights <- (layer$height_fraction %||% Inf) * text_box[["height"]] / usable_cell_fraction
  plans <- plan_label_lists(labels, layer$total, text_box, size, measure, max_heights)
  # Hide all labels if most cells would show only a count such as "+3".
  if (mean(count_shown_labels(plans) > 0) < 0.5) {
    return(NULL)
  }
  texts <- split(labels$text, factor(labels$list_index, seq_along(layer$total)))
  lines <- Map(format_label_lines, texts, plans, layer$total)
  line_counts <- lengths(lines)
  offset <- sequence(line_counts) - (rep(line_counts, line_counts) + 1) / 2
  list(size = size, lines = data.frame(
    list_index = rep(seq_along(lines), line_counts), text = unname(unlist(lines)),
    offset = offset * size * line_spacing
  ))
}

# As fit_label_lists(), for a layer with a `background`. Each label is one bold line, and also has
# the `width` and `height` of its background. Captions may exceed their box to stay legible.
fit_captions <- function(layer, scale, max_font_size, measure) {
  text_box <- layer$room * scale
  if (text_box[["height"]] < 0.6 * min_font_size) {
    return(NULL)
  }
  text <- clean_text(unlist(layer$labels))
  size <- max(min_font_size, min(1.1 * max_font_size, floor(1.6 * text_box[["height"]]) / 2))
  size <- shrink_font(text, text_box[["width"]] - 0.4 * size, size, measure, bold = TRUE)
  counts <- lengths(layer$labels)
  list(size = size, lines = data.frame(
    list_index = rep(seq_along(counts), counts), text = text,
    offset = (sequence(counts) - (rep(counts, counts) + 1) / 2) * 1.25 * size,
    width = measure(text, size, TRUE) + 0.5 * size, height = 1.25 * size
  ))
}

# The note that a plot shows if has_hidden_labels() is TRUE for any of its layers.
hidden_labels_note <- "Labels do not fit at this size"

# Whether any list shows neither a label nor a count. `fit` is from fit_label_lists(). Labels on
# `patches` annotate lines, which are complete without them.
has_hidden_labels <- function(layer, fit) {
  is.null(layer$patches) && !all(seq_along(layer$total) %in% fit$lines$list_index)
}

# Fits one string per cell, such as a count, which would mislead if truncated or partly omitted.
fit_untruncated_labels <- function(labels, text_box, max_size, measure) {
  size <- max(min_font_size, min(max_size, floor(text_box[["side"]] * 0.7)))
  size <- shrink_font(labels$text, 0.85 * text_box[["width"]], size, measure)
  if (any(measure(labels$text, size) > get_line_widths(text_box, 1, size))) {
    return(NULL)
  }
  width <- measure(labels$text, size) + 0.3 * size
  list(size = size, lines = cbind(labels, offset = 0, width = width, height = size))
}

# Returns the width available to each line of a centered list, negative for a line outside the cell.
get_line_widths <- function(text_box, line_count, size) {
  extent <- (abs(seq_len(line_count) - (line_count + 1) / 2) * line_spacing + 0.42) * size
  height <- text_box[["height"]]
  taper <- (height - 2 * extent) / max(height - text_box[["side"]], 1e-9)
  text_box[["width"]] * pmin(taper, 1)
}

# Returns the largest font size that shows as many untruncated labels as any size of at least
# `min_font_size + 1` does. A smaller size is used only if it shows over 5% more labels.
choose_label_font_size <- function(labels, total, text_box, max_size, measure) {
  # An estimate is sufficient, so text is measured once and scaled, and only 100 lists are sampled.
  sampled <- unique(round(seq(1, length(total), length.out = 100)))
  labels <- labels[labels$list_index %in% sampled, ]
  labels$list_index <- match(labels$list_index, sampled)
  relative_widths <- measure(labels$text, max_size) / max_size
  sizes <- seq(max(max_size, min_font_size), min_font_size, by = -0.5)
  shown_counts <- vapply(sizes, function(size) {
    labels$width <- relative_widths * size
    untruncated <- labels[labels$width <= get_max_label_width(text_box, size), ]
    sum(count_shown_labels(plan_label_lists(untruncated, total[sampled], text_box, size, measure)))
  }, numeric(1))
  required_count <- max(0.95 * shown_counts, shown_counts[sizes >= min_font_size + 1])
  if (required_count == 0) min_font_size else sizes[shown_counts >= required_count][1]
}

# A label must leave space for a second line, which may be needed for the count of hidden labels.
get_max_label_width <- function(text_box, size) {
  two_lines <- get_line_widths(text_box, 2, size)[1]
  if (two_lines > text_box[["width"]] / 2) two_lines else get_line_widths(text_box, 1, size)
}

# Returns a plan for each label list. `max_heights` is recycled over the lists.
plan_label_lists <- function(labels, total, text_box, size, measure, max_heights = Inf) {
  widths <- split(labels$width, factor(labels$list_index, seq_along(total)))
  count_widths <- measure(paste0("+", strrep("0", nchar(total))), size)
  max_line_count <- min(text_box[["height"]] / size, max(lengths(widths)) + 1)
  shapes <- lapply(seq_len(max_line_count), get_line_widths, text_box = text_box, size = size)
  line_counts <- pmin(floor(max_heights / size / line_spacing + 0.15), length(shapes))
  shapes <- lapply(line_counts, function(line_count) shapes[seq_len(line_count)])
  Map(plan_label_list, widths, total, count_widths, shapes, measure(label_separator, size))
}

count_shown_labels <- function(plans) {
  vapply(plans, sum, numeric(1))
}

# Puts one label on each line if all fit. Otherwise labels share lines, in the shape that shows the
# most. `shapes[[n]]` has the line widths of a list of n lines, `widths` those of the labels, and
# `count_width` that of a count such as "+3".
plan_label_list <- function(widths, total, count_width, shapes, separator_width) {
  if (length(widths) == total && total <= length(shapes) && all(widths <= shapes[[total]])) {
    return(rep(1, total))
  }
  plans <- lapply(shapes, fill_shape, widths, total, count_width, separator_width)
  plans <- Filter(length, plans)
  if (length(plans) == 0) numeric() else plans[[which.max(count_shown_labels(plans))]]
}

# Returns the plan for one `shape`, reserving space for a count on the last line if labels are left
# over. Returns NULL if a line would be blank.
fill_shape <- function(shape, widths, total, count_width, separator_width) {
  plan <- fill_lines(widths, shape, separator_width)
  used <- plan > 0
  if (sum(plan) < total) {
    last <- length(shape)
    last_width <- shape[last] - count_width - separator_width
    plan <- fill_lines(widths, replace(shape, last, last_width), separator_width)
    used <- c(plan[-last] > 0, count_width <= shape[last])
  }
  if (all(used)) plan
}

# Returns the plan that results from filling each line greedily.
fill_lines <- function(widths, line_widths, separator_width) {
  ends <- c(0, cumsum(widths + separator_width))
  plan <- numeric(length(line_widths))
  fitted_count <- 0
  for (line in seq_along(line_widths)) {
    limit <- ends[fitted_count + 1] + line_widths[line] + separator_width
    plan[line] <- max(0, sum(ends <= limit) - 1 - fitted_count)
    fitted_count <- fitted_count + plan[line]
  }
  plan
}

format_label_lines <- function(text, plan, total) {
  if (length(plan) == 0) {
    return(character())
  }
  last <- length(plan)
  line <- factor(rep(seq_len(last), plan), seq_len(last))
  lines <- vapply(split(text[seq_along(line)], line), paste, "", collapse = label_separator)
  if (sum(plan) < total) {
    lines[last] <- trimws(sprintf("%s +%d", lines[last], as.integer(total - sum(plan))))
  }
  lines
}
