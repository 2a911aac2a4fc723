# Assigns a role to each input column: training variable, id, outcome, weights or annotation.

# Bundles `input` with its column roles and variables. See choose_roles() for `arguments`.
new_input_spec <- function(input, arguments) {
  roles <- choose_roles(input, arguments)
  variables <- fit_variables(input, roles$trained, roles$totals)
  list(input = input, roles = roles, variables = variables)
}

# `arguments` is a list of vars, id, y, weights and skip_totals. Returns:
#
#   trained      the positions of the training columns in `input`
#   layer        a factor with the layer of each training column
#   id           the position of the id column, or NULL
#   y, weights   see find_outcome() and find_weights()
#   totals       see find_totals()
#   reasons      see choose_default_columns(). A formula passes them as an attribute of `vars`
#   is_default   whether choose_default_columns() chose `trained`
#   layout_note  see describe_long_table()
choose_roles <- function(input, arguments) {
  check_has_rows(input)
  check_distinct_names(input)
  input$has_role_name <- has_role_name(input)
  id <- find_id(input, arguments$id)
  totals <- find_totals(input, arguments$skip_totals)
  y <- remove_totals_outcome(find_outcome(input, arguments$y), totals)
  weights <- find_weights(input, arguments$weights)
  reserved <- c(id, y$positions, weights$positions)
  if (is.null(arguments$vars)) {
    evidence <- collect_evidence(input, totals$indices)
    default <- choose_default_columns(input, reserved, evidence)
    layers <- list(default$trained)
    reasons <- default$reasons
  } else {
    layers <- lapply(find_layers(input, arguments$vars), setdiff, reserved)
    reasons <- attr(arguments$vars, "reasons")
  }
  if (sum(lengths(layers)) == 0) {
    abort_no_columns(input, reasons)
  }
  if (any(lengths(layers) == 0)) {
    abort(
      "Layer ", format_list(names(layers)[lengths(layers) == 0]), " in `vars` holds only `y`, ",
      "`id` or `weights`, which are not trained on. Remove it; to train on `y`, use `supervise`."
    )
  }
  names <- names(layers) %||% ""
  list(
    trained = unlist(layers, use.names = FALSE),
    layer = factor(rep(names, lengths(layers)), names),
    id = id, y = y, weights = weights, totals = totals, reasons = reasons,
    is_default = is.null(arguments$vars),
    layout_note = if (is.null(arguments$vars)) describe_long_table(input, layers[[1]], evidence)
  )
}

# The outcome of a totals row is a sum or a word such as "Total", so it becomes missing.
remove_totals_outcome <- function(y, totals) {
  if (!is.null(y) && length(totals$indices) > 0) {
    y$values[totals$indices] <- NA
    if (is.factor(y$values)) y$values <- factor(y$values, setdiff(levels(y$values), totals$words))
  }
  y
}

abort_no_columns <- function(input, reasons = NULL) {
  abort(
    "`", input$arg, "` has no usable column: none holds measurements or categories.",
    if (is_unsplit_table(input, collect_evidence(input))) {
      paste0(
        " Its text holds whole lines: was the file read with the right `sep` and `skip`?",
        suggest_blank_lines(input)
      )
    } else if (length(reasons) > 0) {
      paste0(
        " It has ", format_exclusions(reasons, 5, quote = TRUE), ". To train on such a column, ",
        "name it in `vars` or in a formula."
      )
    }
  )
}

find_id <- function(input, id) {
  if (is.null(id)) {
    return(NULL)
  }
  if (!is_string(id)) {
    abort(
      "`id` must be the name of one column, such as id = \"name\", not ", format_invalid_value(id),
      "."
    )
  }
  position <- find_columns(input, id, "`id` names")
  column <- get_input_column(input, position[1])
  if (length(position) > 1 || (is.list(column) && !is_time(column))) {
    abort("`id` must name a column with one value for each row, which ", quote_text(id), " is not.")
  }
  position
}

# Returns a list with the column positions of each layer in `vars`.
find_layers <- function(input, vars) {
  if (is.list(vars) && !has_distinct_names(vars)) {
    abort("A list in `vars` makes layers and needs a name for each, as in list(size = c(...)).")
  }
  layers <- lapply(if (is.list(vars)) vars else list(vars), find_vars, input = input)
  positions <- unlist(layers)
  if (anyDuplicated(positions)) {
    abort("`vars` names ", format_list(input$name[positions[duplicated(positions)]]), " twice.")
  }
  layers
}

find_vars <- function(vars, input) {
  if (is.factor(vars)) vars <- as.character(vars)
  if (is.logical(vars)) vars <- find_flagged_vars(vars, input)
  if (is.numeric(vars) && length(vars) > 0) {
    origins <- unique(input$origin)
    sign <- if (isTRUE(all(vars < 0))) -1 else 1
    vars <- origins[sign * check_whole(sign * vars, "vars", 1, length(origins))]
  }
  if (!is.character(vars) || length(vars) == 0 || anyNA(vars)) {
    abort(
      "`vars` must give the names or numbers of the columns to train on, not ",
      format_invalid_value(vars), "."
    )
  }
  find_columns(input, vars, "`vars` names")
}

find_flagged_vars <- function(flags, input) {
  column_count <- length(unique(input$origin))
  if (length(flags) != column_count || anyNA(flags) || !any(flags)) {
    abort(
      "A logical `vars` must have TRUE or FALSE for each of the ",
      format_count(column_count, "column"), ", and at least one TRUE, not ",
      format_invalid_value(flags), "."
    )
  }
  which(flags)
}
