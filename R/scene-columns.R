# Selects and names the trained columns that a view shows.

# More component planes than this are not legible on one page. `vars` may request more.
max_default_planes <- 60

# Converts `vars` (names, indices or NULL for `default`) to indices into `column_names`.
resolve_column_indices <- function(vars, column_names, arg = "vars",
                                   default = seq_along(column_names)) {
  if (is.null(vars)) {
    if (length(default) > max_default_planes) {
      inform(
        "Showing the first ", max_default_planes, " of ",
        format_count(length(default), "column"), ". Choose others with `vars`."
      )
    }
    return(utils::head(default, max_default_planes))
  }
  if (is.character(vars)) {
    vars <- match(vapply(vars, check_choice, character(1), column_names, arg), column_names)
  }
  if (!is.numeric(vars) || length(vars) == 0 || !all(vars %in% seq_along(column_names))) {
    invalid <- if (!is.numeric(vars)) {
      format_class(vars)
    } else if (length(vars) == 0) {
      "an empty vector"
    } else {
      format_list(setdiff(vars, seq_along(column_names)), quote = FALSE)
    }
    abort(
      "`", arg, "` must hold names of trained columns, or positions from 1 to ",
      length(column_names), ", not ", invalid, "."
    )
  }
  vars
}

# Returns indices into `map$recipe$columns`, named by their display names. In `vars`, the name of a
# categorical variable stands for its indicator columns. The default is list_distinct_columns().
select_plot_columns <- function(map, vars, arg = "vars") {
  column_names <- map$recipe$columns
  distinct <- list_distinct_columns(map)
  if (is.character(vars) && length(vars) > 0) {
    vars <- unlist(lapply(seq_along(vars), function(i) expand_variable(map, vars[i], distinct)))
  }
  indices <- resolve_column_indices(vars, column_names, arg, distinct)
  titles <- get_variable_title(map, stats::setNames(column_names[indices], names(vars)))
  stats::setNames(indices, titles)
}

# Returns the indices of the map's columns, without the first level of each two-level variable. Its
# share is one minus that of the second level.
list_distinct_columns <- function(map) {
  variable_index <- get_variable_indices(map$recipe$variables)
  is_binary <- lengths(map$recipe$variables$levels)[variable_index] == 2
  which(!is_binary | duplicated(variable_index))
}

# If `name` is a categorical variable, returns the names of its columns among the indices `columns`.
expand_variable <- function(map, name, columns) {
  variables <- map$recipe$variables
  index <- match(name, variables$name)
  if (is.na(index) || is.null(variables$levels[[index]])) {
    return(name)
  }
  indicators <- which(get_variable_indices(variables) == index)
  titles <- if (!(names(name) %||% "") %in% c("", NA)) {
    paste0(names(name), ": ", variables$levels[[index]])
  }
  stats::setNames(map$recipe$columns[indicators], titles)[indicators %in% columns]
}

# Returns the stored sample in original units, with one column for each index in `columns`. Values
# that the map does not determine are NA. Returns NULL if there are none.
get_sample_observations <- function(map, columns) {
  is_active <- map$recipe$status[columns] == "active"
  values <- if (NROW(map$sample$values) > 0 && any(is_active)) {
    get_original_sample_values(map, columns[is_active])
  }
  if (!is.null(values)) values[, replace(cumsum(is_active), !is_active, NA), drop = FALSE]
}
