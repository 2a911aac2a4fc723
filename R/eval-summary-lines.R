# The lines of text that print() and summary() show for a map. Each format_*_line() function returns
# a string, or NULL if its line does not apply.

# Returns a character vector named by label. Each line lists at most `max_names` names.
build_summary_lines <- function(map, max_names) {
  preprocessor <- map$recipe
  c(
    Rows = format_rows_line(map),
    Assay = if (!is.null(preprocessor$assay)) encodeString(preprocessor$assay),
    `Trained on` = format_columns_line(preprocessor, max_names),
    Transformed = format_transforms_line(preprocessor, max_names),
    `As ranks` = format_levels_line(preprocessor$variables, "rank_levels", max_names),
    Categories = format_levels_line(preprocessor$variables, "levels", max_names),
    Reduced = format_reduction_line(preprocessor$reduction),
    Distance = format_distance_line(preprocessor),
    Codes = if (has_medoids(map)) "medoids (one training row for each unit)",
    Outcome = format_outcome_line(preprocessor$outcome),
    Relevance = format_relevance_line(map, max_names),
    Predicted = format_local_models_line(map),
    Labels = if (!is.null(map$unit_labels)) {
      format_name_list(get_levels(unlist(map$unit_labels)), max_names)
    },
    Clusters = format_clusters_line(map),
    Annotations = format_annotations_line(map, max_names),
    `Left out` = format_excluded_line(preprocessor, max_names),
    Quality = if (has_hits(map)) format_quality_line(map$quality)
  )
}

format_name_list <- function(names, max_names) {
  format_list(encodeString(names), max_names, quote = FALSE)
}

# The names of the variables that have a column with this `status`.
get_variables_with_status <- function(preprocessor, status) {
  variable_indices <- get_variable_indices(preprocessor$variables)
  preprocessor$variables$name[unique(variable_indices[preprocessor$status == status])]
}

format_rows_line <- function(map) {
  if (!has_hits(map)) {
    return("none seen")
  }
  hit_count <- sum(as.double(map$hits))
  row_count <- if (is.null(map$rows)) hit_count else length(map$rows$unit)
  unassigned_count <- sum(is.na(map$rows$unit))
  has_totals <- count_totals_rows(map$recipe$variables) > 0
  unassigned_reason <- if (!has_totals) " with no usable value"
  previous_count <- hit_count - (row_count - unassigned_count)
  variable_indices <- get_variable_indices(map$recipe$variables)[map$recipe$status == "active"]
  missing_fraction <- mean(map$missing[!duplicated(variable_indices)])
  paste0(
    format_integer(row_count),
    if (is.null(map$rows)) ", not kept",
    if (previous_count > 0) paste0(" after ", format_integer(previous_count), " earlier ones"),
    if (!is.null(map$recipe$id)) paste0(", named by ", encodeString(map$recipe$id)),
    if (!is.null(map$rows$weights)) paste(c(", weighted", map$recipe$weights), collapse = " by "),
    if (unassigned_count > 0) {
      paste0("; ", format_integer(unassigned_count), unassigned_reason, " left unassigned")
    },
    if (missing_fraction > 0) paste0("; ", format_percent(missing_fraction), " of values missing")
  )
}

scale_descriptions <- c(
  sd = "scaled by standard deviation", range = "scaled by range", rank = "as ranks",
  robust = "scaled by interquartile range", none = "not scaled",
  shared = "scaled by one shared standard deviation"
)

format_columns_line <- function(preprocessor, max_names) {
  encoder <- get_encoder(preprocessor)
  if (!is.null(encoder)) {
    return(describe_encoder(encoder)$summary)
  }
  if (!is.null(preprocessor$raster)) {
    return(format_field_line(preprocessor))
  }
  is_active <- preprocessor$status == "active"
  variables <- preprocessor$variables$name[get_variable_indices(preprocessor$variables)][is_active]
  methods <- preprocessor$column_scales[preprocessor$columns[is_active]]
  descriptions <- if (is.null(methods) || anyNA(methods)) {
    rep(paste(scale_descriptions[preprocessor$scale], collapse = " or "), length(variables))
  } else {
    scale_descriptions[methods]
  }
  groups <- lapply(split(variables, factor(descriptions, unique(descriptions))), unique)
  paste0(
    vapply(lengths(groups), format_count, "", "column"), ", ", names(groups), ": ",
    vapply(groups, format_name_list, "", max_names),
    collapse = "; "
  )
}

# Describes the cells of a map of raster layers.
format_field_line <- function(preprocessor) {
  field <- preprocessor$raster
  masked_count <- prod(field$size) - length(field$cells)
  paste0(
    format_size(field$size), " raster cells",
    if (nzchar(field$label)) paste(" of", encodeString(field$label)),
    if (masked_count > 0) paste0(" (", format_integer(masked_count), " masked)"),
    if (field$is_weighted) ", weighted by area",
    ", ", paste(scale_descriptions[preprocessor$scale], collapse = " or ")
  )
}

# Lists the transformed columns, grouped by transform.
format_transforms_line <- function(preprocessor, max_names) {
  transforms <- preprocessor$scaling$transforms
  k <- which(transforms$method != "none")
  if (length(k) == 0) {
    return(NULL)
  }
  names <- preprocessor$columns[preprocessor$status == "active"]
  descriptions <- format_transform(transforms$method[k], transforms$divisor[k])
  groups <- split(names[k], factor(descriptions, unique(descriptions)))
  name_lists <- vapply(groups, format_name_list, "", max_names)
  name_lists[lengths(groups) == length(names) & length(names) > 1] <- "all columns"
  paste0(name_lists, " (", names(groups), ")", collapse = "; ")
}

