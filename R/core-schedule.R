# Schedules for the neighborhood radius and the learning rate.

# Accepts NULL, a constant, c(from, to), or one value per epoch if `epoch_count` is not NULL.
check_schedule <- function(values, arg, epoch_count, maximum = Inf) {
  if (is.null(values)) {
    return(NULL)
  }
  if (!is.numeric(values) || !all(is.finite(values))) {
    abort("`", arg, "` must be NULL or finite numbers, not ", format_invalid_value(values), ".")
  }
  invalid <- values[values < 0 | values > maximum]
  if (length(invalid) > 0) {
    abort(
      "`", arg, "` cannot be ", invalid[1], ". The nearest valid value is ",
      min(max(invalid[1], 0), maximum), "."
    )
  }
  if (!length(values) %in% c(1, 2, epoch_count)) {
    abort(
      "`", arg, "` has ", format_count(length(values), "value"), ". Give one, or c(from, to)",
      if (length(epoch_count) > 0) {
        paste0(", or one for each of the ", format_count(epoch_count, "epoch"))
      },
      "."
    )
  }
  as.double(values)
}

# `min_value` replaces an end point of 0 in decays that cannot reach 0; see train/schedule.h.
new_schedule <- function(values, decay, steps, min_value = 0.3) {
  ends <- as.double(values[c(1, length(values))])
  list(
    ends = ends, decay = match(decay, decay_names), steps = as.double(steps), min_value = min_value
  )
}

min_rate <- 0.001

# Returns the values of a schedule with `steps` steps at the step indices `at`.
get_schedule_values <- function(values, decay, steps, at = seq_len(steps), ...) {
  if (length(values) == steps) {
    return(values[at])
  }
  evaluate_schedule(new_schedule(values, decay, steps, ...), as.double(at))
}
