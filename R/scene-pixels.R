# Aggregates embedded rows into pixels, with the grouped aggregation of eval-aggregate.R.
#
# A `frame` has `xlim`, `ylim`, and its `resolution`, the pixels on each side. `variables` has the
# facet keys, each named "by", and optionally `values`. Embedded rows are a list of the `row_count`
# and of these fields, with one element per row or per group of rows in a pixel:
#
#   x, y, pixel   either the position of a row, or the index of a pixel
#   keys          a list of the facet keys
#   values        NULL, or a category, or a (mean) number with the weight that is `observed`
#   weights       the total weight

max_embedding_points <- 5000

# Returns indices into a matrix of pixels whose first row is at the lowest y.
find_pixels <- function(x, y, frame) {
  size <- frame$resolution
  to_index <- function(values, limits) {
    pmin(as.integer((values - limits[1]) / diff(limits) * size), size - 1L)
  }
  to_index(x, frame$xlim) * size + to_index(y, frame$ylim) + 1L
}

# Returns the embedded rows of a plot whose rows are in memory. `layout` is from lay_out_units().
embed_located_rows <- function(plot_context, variables, layout, frame) {
  map <- plot_context$map
  view <- plot_context$data$view %||% get_training_view(map, "the \"embedding\" view")
  vectors <- lapply(seq_along(variables), function(i) {
    resolve_stored_variable(plot_context, variables[[i]], names(variables)[i])$values
  })
  names(vectors) <- names(variables)
  bmus <- plot_context$rows$unit
  if (identical(variables[["values"]], "cluster") && !is.null(map$clusters)) {
    vectors$values <- get_row_clusters(map, bmus, "values")
  }
  weights <- get_plot_weights(plot_context)
  positions <- compute_row_embedding(map, view, layout, new_context())
  if (length(bmus) > max_embedding_points) {
    groups <- aggregate_pixels(map, positions, vectors, weights, frame, new_context())
    return(as_embedded_rows(groups, vectors[["values"]][0]))
  }
  shown <- find_counted_rows(list(unit = bmus, weights = weights)) %||% seq_along(bmus)
  list(
    row_count = length(shown), x = positions[shown, 1], y = positions[shown, 2],
    keys = lapply(vectors[names(vectors) == "by"], `[`, shown), values = vectors[["values"]][shown],
    weights = weights[shown] %||% rep(1L, length(shown))
  )
}

# The same for partitions, which are read once.
embed_partitions <- function(plot_context, variables, layout, frame) {
  check_partition_variables(variables)
  job <- list(variables = variables, layout = layout, frame = frame)
  map <- plot_context$map
  partitions <- plot_context$partitions
  groups <- map_reduce_rows(map, partitions, embed_partition, merge_pixel_aggregates, job, "pixels")
  as_embedded_rows(groups, groups$prototype)
}

embed_partition <- function(rows, job, context) {
  vectors <- lapply(seq_along(job$variables), function(i) {
    name <- job$variables[[i]]
    arg <- names(job$variables)[i]
    if (name == "cluster") {
      return(get_row_clusters(job$map, rows$unit, arg))
    }
    get_key_columns(rows, name, arg)[[1]]
  })
  names(vectors) <- names(job$variables)
  positions <- compute_row_embedding(job$map, rows$prepared$view, job$layout, context)
  groups <- aggregate_pixels(job$map, positions, vectors, rows$weights, job$frame, context)
  c(groups, list(prototype = vectors[["values"]][0]))
}

# Returns a factor with all clusters as levels, so that their colors do not depend on the rows.
get_row_clusters <- function(map, bmus, arg) {
  as_category(get_unit_keys(map, "cluster", arg))[bmus]
}

# Returns the aggregate of aggregate_rows() with a `row_count`. Its keys are the facet keys, any
# categorical `values`, and `pixel`. `vectors` has the values of `variables`.
aggregate_pixels <- function(map, positions, vectors, weights, frame, context) {
  pixel <- find_pixels(positions[, 1], positions[, 2], frame)
  vars <- if (is_continuous(vectors[["values"]])) ".values"
  if (!is.null(vars)) {
    vectors$values <- replace(as.double(vectors$values), is.infinite(vectors$values), NA)
  }
  names(vectors) <- make.unique(sprintf(".%s", names(vectors)))
  input <- as_input_columns(list2DF(vectors, length(pixel)), "newdata")
  job <- list(
    map = map, by = setdiff(names(vectors), vars), vars = vars, keep_values = FALSE,
    unit_keys = list(pixel = seq_len(frame$resolution^2))
  )
  rows <- new_mapped_rows(input, pixel, weights, NULL)
  row_count <- length(find_counted_rows(rows) %||% pixel)
  c(aggregate_partition(rows, job, context), list(row_count = as.double(row_count)))
}

merge_pixel_aggregates <- function(a, b) {
  replace(merge_aggregates(a, b), "row_count", a$row_count + b$row_count)
}

# `prototype` is an empty vector with the class of the values.
as_embedded_rows <- function(groups, prototype) {
  keys <- as.list(groups$keys)
  rows <- list(
    row_count = groups$row_count, pixel = keys$pixel, keys = keys[startsWith(names(keys), ".by")],
    values = keys[[".values"]], weights = groups$weights
  )
  if (length(groups$vars) > 0) {
    rows$observed <- groups$observed[, 1]
    rows$values <- restore_date_class(groups$sums[, 1] / rows$observed, prototype)
  }
  rows
}

# Enlarges the pixels until few are empty only by chance. Returns the new `resolution`, and for each
# occupied `pixel` of each `facet` its `weights` and the mean or commonest of its `values`.
merge_pixels <- function(rows, facets, frame) {
  resolution <- frame$resolution
  target <- max(100, sqrt(3 * rows$row_count / length(facets$titles)))
  factor <- which.min(abs(log(resolution / 1:6 / target)))
  index <- rows$pixel - 1L
  size <- resolution %/% factor
  pixel <- index %/% resolution %/% factor * size + index %% resolution %/% factor + 1L
  groups <- group_rows(list(facet = facets$index, pixel = pixel), length(pixel))
  add_up <- function(x) sum_weights(as.double(x), groups$group, nrow(groups$keys))
  values <- if (is_continuous(rows$values)) {
    sums <- replace(as.double(rows$values) * rows$observed, rows$observed == 0, 0)
    restore_date_class(add_up(sums) / add_up(rows$observed), rows$values)
  } else if (!is.null(rows$values)) {
    find_commonest_categories(as_category(rows$values), rows$weights, groups)
  }
  c(groups$keys, list(resolution = size, weights = add_up(rows$weights), values = values))
}

# Returns the `category` with the largest total `weights` in each of the pixel `groups`, or NA.
# Ties are broken differently from pixel to pixel, so that no category is favored.
find_commonest_categories <- function(category, weights, groups) {
  pairs <- group_rows(list(group = groups$group, category = category), length(category))
  keys <- pairs$keys
  totals <- sum_weights(as.double(weights), pairs$group, nrow(keys))
  tie_breaker <- (groups$keys$pixel[keys$group] * sqrt(2) * as.integer(keys$category)) %% 1
  ranked <- order(keys$group, is.na(keys$category), -totals, tie_breaker)
  keys$category[ranked[!duplicated(keys$group[ranked])]]
}
