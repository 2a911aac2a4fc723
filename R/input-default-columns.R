# The rule that selects the training columns when `vars` or a formula does not name them.

# The reasons for which a column is not trained on, as saved in `recipe$left_out`.
exclusion_reasons <- c(
  counter = "only counts rows", row_number = "row numbers", identifier = "identifier",
  code = "codes", year = "calendar year", date = "date", result = "result of a map", band = "bands",
  mixed = "numbers mixed with text", unique = "different in each row", levels = "too many levels",
  annotation = "not numeric", constant = "constant", empty = "all missing"
)

# Returns the `trained` positions, and the `reasons` for excluding the other columns that are not in
# `reserved`, named by column. `evidence` is from collect_evidence(). Unordered categories are
# trained on with `use_categories`, as for a formula's dot, or if the table has little else.
choose_default_columns <- function(input, reserved, evidence, use_categories = FALSE) {
  positions <- setdiff(seq_along(input$name), reserved)
  kinds <- classify_input_columns(input, positions, evidence)
  names(kinds) <- input$name[positions]
  is_category <- kinds %in% c("category", "band")
  if (any(is_category) && !use_categories) {
    varies <- lengths(lapply(evidence$values[names(kinds)], unique)) > 1
    use_categories <- !any(varies & kinds == "number") &&
      sum(varies & is_category) > sum(kinds == "rank") && !is_unsplit_table(input, evidence)
  }
  is_trained <- kinds %in% c("number", "rank") | (is_category & use_categories)
  if (!any(is_trained)) is_trained <- kinds %in% c("year", "date")
  reasons <- kinds[!is_trained]
  is_factor <- vapply(input$vectors[positions[!is_trained]], is.factor, NA)
  is_plain <- reasons == "category" |
    (!use_categories & (reasons %in% c("unique", "levels") | (reasons == "band" & is_factor)))
  list(trained = positions[is_trained], reasons = replace(reasons, is_plain, "annotation"))
}

# Returns "number", "rank", "category" or a name in `exclusion_reasons` for each of `positions`.
classify_input_columns <- function(input, positions, evidence) {
  kinds <- rep("number", length(positions))
  if (!is.null(input$sparse)) {
    return(kinds)
  }
  is_numeric_column <- function(x) is_number(x) && length(dim(x)) <= 2
  is_numeric <- is.null(input$data)
  if (!is_numeric) is_numeric <- vapply(input$vectors[positions], is_numeric_column, NA)
  is_numeric <- rep_len(is_numeric, length(positions))
  for (k in which(!is_numeric | has_role_name(input)[positions])) {
    values <- evidence$values[[input$name[positions[k]]]]
    kinds[k] <- if (!is_numeric[k]) {
      classify_text_column(input, positions[k], values, evidence$groups)
    } else if (length(values) > 0) {
      infer_numeric_role(input, positions[k], values)
    } else {
      NA
    }
  }
  kinds[is_result_name(input$name[positions])] <- "result"
  undecided <- which(kinds %in% c("number", NA))
  kinds[undecided] <- infer_roles_from_values(input, positions[undecided], evidence)
  replace(kinds, is.na(kinds), "number")
}

classify_text_column <- function(input, position, values, groups) {
  x <- input$vectors[[position]]
  name <- input$name[position]
  if (any(!is_text(x), length(values) == 0, is_result_name(name))) {
    return("annotation")
  }
  if (is.ordered(x)) {
    return(if (is_grouping_factor(x, name, groups)) "identifier" else "rank")
  }
  check_not_numeric_text(x, input, name, suggest_exclusion(input))
  kind <- classify_numeric_text(values, name, is.factor(x))
  if (kind %in% c("code", "band", "mixed")) {
    kind
  } else if (is_unique_per_row(values)) {
    "unique"
  } else if (length(unique(values)) > 0.7 * evidence_size || nlevels(x) > max_levels) {
    # A sample of `max_levels` equally frequent levels has about 63% distinct values.
    "levels"
  } else {
    "category"
  }
}

# Formats `reasons` as "a and b (constant); c (identifier)".
format_exclusions <- function(reasons, max_names = Inf, quote = FALSE) {
  groups <- split(names(reasons), factor(reasons, intersect(names(exclusion_reasons), reasons)))
  if (!quote) groups <- lapply(groups, encodeString)
  name_lists <- vapply(groups, format_list, "", max_names, quote = quote)
  paste0(name_lists, " (", exclusion_reasons[names(groups)], ")", collapse = "; ")
}

# Signals one message with every decision that the caller may not expect. `input_spec` is from
# new_input_spec().
inform_input_decisions <- function(input_spec) {
  roles <- input_spec$roles
  # Text columns and the row numbers of write.csv() are part of an ordinary table.
  reasons <- roles$reasons[!roles$reasons %in% c("annotation", "counter")]
  total_count <- count_totals_rows(input_spec$variables)
  notes <- c(
    if (roles$is_default && any(lengths(input_spec$variables$levels) > 0)) {
      "No column holds measurements, so the map is trained on categories. `vars` selects them."
    },
    if (length(reasons) > 0) {
      paste0(
        "Not trained on: ", format_exclusions(reasons, 20, quote = TRUE), ". To train on such a ",
        "column, name it in `vars` or in a formula."
      )
    },
    if (total_count > 0) {
      paste0(
        "Not trained on: ", format_list(roles$totals$labels, quote = FALSE), ", with the totals ",
        "of the other rows. To train on all rows, use skip_totals = FALSE."
      )
    },
    roles$layout_note,
    if (isTRUE(input_spec$input$is_data_table) && input_spec$input$row_count == 1) {
      paste0("The table has only 1 row.", suggest_blank_lines(input_spec$input))
    },
    if (has_numeric_header(input_spec$input, roles$trained)) {
      "Row 1 is trained on, but looks like a header. If it is, read the file with header = TRUE."
    },
    if (is_distance_table(input_spec$input, roles$trained)) {
      paste(
        "`x` is square and symmetric with a zero diagonal, and its columns are trained on as",
        "variables. If it holds distances, pass as.dist(x)."
      )
    }
  )
  if (length(notes) > 0) inform(paste(notes, collapse = "\n"))
}