# Lists the variables that have levels in the `field` "levels" or "rank_levels".
format_levels_line <- function(variables, field, max_names) {
  has_levels <- lengths(variables[[field]]) > 0
  if (!any(has_levels)) {
    return(NULL)
  }
  describe_levels <- function(levels) {
    if (field == "levels") {
      return(format_count(length(levels), "level"))
    }
    shown <- if (length(levels) > 3) c(levels[1], "...", levels[length(levels)]) else levels
    paste(encodeString(shown), collapse = " < ")
  }
  descriptions <- vapply(variables[[field]][has_levels], describe_levels, "")
  names <- encodeString(variables$name[has_levels])
  format_list(paste0(names, " (", descriptions, ")"), max_names, quote = FALSE)
}

format_reduction_line <- function(reduction) {
  if (!is.null(reduction) && is.null(reduction$dissimilarity)) {
    method <- reduction_methods[[reduction$method]]
    paste("to", format_count(reduction$dims, "dimension"), "by", method)
  }
}

format_distance_line <- function(preprocessor) {
  if (is_relational_metric(preprocessor$space)) {
    dissimilarity <- preprocessor$reduction$dissimilarity
    return(if (!is.null(dissimilarity)) format_dissimilarity(dissimilarity))
  }
  layers <- preprocessor$layers
  if (is.null(layers) || !is.null(preprocessor$reduction)) {
    return(if (!is_euclidean(preprocessor$space)) get_distance_names(preprocessor$space))
  }
  importance <- layers$importance
  suffixes <- ifelse(importance == 1, "", paste(", importance", format_number(importance)))
  descriptions <- paste0(encodeString(layers$name), " (", layers$distance, suffixes, ")")
  paste("in the layers", format_list(descriptions, Inf, quote = FALSE))
}

format_outcome_line <- function(outcome) {
  if (is.null(outcome)) {
    return(NULL)
  }
  paste0(
    format_name_list(outcome$name %||% "y", 8),
    if (!is.null(outcome$levels)) paste0(", with ", format_count(length(outcome$levels), "level")),
    if (is_supervised(outcome)) {
      paste0("; ", format_percent(outcome$supervise), " of the distance in training")
    }
  )
}

# Lists the annotation columns that no other line mentions.
format_annotations_line <- function(map, max_names) {
  preprocessor <- map$recipe
  reasons <- preprocessor$left_out
  mentioned <- c(preprocessor$id, preprocessor$weights, preprocessor$outcome$name, names(reasons))
  non_numeric <- reasons[reasons == "annotation"]
  unselected <- setdiff(names(map$rows$annotations), mentioned)
  parts <- c(
    if (length(non_numeric) > 0) format_exclusions(non_numeric, max(max_names, 50)),
    if (length(unselected) > 0) format_name_list(unselected, max(max_names, 50))
  )
  if (length(parts) > 0) paste(parts, collapse = "; ")
}

# Lists the columns and rows that were excluded from training, grouped by reason.
format_excluded_line <- function(preprocessor, max_names) {
  reasons <- preprocessor$left_out[preprocessor$left_out != "annotation"]
  muted <- get_variables_with_status(preprocessor, "muted")
  totals_count <- count_totals_rows(preprocessor$variables)
  parts <- c(
    if (length(reasons) > 0) format_exclusions(reasons, max(max_names, 50)),
    if (length(muted) > 0) paste(format_name_list(muted, max_names), "(importance 0)"),
    if (totals_count > 0) paste(format_count(totals_count, "row"), "(totals)")
  )
  if (length(parts) > 0) paste(parts, collapse = "; ")
}

format_quality_line <- function(quality) {
  explained <- quality$explained
  paste0(
    if (!is.na(explained)) paste(format_percent(explained), "of variance explained; "),
    "quantization error ", format_number(quality$quantization),
    "; topographic error ", format_percent(quality$topographic),
    "; ", format_percent(quality$empty), " of units empty"
  )
}

format_training_line <- function(map) {
  lvq_steps <- map$training$tuning
  paste0(
    format_training_plan(map$training),
    if (!is.null(lvq_steps)) paste("; then", format_count(lvq_steps, "step"), "of LVQ")
  )
}

format_training_plan <- function(training) {
  if (!is.null(training$source)) {
    return(paste("done before the map came from", training$source))
  }
  plan <- training$plan
  initialization <- switch(training$init,
    pca = "principal components", sample = "sampled rows", random = "random codes",
    codes = "given codes", map = "another map"
  )
  if (is_untrained(plan)) {
    return(paste("none; started from", initialization))
  }
  is_online <- !is.null(plan$steps)
  sampled_epoch_count <- sum(plan$rows < max(plan$rows, 0))
  paste0(
    if (!is_online) format_count(length(plan$radius), "batch epoch"),
    if (sampled_epoch_count > 0) paste0(" (", sampled_epoch_count, " on samples)"),
    if (is_online) {
      paste(format_count(plan$steps, "online step"), "at rate", format_schedule(plan$rate))
    },
    " from ", initialization, "; ", training$method$kernel, " kernel of radius ",
    format_schedule(plan$radius)
  )
}

# The first and the last of `values`, as in "3 to 1", or one number if they are equal.
format_schedule <- function(values) {
  paste(unique(format_number(values[c(1, length(values))])), collapse = " to ")
}

format_hits_line <- function(map) {
  if (!has_hits(map)) {
    return(NULL)
  }
  paste0(
    format_integer(min(map$hits)), " to ", format_count(max(map$hits), "row"), " each, median ",
    format(stats::median(map$hits), big.mark = ",", decimal.mark = ".")
  )
}
