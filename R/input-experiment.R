# Converts a SummarizedExperiment, or a subclass such as SingleCellExperiment, to a table with one
# row per cell. Its columns are the features of one assay, followed by those of colData().

# The assays that hold values ready for clustering, most specific first.
preferred_assays <- c("exprs", "logcounts")

is_experiment <- function(x) {
  isS4(x) && methods::is(x, "SummarizedExperiment")
}

# Returns the name of the assay of `x` that `assay` (NULL, a name or an index) selects. Returns NULL
# for the first assay if that has no name.
choose_assay <- function(x, assay, arg) {
  check_installed("SummarizedExperiment", paste0("`", arg, "`"))
  count <- length(SummarizedExperiment::assays(x, withDimnames = FALSE))
  if (count == 0) abort("`", arg, "` has no assay. Add one with assay<-().")
  names <- SummarizedExperiment::assayNames(x) %||% character(count)
  if (is.null(assay)) {
    name <- c(intersect(preferred_assays, names), names)[1]
    return(if (nzchar(name)) name)
  }
  if (!is.numeric(assay)) {
    return(check_choice(assay, setdiff(names, ""), "assay"))
  }
  name <- names[check_count(assay, "assay", 1, count)]
  if (!nzchar(name) && assay > 1) {
    abort_argument(
      "`assay` selects assay ", assay, ", which has no name to find it by in new data. Name it ",
      "with assayNames<-()."
    )
  }
  if (nzchar(name)) name
}

# Returns the assay of `x` for a map that was trained on `trained_assay`, which may be NULL.
match_assay <- function(x, trained_assay, arg) {
  default <- choose_assay(x, NULL, arg)
  if (!is.null(trained_assay) && !trained_assay %in% SummarizedExperiment::assayNames(x)) {
    abort(
      "`", arg, "` has no assay ", quote_text(trained_assay), ", which the map was trained on. ",
      "Add it, or rename the assay with the same values."
    )
  }
  trained_assay %||% default
}

check_no_assay <- function(assay) {
  if (!is.null(assay)) abort_argument("`assay` applies only to a SummarizedExperiment. Omit it.")
}

get_feature_names <- function(x) {
  fill_names(rownames(x), nrow(x))
}

# Returns a data frame for a dense assay. A sparse assay stays a sparse matrix if `keep_sparse` is
# TRUE, and has colData() in the attribute "annotations"; see as_input_columns().
convert_experiment <- function(x, assay, keep_sparse = TRUE) {
  values <- SummarizedExperiment::assay(x, assay %||% 1L, withDimnames = FALSE)
  features <- get_feature_names(x)
  annotations <- Filter(is.atomic, as.list(SummarizedExperiment::colData(x)))
  names(annotations) <- make.unique(c(features, names(annotations)))[-seq_along(features)]
  if (is_sparse(values) && keep_sparse) {
    table <- Matrix::t(as_standard_matrix(values))
    dimnames(table) <- list(colnames(x), features)
    attr(table, "annotations") <- list2DF(annotations, ncol(x))
    return(table)
  }
  values <- t(as.matrix(values))
  dimnames(values) <- NULL
  columns <- lapply(seq_along(features), function(index) values[, index])
  table <- list2DF(c(stats::setNames(columns, features), annotations), ncol(x))
  if (is.null(colnames(x))) table else structure(table, row.names = colnames(x))
}

# Converts `newdata` if it is a SummarizedExperiment, and returns any other unchanged.
convert_experiment_newdata <- function(newdata, preprocessor, arg = "newdata") {
  if (!is_experiment(newdata)) {
    return(newdata)
  }
  assay <- match_assay(newdata, preprocessor$assay, arg)
  convert_experiment(newdata, assay, keep_sparse = is.null(preprocessor$derived))
}

# Converts `vars` to names. Its default, numbers and flags refer to the features only.
resolve_feature_vars <- function(vars, features) {
  if (is.list(vars)) {
    return(lapply(vars, resolve_feature_vars, features))
  }
  if (is.character(vars) || is.factor(vars)) {
    return(vars)
  }
  features[find_vars(vars %||% features, list(name = features, origin = features, arg = "x"))]
}

# Returns `x` with the values of `table`, a modified convert_experiment(x, assay), at the column
# `positions`.
replace_experiment_values <- function(x, assay, table, positions) {
  values <- SummarizedExperiment::assay(x, assay %||% 1L, withDimnames = FALSE)
  features <- positions[positions <= nrow(x)]
  values[features, ] <- if (is_sparse(table)) {
    Matrix::t(table[, features, drop = FALSE])
  } else {
    t(as.matrix(table[features]))
  }
  if (is.data.frame(table)) {
    sources <- which(vapply(as.list(SummarizedExperiment::colData(x)), is.atomic, NA))
    for (position in setdiff(positions, features)) {
      x[[sources[[position - nrow(x)]]]] <- table[[position]]
    }
  }
  SummarizedExperiment::`assay<-`(x, assay %||% 1L, withDimnames = FALSE, value = values)
}
