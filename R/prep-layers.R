# Prediction from some of a map's layers. The variables of the other layers count as missing.

# Returns `preprocessor` with the field `is_selected`: for each variable, whether it is in one of
# `layers`. The field is never saved in a map. NULL selects all layers.
select_layers <- function(preprocessor, layers, newdata) {
  if (is.null(layers)) {
    return(preprocessor)
  }
  known <- preprocessor$layers
  if (is.null(known$size)) {
    abort_argument(
      "`layers` needs a map that records the columns of its layers. Fit it with a named list in ",
      "`vars`, as in vars = list(sepal = 1:2, petal = 3:4)."
    )
  }
  check_newdata(newdata, "predict from the chosen `layers`")
  if (is.numeric(layers)) layers <- known$name[check_whole(layers, "layers", 1, length(known$name))]
  if (length(layers) == 0) check_choice(NULL, known$name, "layers")
  for (layer in layers) check_choice(layer, known$name, "layers")
  preprocessor$is_selected <- rep(known$name %in% layers, known$size)
  is_selected <- preprocessor$is_selected[get_variable_indices(preprocessor$variables)]
  if (!any(is_selected & preprocessor$status == "active")) {
    abort_argument(
      "`layers` must include a layer that affects the distance, not only ", format_list(layers), "."
    )
  }
  preprocessor
}

# Returns `preprocessor` with only the variables that select_layers() selected, for matching them
# with the columns of new rows.
drop_unselected_variables <- function(preprocessor) {
  if (!is.null(preprocessor$is_selected)) {
    preprocessor$variables <- lapply(preprocessor$variables, `[`, preprocessor$is_selected)
  }
  preprocessor
}

# Extends the `positions` and the `raw` view of the selected variables to all variables.
restore_unselected_variables <- function(preprocessor, positions, raw) {
  is_selected <- preprocessor$is_selected
  if (is.null(is_selected)) {
    return(list(positions = positions, raw = raw))
  }
  is_present <- is_selected[get_variable_indices(preprocessor$variables)]
  missing_column <- as_matrix_view(matrix(NA_real_, raw$length, 1))
  raw <- bind_views(raw, missing_column)
  list(
    positions = positions[ifelse(is_selected, cumsum(is_selected), NA_integer_)],
    raw = select_columns(raw, ifelse(is_present, cumsum(is_present), count_columns(raw)))
  )
}
