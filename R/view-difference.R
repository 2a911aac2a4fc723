# The "difference" view: how each unit's share of the rows differs between two groups. The rows of a
# sample are not independent, so each sample contributes one share per unit to the tests.

build_difference_scene <- function(plot_context, values = NULL, ..., sample = NULL, pair = NULL,
                                   reference = NULL, level = 0.05, palette = "Blue-Red 3",
                                   limits = NULL) {
  limits <- check_limits(limits)
  if (!is.numeric(level) || length(level) != 1 || !isTRUE(level > 0 && level < 1)) {
    abort_argument(
      "`level` must be a number between 0 and 1, not ", format_invalid_value(level), "."
    )
  }
  values <- values %||% get_default_variable(plot_context, "values")
  keys <- Filter(Negate(is.null), list(values = values, sample = sample, pair = pair))
  groups <- aggregate_plot_rows(plot_context, keys)
  samples <- tabulate_samples(groups, length(plot_context$hits), reference)
  if (!is.null(pair)) samples <- merge_paired_samples(samples)
  tests <- compare_shares(samples, is_paired = !is.null(pair))
  is_significant <- tests$p_adjusted <= level & !is.na(tests$p_adjusted)

  group_names <- levels(samples$group)
  legend_title <- paste0(
    "Share of rows: ", group_names[2], " minus ", group_names[1], " (percentage points)"
  )
  color_mapping <- map_continuous_colors(tests$difference, legend_title, palette, "No rows", limits)
  if (any(is_significant)) {
    label <- paste0("Significant at a false discovery rate of ", format_breaks(100 * level), "%")
    key <- new_legend_key(label, scene_colors$foreground, "circle")
    color_mapping$legend$keys <- rbind(color_mapping$legend$keys, key)
  }
  scene <- build_grid_scene(
    plot_context, color_mapping,
    title = paste(group_names[2], "compared with", group_names[1]),
    subtitle = describe_tests(tests, is_significant, samples$group, names(keys)),
    overlays = list(new_significance_overlay(which(is_significant))),
    marked_units = which(is_significant)
  )
  scene$tests <- tests
  scene
}

# `groups` is from aggregate_plot_rows(). A sample is a distinct combination of its keys. Returns
# the `shares` as a matrix of samples by units, and for each sample its `group` (a factor whose
# first level is the reference), its `pair` and the inverse of its row count (`inverse_size`).
tabulate_samples <- function(groups, unit_count, reference) {
  keys <- lapply(groups$keys, as_category)
  is_complete <- stats::complete.cases(list2DF(keys))
  keys <- lapply(keys, function(key) droplevels(key[is_complete]))
  group_names <- levels(keys$values)
  if (length(group_names) != 2) {
    abort_argument(
      "`values` must divide the rows into two groups, not ", length(group_names),
      if (length(group_names) > 0) paste0(" (", format_list(group_names), ")"),
      ". Pass the rows of two groups as `newdata`."
    )
  }
  if (is.atomic(reference) && !is.null(reference)) reference <- as_text(reference)
  reference <- check_choice(reference %||% group_names[1], group_names, "reference")
  samples <- group_rows(keys, sum(is_complete))
  check_cell_count(nrow(samples$keys), unit_count, max_table_rows)
  counts <- matrix(0, nrow(samples$keys), unit_count)
  counts[cbind(samples$group, groups$unit[is_complete])] <- groups$weights[is_complete]
  list(
    shares = proportions(counts, 1), pair = samples$keys$pair,
    group = factor(samples$keys$values, union(reference, group_names)),
    inverse_size = if (groups$is_weighted) numeric(nrow(counts)) else 1 / rowSums(counts)
  )
}

# Averages the samples of each pair and group, and sorts them by group and then by pair.
merge_paired_samples <- function(samples) {
  is_paired <- rowSums(table(samples$pair, samples$group) > 0) == 2
  if (!any(is_paired)) {
    abort_argument("No value of `pair` has rows in both groups. Use `sample` instead.")
  }
  if (!all(is_paired)) {
    unpaired <- format_list(levels(samples$pair)[!is_paired])
    inform("Left out the values of `pair` that have rows in only one group: ", unpaired, ".")
  }
  kept <- is_paired[samples$pair]
  index <- as.integer(interaction(samples$pair[kept], samples$group[kept], drop = TRUE, sep = "\r"))
  counts <- tabulate(index)
  list(
    shares = rowsum(samples$shares[kept, , drop = FALSE], index) / counts,
    group = rep(get_level_values(samples$group), each = sum(is_paired)),
    inverse_size = as.vector(rowsum(samples$inverse_size[kept], index)) / counts^2
  )
}

# Applies Welch's or the paired t-test to each unit's shares. Returns a data frame of the `unit`,
# the `difference` of the mean shares in percentage points, `p`, and `p_adjusted` by Benjamini and
# Hochberg's method. Units without rows get NA, and so does `p` if a group has only one sample.
compare_shares <- function(samples, is_paired) {
  shares <- lapply(split(seq_along(samples$group), samples$group), function(indices) {
    samples$shares[indices, , drop = FALSE]
  })
  sizes <- vapply(shares, nrow, 0)
  compute_mean_variance <- function(x) {
    colSums(sweep(x, 2, colMeans(x))^2) / (nrow(x) - 1) / nrow(x)
  }
  if (is_paired) {
    variance <- compute_mean_variance(shares[[2]] - shares[[1]])
    degrees <- sizes[[1]] - 1
  } else {
    variances <- lapply(shares, compute_mean_variance)
    variance <- variances[[1]] + variances[[2]]
    degrees <- variance^2 /
      (variances[[1]]^2 / (sizes[[1]] - 1) + variances[[2]]^2 / (sizes[[2]] - 1))
    degrees[is.nan(degrees)] <- min(sizes) - 1
  }
  # A few small samples can agree by chance, so the variance is at least that of binomial counts.
  pooled <- colMeans(samples$shares)
  min_variance <- pooled * (1 - pooled) * sum(samples$inverse_size / sizes[samples$group]^2)
  difference <- replace(colMeans(shares[[2]]) - colMeans(shares[[1]]), pooled == 0, NA)
  statistic <- abs(difference) / sqrt(pmax(variance, min_variance))
  p <- if (min(sizes) > 1) 2 * stats::pt(-statistic, degrees) else NA_real_ * difference
  data.frame(
    unit = seq_along(pooled), difference = 100 * difference, p,
    p_adjusted = stats::p.adjust(p, "BH")
  )
}

# `arguments` are the names of the variables that were given.
describe_tests <- function(tests, is_significant, group, arguments) {
  sizes <- tabulate(group)
  if (identical(arguments, "values")) {
    return("Not tested, because no samples were given as replicates")
  }
  if (min(sizes) < 2) {
    return("Not tested, because a group has only one sample")
  }
  design <- if ("pair" %in% arguments) {
    paste("paired t-tests of", format_count(sizes[1], "pair"))
  } else {
    paste("t-tests of", format_integer(sizes[2]), "and", format_count(sizes[1], "sample"))
  }
  paste0(
    "A significant difference in ", format_integer(sum(is_significant)), " of ",
    format_count(sum(!is.na(tests$difference)), "unit"), "; ", design
  )
}

new_significance_overlay <- function(units) {
  function(cells) {
    is_marked <- cells$units %in% units
    radius <- min(0.06 + 0.004 * get_panel_span(cells$grid), 0.3)
    list(new_point_layer(
      cells$x[is_marked], cells$y[is_marked], radius, scene_colors$foreground,
      id = cells$units[is_marked], border = scene_colors$background, width = radius / 4
    ))
  }
}
