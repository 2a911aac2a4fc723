# predict() for every form of `newdata`.

#' Map rows to their best matching units
#'
#' Finds the BMU of each row and returns the unit, its distance, or a value derived from it.
#'
#' @section Outcomes:
#' The class of a unit is the most frequent class among its training rows. Its probabilities are the
#' class proportions after adding a prior with the weight of half a row, distributed like the
#' classes of the surrounding units. No probability is therefore 0, and neighbors break ties.
#'
#' For a numeric outcome, the value of a unit is the mean of its rows, shrunk toward the mean of the
#' surrounding units. The amount of shrinkage minimizes the leave-one-out error on the training
#' rows. A unit without rows is interpolated from the two labeled units with the nearest codes.
#'
#' A map fitted with `supervise = "metric"` instead predicts from the local models of a row's
#' nearest units; see [supervised].
#'
#' A row with at most half of its values fits many units. Its probabilities, class and value are
#' averaged over the units, each weighted by its training rows and by how well its code matches the
#' observed values.
#'
#' @section The embedding:
#' The units are first moved from their grid positions, so that their distances in the plane agree
#' better with those between their codes. This widens the gaps between groups of rows. A wrapped
#' grid, a chain or a block is laid out from its codes alone. Each row is then placed at a weighted
#' mean of the positions of its nearest units, at most 8. The position is a continuous function of
#' the row and does not depend on other rows, so embeddings from one map are comparable. Adjacent
#' units are about 1 apart. Use 400 or more units for a detailed picture of many rows.
#'
#' @section Checks of new rows:
#' Every function that takes `newdata` warns if most rows lie far outside the training range, as
#' they do in other units: by over five times the width of a column's range, or below 1/20 of its
#' smallest magnitude. With fewer than five rows, most of the values must be that far. The warning
#' names the columns, and has the class `somatlas_warning_range`. A message counts the rows in which
#' under a quarter of the trained columns are observed.
#'
#' @param object A map from [som_fit()].
#' @param newdata A data frame or matrix with the map's columns, or a numeric vector for one row.
#'   For a map of a [dist] object, each row contains its distances to the training rows. Columns are
#'   matched by name, or by position if either side has no names. Other columns are ignored. `NULL`
#'   means the training rows. `predict()`, `som_rows()` and `som_quality()` also accept a table in
#'   [parts][som_parts()] or a Spark table.
#' @param type String: what to return for each row.
#'   * `"unit"`: the index of the BMU. Ties go to the lowest index.
#'   * `"distance"`: the distance to the BMU's code, in scaled units.
#'   * `"neighbors"`: an integer matrix of the `k` nearest units, nearest first. Ties go to the
#'     lowest index.
#'   * `"distances"`: a matrix of the distances to all codes, with one column per unit. For the
#'     training rows, this and `"neighbors"` need `newdata` whenever `"position"` does.
#'   * `"position"`: a matrix of continuous `x` and `y` coordinates within the BMU's cell. The
#'     offset toward each adjacent unit reflects how far the row lies toward that unit's code. This
#'     needs `newdata` if the map was trained on over 2,000 rows or 100,000 values.
#'   * `"embedding"`: a matrix of `x` and `y` coordinates that vary smoothly across units; see
#'     below. It needs `newdata` whenever `"position"` does.
#'   * `"code"`: a matrix with the BMU's code, in original units.
#'   * `"cluster"`: the BMU's cluster, after [som_cluster()].
#'   * `"class"`: a factor with the BMU's most probable class.
#'   * `"prob"`: a matrix with the probability of each class.
#'   * `"value"`: the BMU's value of a numeric outcome; for several, a matrix.
#'
#'   The default is `"class"` or `"value"` if the map has an outcome, and otherwise `"unit"`.
#' @param ... Must be empty.
#' @param k Whole number, at most the number of units: how many neighbors `type = "neighbors"`
#'   returns.
#' @param layers `NULL`, or a character or numeric vector: the layers to compare, on a map fitted
#'   with a list in `vars`. The columns of the other layers count as missing, and `newdata` need not
#'   have them. `type = "code"` then estimates them.
#' @param each `NULL`, or a callback function that receives the results for each of the
#'   [parts][som_parts()] in turn. The results are then not collected.
#' @param filename `NULL` or a string: for the cells of a raster, the file to write the result to,
#'   block by block. Its extension selects the format.
#' @param overwrite Logical: whether `filename` may be replaced.
#' @param wopt `NULL`, or a named list of options for writing, such as `datatype` and `gdal`; see
#'   [terra::writeRaster()].
#' @param threads Whole number or `NULL`: as in [som_fit()].
#' @return A vector or a matrix with one element or row for each row of `newdata`, in order, named
#'   by the id column or the row names. A row without any usable value gets `NA`. For a Spark table,
#'   the same table with additional columns; see [som_parts()]. For the cells of a raster, a
#'   raster; see [rasters].
#' @examples
#' map <- som_fit(iris[-(1:3), ], c(6, 4))
#' predict(map, iris[1:3, ])
#' predict(map, iris[1:3, ], "position")
#' predict(map, iris[1:3, ], "neighbors", k = 3)
#'
#' labeled <- som_fit(Species ~ ., iris, c(6, 4))
#' predict(labeled, iris[c(1, 71, 150), ], "prob")
#' @export
predict.som_map <- function(object, newdata = NULL, type = NULL, ..., k = 2, layers = NULL,
                            each = NULL, filename = NULL, overwrite = FALSE, wopt = NULL,
                            threads = NULL) {
  check_dots(...)
  check_map(object, "object")
  type <- add_neighbor_count(check_prediction_type(type, object), k, !missing(k), object)
  check_each_callback(each, newdata)
  output <- check_raster_output(newdata, object$recipe, filename, overwrite, wopt)
  object$recipe <- select_layers(object$recipe, layers, newdata)
  if (type == "embedding") attr(type, "layout") <- lay_out_units(object, new_context(threads))
  if (is_spark(newdata)) {
    return(append_spark_results(object, newdata, type, threads))
  }
  mostly_missing_count <- 0
  predict_partition <- new_partition_predictor(function(data, context) {
    prediction <- predict_rows(object, data, type, context)
    mostly_missing_count <<- mostly_missing_count + prediction$mostly_missing_count
    prediction
  })
  on.exit(if (is.null(layers)) inform_mostly_missing_rows(mostly_missing_count))
  if (!is.null(output)) {
    return(predict_raster(object, newdata, type, predict_partition, output, threads))
  }
  if (!is.null(each)) {
    mapper <- function(...) name_predictions(predict_partition(...)[[1]])
    return(for_each_partition(object, newdata, mapper, each, threads))
  }
  predictions <- map_reduce_newdata(object, newdata, predict_partition, c, threads = threads)
  name_predictions(bind_predictions(predictions))
}

