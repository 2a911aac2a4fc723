# Online (sequential) training: its settings, its plan and the loop over chunks of steps.

#' Online training
#'
#' Settings for Kohonen's sequential algorithm, for the `method` argument of [som_fit()]. Each step
#' takes one row `x` and finds its BMU. Every code `w` then moves by `rate * h * (x - w)`, where `h`
#' is the neighborhood weight at the grid distance between its unit and the BMU. Columns in which
#' the row is missing are not updated. A radius of 0 gives plain competitive learning. The Gaussian
#' and the Mexican hat are truncated at ten times the radius, where they are below 1e-19.
#'
#' Weighted rows are presented in proportion to their weights. With `order = "given"`, integer
#' weights repeat each row that many times, provided that `steps` is at least their sum.
#'
#' @inheritSection som_batch Default radius
#' @param steps Whole number or `NULL`: the number of rows to present. `NULL` means 500 per unit, or
#'   the number of rows if that is larger. 0 returns the initial map.
#' @param rate Numeric or `NULL`: the learning rate, from 0 to 1, as one number or `c(from, to)`.
#'   `NULL` means `c(0.2, 0.01)`.
#' @param radius Numeric or `NULL`: the neighborhood radius in grid steps, as one number or
#'   `c(from, to)`.
#' @param kernel String: the neighborhood function. Any kernel of [som_batch()], or `"mexican_hat"`,
#'   which is `(1 - g^2 / r^2) * exp(-g^2 / (2 * r^2))` at grid distance `g` and radius `r`. The
#'   Mexican hat repels more than it attracts, so it suits short runs that sharpen a fitted map, and
#'   its default `rate` is lowered to keep training stable.
#' @param decay String: how the rate and the radius change during training; see [som_batch()].
#' @param order String: `"random"` shuffles the rows for each pass over the data; `"given"` keeps
#'   their order.
#' @param batch_size Whole number: the number of rows whose BMUs are found together, before their
#'   updates are applied in order.
#' @param ... Must be empty.
#' @return An object of class `som_method`, for [som_fit()].
#' @examples
#' colors <- matrix(runif(600), ncol = 3)
#' som_fit(colors, c(10, 10), scale = "none", init = "random", method = som_online(steps = 5000))
#' @export
som_online <- function(steps = NULL, rate = NULL, radius = NULL, kernel = "gaussian",
                       decay = "exponential", order = c("random", "given"), batch_size = 1, ...) {
  check_dots(...)
  structure(
    list(
      steps = if (!is.null(steps)) check_count(steps, "steps", 0, 1e15),
      rate = check_schedule(rate, "rate", NULL, 1),
      radius = check_schedule(radius, "radius", NULL),
      kernel = check_choice(kernel, neighborhood_names, "kernel"),
      decay = check_choice(decay, decay_names, "decay"),
      order = check_choice(order, c("random", "given"), "order"),
      batch_size = check_count(batch_size, "batch_size", 1)
    ),
    class = c("som_online", "som_method")
  )
}

# Resolves the defaults of `method`, and returns the `steps`, `radius` and `rate` of the run.
plan_online_steps <- function(method, grid, view, radius) {
  unit_count <- count_units(grid)
  steps <- method$steps %||% max(500 * unit_count, count_rows(view))
  rate <- c(0.2, 0.01)
  if (method$kernel == "mexican_hat") {
    # A unit that is never the BMU is repelled at every step. This bounds its total displacement.
    rate <- rate * min(1, 2 * unit_count / (max(steps, 1) * (1 + 2 * pi * max(radius)^2)))
  }
  list(steps = steps, radius = radius, rate = method$rate %||% rate)
}

# Runs `plan` on the rows of `view`. Returns the updated `codes` (columns by units) and `history`.
train_online <- function(view, codes, grid, method, plan, context, progress, history) {
  draw_rows <- new_row_sampler(view, method$order, plan$steps)
  # A chunk is long enough to amortize the setup of the C call, short enough for regular progress
  # updates, and a multiple of `batch_size`.
  chunk_size <- min(262144, max(8192, 2e9 %/% length(codes)), max(ceiling(plan$steps / 10), 500))
  chunk_size <- ceiling(chunk_size / method$batch_size) * method$batch_size
  bar <- new_progress(progress, plan$steps)
  on.exit(bar$close())
  state <- list(
    kernel = match(method$kernel, neighborhood_names),
    radius = new_schedule(plan$radius, method$decay, plan$steps),
    rate = new_schedule(plan$rate, method$decay, plan$steps, min_rate),
    batch_size = method$batch_size,
    done = 0
  )
  while (state$done < plan$steps) {
    step_count <- min(chunk_size, plan$steps - state$done)
    codes <- run_online_steps(select_rows(view, draw_rows(step_count)), codes, grid, state, context)
    if (is.null(codes)) {
      abort("The codes diverged with the Mexican hat kernel. Use a lower `rate` or fewer `steps`.")
    }
    state$done <- state$done + step_count
    history <- record_error(history, state$done, codes, context)
    bar$advance(step_count)
  }
  list(codes = codes, history = history)
}
