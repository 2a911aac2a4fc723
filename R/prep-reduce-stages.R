# The stages of a reduction: applying and validating them. Saved maps store these fields:
#
#   dims        the number of output columns
#   mean        linear stages: the column means, which are subtracted
#   weights     linear stages: a matrix of outputs (or bands, with `targets`) by columns
#   targets     random projections: the output that each weight contributes to
#   shift       random projections: a constant added to each output
#   landmarks   kernel stages: a matrix of columns by landmarks
#   mass        kernel stages: the weight of each landmark
#   widths      kernel stages: the bandwidth at each landmark
#   places      kernel stages: the output coordinates, as a matrix of landmarks by outputs

# `directions` is a matrix of columns by outputs. Constant data has none, so the first axis is used
# to give training one column.
new_linear_stage <- function(mean, directions) {
  if (ncol(directions) == 0) directions <- cbind(as.double(seq_along(mean) == 1))
  list(mean = mean, weights = t(directions), dims = ncol(directions))
}

apply_linear <- function(stage, view, context) {
  out <- project_rows(view, stage$mean, stage, context)
  if (is.null(stage$shift)) out else out + rep(stage$shift, each = nrow(out))
}

# Transforms all stored rows of `view`, and returns a view with the same row selection and weights.
apply_stages <- function(stages, view, context) {
  original <- view
  view <- copy_row_selection(view, NULL)
  for (stage in stages) {
    values <- if (is.null(stage$landmarks)) {
      apply_linear(stage, view, context)
    } else {
      compute_affinity_means(set_metric(view, NULL), stage, context)
    }
    view <- as_matrix_view(values)
  }
  copy_row_selection(view, original)
}

# `limited_by` names what determines `max_dims`, for the error message.
check_dims <- function(dims, max_dims, limited_by) {
  if (isTRUE(dims > max_dims)) {
    abort("`dims` is ", dims, ", but the data's ", limited_by, " allow ", max_dims, " at most.")
  }
  dims
}

# Validates a stage with `column_count` input columns, and returns its output column count.
validate_stage <- function(stage, column_count) {
  validate_list(stage)
  validate_integers(stage$dims, 1, 1, 10000)
  if (!is.null(stage$landmarks)) {
    validate_doubles(stage$landmarks, c(column_count, NA), -max_value, max_value)
    count <- ncol(stage$landmarks)
    validate_doubles(stage$mass, count, 0, 1)
    validate_nonnegative(stage$widths, count)
    validate_doubles(stage$places, c(count, stage$dims))
    return(stage$dims)
  }
  validate_doubles(stage$mean, column_count)
  validate_doubles(stage$weights, c(if (is.null(stage$targets)) stage$dims else NA, column_count))
  if (!is.null(stage$targets)) {
    validate_integers(stage$targets, length(stage$weights), 1, stage$dims)
  }
  if (!is.null(stage$shift)) validate_doubles(stage$shift, stage$dims)
  stage$dims
}
