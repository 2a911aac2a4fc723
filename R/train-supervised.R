# The help page of supervised maps.

#' Maps that predict an outcome
#'
#' `som_fit(supervise = "metric")` learns which columns predict the outcome, trains an ordinary map
#' in that metric, and gives each unit a small regression model. It works for classes and numbers,
#' with categories, missing values and row weights, and its time is linear in the number of rows. It
#' uses no random numbers. The result is a map that plots like any other.
#'
#' @section Method:
#' 1. Ridge regression scores of the outcome are appended to the scaled columns. Of more than 100
#'    columns, the 70 that correlate most with the outcome and 40 principal components are used.
#' 2. Neighborhood components analysis learns a weight for each column and score, on a sample. The
#'    weighted features are reduced to at most 32 principal components, in which the map is trained
#'    and distances are reported. Missing values are imputed first, as in [som_reduce()].
#' 3. Each unit gets a ridge regression on the rows near it. A row's prediction is the
#'    distance-weighted mean of the models of its 24 nearest units.
#' 4. Five-fold cross-validation chooses the penalties and the distance weights, and calibrates the
#'    class probabilities. Numeric predictions are limited to the range of the training outcome.
#'
#' If a row lacks relevant values, its prediction is averaged over plausible values for them. Rows
#' without an outcome shape the map but not the metric or the models.
#'
#' @section Relevance:
#' `print()`, `summary()` and `plot(map, "relevance")` show each variable's relevance: the mean
#' squared change in the predictions when it alone is replaced by its value in another training row,
#' as a fraction of the sum over all variables. Of more than 1,000 variables, those with the least
#' weight in the metric get 0. Correlated columns can divide their relevance in any proportion, so a
#' low value does not show that a column is unrelated to the outcome.
#'
#' @section Several outcomes:
#' With any value of `supervise`, `cbind(a, b) ~ .` fits several numeric outcomes, which count
#' equally whatever their units. Each may have missing values. `predict()` returns a matrix,
#' [som_rows()] has the columns `.pred_a` and `.pred_b`, and [som_units()] has `value_a` and
#' `value_b`.
#'
#' @section Limits:
#' * `supervise = "metric"` cannot be combined with `reduce` or a `distance` other than Euclidean.
#' * [som_units()] and the `"classes"` view summarize each unit's own rows, so they can differ from
#'   the prediction for a row in that unit.
#' * [som_continue()], [som_grow()], [som_lvq()] and [som_write()] reject such a map. Refit it, and
#'   store it with [saveRDS()]. [as_kohonen()] keeps its BMUs, but kohonen predicts from unit means.
#' * On [parts][som_parts()], the local models take one more pass.
#'
#' @seealso [som_model()] and [step_som()] for tidymodels
#' @examples
#' map <- som_fit(Species ~ ., iris, supervise = "metric")
#' map
#' predict(map, iris[c(1, 71, 150), ], "prob")
#' plot(map, "relevance")
#'
#' cars <- som_fit(cbind(mpg, qsec) ~ ., mtcars, supervise = "metric")
#' predict(cars, mtcars[1:3, ])
#' @name supervised
NULL
