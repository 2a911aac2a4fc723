# Validates `distance` and `importance`, and fits the metric that balances the layers.

# Returns one distance name for each of the layer names in `layers`.
check_distance <- function(distance, layers) {
  choices <- c(distance_names, dissimilarity_methods)
  if (length(distance) == 0) check_choice(NULL, choices, "distance")
  chosen <- vapply(distance, check_choice, "", choices, "distance", USE.NAMES = FALSE)
  if (any(chosen %in% dissimilarity_methods)) {
    abort_argument(
      "`distance` can be ", format_list(intersect(chosen, dissimilarity_methods), Inf, "or"),
      " only for whole rows, not for one layer. Give it as the only `distance`."
    )
  }
  if (!is.null(names(distance)) && (any(nzchar(layers)) || length(distance) > 1)) {
    if (!any(nzchar(layers))) {
      abort("`distance` names layers, but there are none. A named list in `vars` makes them.")
    }
    named <- vapply(names(distance), check_choice, "", layers, "names(distance)")
    if (anyDuplicated(named)) {
      abort("`distance` names layer ", format_list(named[duplicated(named)]), " twice.")
    }
    return(replace(rep("euclidean", length(layers)), match(named, layers), chosen))
  }
  if (!length(chosen) %in% c(1, length(layers))) {
    abort(
      "`distance` has ", length(chosen), " values for ", format_count(length(layers), "layer"),
      ". Give one, or one for each layer; a named list in `vars` makes layers."
    )
  }
  rep_len(chosen, length(layers))
}

# Returns the importance of each `variable` and of each `layer`.
check_importance <- function(importance, variables, origins, layer) {
  out <- list(variable = rep(1, length(variables)), layer = rep(1, nlevels(layer)))
  if (is.null(importance)) {
    return(out)
  }
  importance <- unlist(importance)
  if (!is.numeric(importance) || !all(is.finite(importance) & importance >= 0)) {
    abort(
      "`importance` must be finite numbers of at least 0, not ", format_invalid_value(importance),
      "."
    )
  }
  if (is.null(names(importance)) && length(importance) == length(variables)) {
    out$variable <- as.double(importance)
  } else {
    out <- match_importance(importance, variables, origins, layer)
  }
  if (all(out$variable * out$layer[layer] == 0)) {
    abort("`importance` is 0 for every column. At least one must be positive.")
  }
  out
}

match_importance <- function(importance, variables, origins, layer) {
  if (!has_distinct_names(importance)) {
    abort(
      "`importance` needs a column's or a layer's name on each value, as in c(income = 2), or one ",
      "value for each of the ", format_count(length(variables), "trained column"), "."
    )
  }
  check_variable_names(names(importance), c(levels(layer), variables, origins), "importance")
  look_up <- function(names) ifelse(names %in% names(importance), importance[names], 1)
  # A name that matches both a layer and a column refers to the layer.
  layer_importance <- look_up(levels(layer))
  importance <- importance[!names(importance) %in% levels(layer)]
  keys <- ifelse(variables %in% names(importance), variables, origins)
  list(variable = look_up(keys), layer = layer_importance)
}

# Returns the `metric` of the scaled `view` and an additional scale `factor` for each
# column. `statistics` are unscaled. `columns` has the `layer`, `importance` and `share` of each
# column, and `layers` has the `distance` and `importance` of each layer.
fit_metric <- function(view, statistics, columns, layers, context) {
  used <- sort(unique(columns$layer))
  distance <- layers$distance[used]
  column_distance <- layers$distance[columns$layer]
  column_counts <- tabulate(columns$layer)[used]
  check_correlation_layers(column_distance, columns, distance, column_counts)
  factor <- columns$importance^ifelse(column_distance %in% c("manhattan", "chebyshev"), 1, 0.5)
  weights <- rep(1, length(used))
  is_layered <- length(layers$distance) > 1

  for (i in which(is_layered | distance %in% profile_distances)) {
    k <- which(columns$layer == used[i])
    layer_view <- select_columns(view, k)
    layer_view$multiplier <- layer_view$multiplier * factor[k]
    scale_factor <- choose_scale_factor(layer_view)
    factor[k] <- factor[k] * scale_factor
    if (!is_layered) next
    layer_view$multiplier <- layer_view$multiplier * scale_factor
    metric <- new_metric(distance[i], length(k), shares = columns$fraction[k])
    layer_view <- set_metric(layer_view, metric)
    layer_statistics <- scale_statistics(lapply(statistics, `[`, k), layer_view)
    rms <- compute_rms_distance(layer_view, layer_statistics, context)
    weights[i] <- sqrt(layers$importance[used[i]]) / rms
  }
  # Euclidean layers combine into a single Euclidean metric, which has the fastest search.
  if (all(distance == "euclidean")) {
    metric <- new_metric("euclidean", length(factor), shares = columns$fraction)
    return(list(metric = metric, factor = factor * weights[match(columns$layer, used)]))
  }
  list(metric = new_metric(distance, column_counts, weights, columns$fraction), factor = factor)
}

check_correlation_layers <- function(column_distance, columns, distance, column_counts) {
  if (any(column_distance == "correlation" & columns$importance != 1)) {
    abort("`importance` cannot weight single columns under correlation distance. Omit it.")
  }
  if (any(distance == "correlation" & column_counts < 2)) {
    abort("Correlation distance needs at least two columns. Choose another `distance`.")
  }
}

# Returns a power of two that brings the median magnitude near 1 if squares could overflow or
# underflow, and 1 otherwise.
choose_scale_factor <- function(view) {
  values <- get_matrix(sample_rows(view, 100))
  magnitudes <- abs(if (is_sparse(values)) values@x else values)
  power <- round(log2(stats::median(magnitudes[which(magnitudes > 0)])))
  if (isTRUE(abs(power) > 100)) 2^-max(power, -1000) else 1
}

# Returns each row's distance to the column means. `statistics` are scaled.
compute_distances_to_mean <- function(view, statistics, context) {
  means <- get_means_or_zero(statistics)
  # The mean of a centered column is rounding error, which would bias angular distances.
  means[abs(means) < 1e-8 * statistics$deviation] <- 0
  means[get_residual_columns(view$metric)] <- 0
  find_bmus(view, cbind(means), context, distance = TRUE)$distance
}

# Returns the root mean square distance to the mean, or 1 if that is 0. For Euclidean distance it
# follows from `statistics`; other distances are measured on a sample.
compute_rms_distance <- function(view, statistics, context) {
  terms <- statistics$deviation
  if (!is_euclidean(view$metric)) {
    view <- sample_for_fitting(view)
    distance <- compute_distances_to_mean(view, statistics, context)
    weights <- get_weights(view) %||% rep(1, length(distance))
    observed <- !is.na(distance)
    terms <- distance[observed] * sqrt(weights[observed] / sum(weights[observed]))
  }
  rms <- compute_norm(terms)
  if (rms > 0) rms else 1
}
