# The names under which columns are shown in plots.

# Returns the label (`attr(x, "label")` in the training data) of each of `names`, or else the name.
# `names` can be variables, indicator columns of a categorical variable, or annotations. `map` may
# also be a list with the `recipe` and `rows` of a map.
get_display_names <- function(map, names) {
  variables <- map$recipe$variables
  labels <- variables$label %||% rep(NA_character_, length(variables$name))
  level_counts <- lengths(variables$levels)
  variable_index <- get_variable_indices(variables)
  is_indicator <- level_counts[variable_index] > 0
  category_labels <- labels[variable_index][is_indicator]
  indicator_labels <- sprintf("%s: %s", category_labels, unlist(variables$levels))
  annotations <- map$rows$annotations
  known_names <- c(variables$name, map$recipe$columns[is_indicator], names(annotations))
  known_labels <- c(
    labels, replace(indicator_labels, is.na(category_labels), NA),
    vapply(annotations, get_column_label, "", USE.NAMES = FALSE)
  )
  display_names <- known_labels[match(names, known_names)]
  replace(display_names, is.na(display_names), names[is.na(display_names)])
}
