# Further training of a fitted map.

#' Continue training a map
#'
#' Updates a map's codes with new rows, using the scaling, dimension reduction and distance that the
#' map already has. By default, the previous training rows keep their influence. The map stores the
#' sum of each unit's rows, and every epoch adds these sums to those of the new rows, so the
#' previous rows are not needed.
#'
#' A class that the map has not seen is appended to the levels of its outcome. A column that was
#' constant is trained on once it varies, scaled to match the other columns. The exception is a map
#' with `reduce`, whose reduction cannot gain a column.
#'
#' @inheritParams som_codes
#' @param newdata The new rows, in any form that [predict.som_map()] accepts.
#' @param method `NULL`, a [som_batch()] or a [som_online()]. `NULL` means ten batch epochs with the
#'   map's kernel. A method without a `radius` uses the map's final radius. Online training cannot
#'   use the stored sums, so the influence of the previous rows decays with its learning rate, which
#'   defaults to 0.01 here.
#' @param y,weights `NULL`, a column name or a vector, as in [som_fit()]. `NULL` uses the columns
#'   that had these roles when the map was fitted, if `newdata` has them.
#' @param forget Logical: whether to discard the sums and hits of the previous rows. If the new rows
#'   have no outcome, the units keep their labels even with `forget = TRUE`.
#' @inheritParams som_fit
#' @return The map with updated codes. Its hits count both the new rows and the previous rows, which
#'   stay assigned to their previous BMUs. [som_rows()] and [som_quality()] describe the new rows.
#' @examples
#' map <- som_fit(iris[seq(1, 150, 2), ], c(6, 4))
#' som_continue(map, iris[seq(2, 150, 2), ])
#' @export
som_continue <- function(map, newdata, method = NULL, ..., y = NULL, weights = NULL, forget = FALSE,
                         threads = NULL, progress = NULL) {
  check_dots(...)
  check_map(map)
  check_no_local_models(map, "som_continue()")
  if (missing(newdata) || is.null(newdata)) {
    abort("`newdata` is missing. To train further on the same rows, pass them with forget = TRUE.")
  }
  neighborhood <- get_final_neighborhood(map)
  method <- check_method(method %||% som_batch(epochs = 10, kernel = neighborhood$kernel))
  if (inherits(method, "som_online") && method$kernel != "mexican_hat") {
    method$rate <- method$rate %||% 0.01
  }
  context <- new_context(threads)
  progress <- check_progress(progress)
  forget <- check_flag(forget, "forget")

  extended <- extend_map(map, newdata, y, weights, activate = TRUE, context)
  map <- extended$map
  data <- extended$data
  previous <- if (!forget) {
    get_previous_state(map, context)
  } else if (all(is.na(data$y))) {
    map["labels"]
  }
  source <- new_quantized_source(data$training, context, method)
  codes <- rbind(map$codes, map$outcome_codes)
  radius <- method$radius %||% neighborhood$radius
  trained <- with_shared_threads(
    run_training(method, source, codes, map$grid, radius, context, progress, previous$sums)
  )
  map$training <- list(
    init = "map",
    method = method,
    plan = trained$plan,
    radius = trained$radius
  )
  medoids <- train_medoids(map, trained$codes, data$training, context, previous$sums)
  if (!is.null(medoids)) map$training$medoids <- TRUE
  continued <- finalize_map(
    strip_map(map), medoids %||% trained$codes, data, source$quantized_rows, context, previous
  )
  if (is_untrained(trained$plan)) continued$unit_labels <- map$unit_labels
  continued
}
