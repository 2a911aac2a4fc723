# The formula method of som_fit(). A formula names the outcome and the variables, and may compute
# some of them, as in log(income).

#' @rdname som_fit
#' @export
som_fit.formula <- function(formula, data, grid = NULL, ..., # nolint: object_name_linter.
                            assay = NULL) {
  arguments <- list(...)
  conflicts <- intersect(c("y", "vars"), names(arguments))
  if (length(conflicts) > 0) {
    abort("`", conflicts[1], "` cannot be given with a formula, which already specifies it.")
  }
  if (missing(data)) data <- NULL
  if (is_experiment(data)) {
    assay <- choose_assay(data, assay, "data")
    data <- convert_experiment(data, assay, keep_sparse = FALSE)
  } else {
    check_no_assay(assay)
  }
  data <- split_formula_raster(data, arguments)
  partitioned <- is_partitioned(data)
  rows <- as_formula_data(if (partitioned) preview_partitions(data, arguments$cluster) else data)
  constants <- find_formula_constants(formula, rows)
  input <- as_input_columns(rows, "data")
  if (partitioned) input$evidence <- attr(rows, "evidence")
  terms <- parse_formula(formula, input, arguments, names(constants))
  calls <- lapply(Filter(is.call, c(terms$outcome, terms$variables)), inline_constants, constants)
  values <- evaluate_columns(calls, rows)
  x <- add_derived_columns(rows, values)
  # This fixes the parameters that functions such as scale() estimate from the rows.
  derived <- Map(stats::makepredictcall, values, calls)
  check_row_independence(derived, values, rows)
  if (partitioned) x <- set_derived_columns(data, calls, derived)
  vars <- structure(names(terms$variables), reasons = terms$reasons)
  map <- som_fit.default(x, grid, y = names(terms$outcome), vars = vars, ...)
  map$recipe$assay <- assay
  if (length(derived) > 0) {
    map$recipe$derived <- structure(derived, optional = names(terms$outcome))
  }
  map
}

# Each partition computes its derived columns independently when it is read, so makepredictcall()
# must not have changed any of the `calls`.
set_derived_columns <- function(data, calls, derived) {
  fitted <- names(calls)[!as.logical(Map(identical, calls, derived))]
  if (length(fitted) > 0) {
    abort(
      "`", fitted[1], "` learns from all rows at once, which is not possible with parts. Write ",
      "its constants in the formula, or use the argument `scale`."
    )
  }
  parts <- as_parts(data)
  parts$derived <- derived
  parts
}

# Returns the expressions of the `outcome` and of the `variables`, named by their columns, and the
# `reasons` for which a dot skips other columns.
parse_formula <- function(formula, input, arguments, constant_names) {
  check_has_rows(input)
  check_distinct_names(input)
  if (any(c("+", "-") %in% all.names(formula[[2]])[1]) && length(formula) == 3) {
    abort("For several outcomes, write cbind(a, b) on the left. For their sum, write I(a + b).")
  }
  find_columns(input, setdiff(all.vars(formula), c(".", constant_names)), "the formula names")
  dot <- if ("." %in% all.vars(formula)) expand_formula_dot(formula, input, arguments)
  columns <- input$data[names(input$data) %in% c(input$origin[dot$trained], all.vars(formula))]
  terms <- stats::terms(formula, data = list2DF(lapply(columns, function(x) NA)))
  if (any(attr(terms, "order") > 1) || !is.null(attr(terms, "offset"))) {
    abort("A map has no interactions or offsets. For a product of columns, write I(a * b).")
  }
  expressions <- as.list(attr(terms, "variables"))[-1]
  names(expressions) <- vapply(expressions, deparse1, "", backtick = FALSE)
  response <- seq_len(attr(terms, "response"))
  used <- if (length(attr(terms, "factors")) > 0) which(rowSums(attr(terms, "factors")) > 0)
  if (length(setdiff(used, response)) == 0) {
    abort("The formula names no column to train on. Use a dot for all, as in Species ~ .")
  }
  list(
    outcome = if (length(response) > 0) split_outcome_terms(expressions[response]),
    variables = expressions[setdiff(used, response)],
    reasons = dot$reasons
  )
}

# Returns choose_default_columns() for the columns that the formula does not name. Unlike the
# default of `vars`, a dot includes categories.
expand_formula_dot <- function(formula, input, arguments) {
  named <- c(all.vars(formula), unlist(Filter(is_string, arguments[c("id", "weights")])))
  evidence <- collect_evidence(input, find_totals(input, arguments$skip_totals)$indices)
  choose_default_columns(input, which(input$origin %in% named), evidence, use_categories = TRUE)
}

# `response` is a named list of one expression. Returns such a list of the arguments of cbind().
split_outcome_terms <- function(response) {
  if (!is.call(response[[1]]) || !identical(response[[1]][[1]], quote(cbind))) {
    return(response)
  }
  terms <- as.list(response[[1]])[-1]
  is_named <- nzchar(names(terms) %||% character(length(terms)))
  names(terms)[!is_named] <- vapply(terms[!is_named], deparse1, "", backtick = FALSE)
  terms[is_named] <- lapply(terms[is_named], function(term) call("(", term))
  terms
}

# Returns the values that terms take from outside `data`, such as pi or the breaks of cut().
find_formula_constants <- function(formula, data) {
  names <- setdiff(all.vars(formula), c(".", names(data)))
  values <- lapply(stats::setNames(nm = names), get0, environment(formula) %||% globalenv())
  per_row <- lengths(values) > 1 & lengths(values) == nrow(data)
  values[vapply(values, is.atomic, NA) & lengths(values) > 0 & !per_row]
}

inline_constants <- function(call, constants) {
  do.call(substitute, list(call, constants))
}

# Raises an error if one of `calls` gives another value for a row on its own than in `values`, its
# result for all of `data`.
check_row_independence <- function(calls, values, data) {
  strip_class <- function(x) if (is.factor(x)) as.character(x) else as.vector(unclass(x))
  is_equal <- function(actual, expected) {
    identical(actual, expected) || isTRUE(all.equal(strip_class(actual), strip_class(expected)))
  }
  inputs <- .subset(data, names(data) %in% unlist(lapply(calls, all.vars)))
  for (row in sample_evenly(nrow(data), 5)) {
    actual <- evaluate_columns(calls, lapply(inputs, take_rows, row))
    dependent <- which(!as.logical(Map(is_equal, actual, lapply(values, take_rows, row))))
    if (length(dependent) > 0) {
      abort(
        "`", deparse1(calls[[dependent[1]]]), "` depends on the other rows, so it cannot be ",
        "applied to new rows. Add it to `data` as a column, or use `scale`."
      )
    }
  }
}