# Returns a mapper for consecutive partitions in this process. Its value is a list of one element:
# the result of `predict(data, context)` with the `row_numbers` in the whole table. Automatic row
# names continue across partitions, as in rbind().
new_partition_predictor <- function(predict) {
  offset <- 0
  function(partition, job, context) {
    prediction <- predict(partition$data, context)
    row_count <- NROW(prediction$values)
    prediction$row_numbers <- if (row_count > 0) (offset + 1):(offset + row_count)
    if (offset > 0 && identical(prediction$names, seq_len(row_count))) {
      prediction$names <- prediction$row_numbers
    }
    offset <<- offset + row_count
    list(prediction)
  }
}

bind_predictions <- function(predictions) {
  if (length(predictions) == 1) {
    return(predictions[[1]])
  }
  has_names <- any(vapply(predictions, function(x) !is.null(x$names), NA))
  list(
    values = bind_values(lapply(predictions, `[[`, "values")),
    names = if (has_names) unlist(lapply(predictions, function(x) x$names %||% x$row_numbers))
  )
}

name_predictions <- function(prediction) {
  prediction <- copy_deeply(prediction)
  values <- prediction$values
  if (is.matrix(values)) rownames(values) <- prediction$names else names(values) <- prediction$names
  values
}

check_prediction_type <- function(type, map) {
  outcome_types <- get_outcome_types(map)
  types <- c(
    "unit", "distance", "neighbors", "distances", "position", "embedding", "code", "cluster",
    "class", "prob", "value"
  )
  type <- check_choice(type %||% c(outcome_types, "unit")[1], types, "type")
  if (type == "cluster" && is.null(map$clusters)) {
    abort("type = \"cluster\" needs a map with clusters. Call som_cluster() first.")
  }
  outcome_types <- outcome_types %||% if (!is.null(map$unit_labels)) "class"
  if (type %in% setdiff(c("class", "prob", "value"), outcome_types)) {
    abort(
      "type = ", quote_text(type), " needs a map fitted with ",
      if (type == "value") "numbers" else "classes", " in `y`.",
      if (!is.null(outcome_types)) {
        paste0(" For this map, use ", format_list(outcome_types, last = "or"), ".")
      }
    )
  }
  type
}
