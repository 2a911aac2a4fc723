# som_fit(): validates the arguments, then preprocesses, initializes, trains and finalizes.

#' Fit a self-organizing map
#'
#' Maps the rows of a table to a grid of units, so that similar rows have nearby units. By default
#' it chooses the grid size, scales the numeric columns and handles missing values. See
#' [somatlas-package] for the terms unit, code and BMU.
#'
#' @section Columns:
#' By default a map is trained on the numeric and logical columns, and on ordered factors as the
#' ranks 1, 2, ... of their levels. The other columns are kept as annotations, for labels and joins.
#' So are the numeric columns below, if they have both a typical name, in a common language, and
#' typical values. One message reports them, and `print()` lists them. To train on one, name it in
#' `vars` or in a formula.
#'
#' | role | names such as | values |
#' |---|---|---|
#' | row numbers | no header (`X`, `V1`, `...1`), `row`, `index` | distinct or counting integers |
#' | identifier | `id`, `customer_id`, `subject`, `order_no` | integers |
#' | codes | `zip`, `postcode`, `country_code` | integers |
#' | calendar year | `year`, `fiscal_year` | integers from 1700 to 2110 |
#' | date | `date`, `timestamp`, `created_at` | spreadsheet serials, yyyymmdd or Unix time |
#' | result of a map | `.unit`, `.x`, `.cluster` | any |
#'
#' Some values suffice under any name that does not state a measurement: a first column that counts
#' from 0 or 1, consecutive numbers from 1,000 up, distinct numbers of one length of 8 or more
#' digits, integers from 1900 to 2035, yyyymmdd, and regular spreadsheet dates or Unix times.
#'
#' A long table, with one column of values for several variables, gets a message.
#'
#' An ordered factor that identifies groups, as in nlme's data, is also an annotation. Constant
#' columns and columns without any value have no effect. An infinite value is an error. So is a text
#' column of measurements, such as `"12,5"` or `"45%"`, but not one of codes (`"00601"`) or bands
#' (`"1"`, `"2"`, `"3+"`).
#'
#' A factor or character column is trained on as a categorical variable if `vars` or a formula names
#' it, or if the table has no numeric column to train on and more such columns than ordered ones. A
#' formula's dot includes it unless nearly every row has its own value. It can have up to 1,000
#' levels. Its codes are the proportions of its levels, and it has the same weight as one scaled
#' numeric column.
#'
#' A number with a class is converted by its `as.double()` method, and the user-defined missing
#' values of SPSS files are missing. Dates and times are trained on only if they are named, and new
#' rows must then have the same class.
#'
#' @section Single-cell experiments:
#' A `SummarizedExperiment` or `SingleCellExperiment` is read as a table with one row per cell. Its
#' columns are the features of one `assay`, dense or sparse, and then the vectors in `colData`. By
#' default all features are trained on, and numbers or flags in `vars` select among them. Every
#' function that takes `newdata` accepts such an object, and [augment()][augment.som_map] adds the
#' results to its `colData`.
#'
#' @section Automatic scaling:
#' With `scale = NULL`, a layer of at least 5 numeric columns gets `"shared"` if they seem to have
#' one unit, as spectra, pixels and cytometry markers do. That is so in two cases:
#'
#' * The largest standard deviation is at most 3 times the median one, and the ranges of 90% of the
#'   columns contain the median of all values.
#' * There are at least 20 columns, and the median correlation of adjacent ones is at least 0.95.
#'
#' The exceptions are ratings on one short scale, and curves with a smooth part of very low
#' variance, which one divisor would erase.
#'
#' Let s be a column's interquartile range divided by 1.349 (from wider quantiles if that is 0). A
#' column has a heavy tail if its standard deviation is at least 1.5 s. If half of the columns do,
#' as raw counts do, the tests above also apply to `asinh(x / c)`, where c is twice the median s.
#' Every other layer gets `"sd"`, and a heavy-tailed column without a `transform` first becomes
#' `asinh((x - median) / s)`, unless it holds whole numbers within a range of 10. Quantiles,
#' correlations and the moments of compressed columns are estimated from 1,000 to 20,000 rows.
#'
#' In a table of over 200 rows, isolated extreme values take no part in these choices or in the
#' initial map. Such a value lies outside the central 99% of its column by more than the width of
#' that interval. If they raise a column's standard deviation by 20%, it is compressed with s set to
#' 5 standard deviations of its other values, which leaves those nearly unchanged.
#'
#' `print()` states both choices. Any `scale` turns both off, and `transform = "none"` turns off the
#' compression.
#'
#' @section Missing values:
#' Distances use the observed columns of a row and are rescaled to the full number of columns. A
#' row without any usable value has no effect on the map, and its unit is `NA`.
#'
#' @section Distances:
#' | `distance` | between a row x and a code w |
#' |---|---|
#' | `"euclidean"` | `sqrt(sum((x - w)^2))` |
#' | `"manhattan"` | `sum(abs(x - w))` |
#' | `"chebyshev"` | `max(abs(x - w))` |
#' | `"cosine"` | 1 minus the cosine of their angle; a row of zeros has no unit |
#' | `"correlation"` | `1 - cor(x, w)`; a row of equal values has no unit |
#' | `"tanimoto"` | `1 - sum(x * w) / sum(x^2 + w^2 - x * w)` |
#'
#' The distance determines the BMUs. The update is the same for every distance: codes become, or
#' move toward, means of the rows. The mean is the optimal code for Euclidean distance. For
#' Manhattan and Chebyshev distance it approximates the median and the midrange. For cosine and
#' correlation distance only its direction matters, and rows with a larger norm have more
#' influence, so normalize the rows if they should count equally. For Tanimoto distance on binary
#' data, it is the proportion of rows that have each feature. Cosine, correlation and Tanimoto
#' distance compare whole rows, so they keep constant columns.
#'
#' With several layers, the squared distances of the layers are summed. Each layer's distance is
#' first divided by the root mean square distance from the rows to their mean. For non-Euclidean
#' distances, this is estimated from up to 20,000 rows.
#'
#' @section Limits:
#' A grid has at most 1,000,000 units and a codebook at most 250,000,000 values. Absolute values
#' can be up to 1e280. With cosine, correlation or Tanimoto distance, or with layers that have
#' different distances, the limit is 1e100 after scaling.
#'
#' Sparse and dense input can round differently. A sparse row with over 10,000 zeros may get another
#' BMU than its dense copy if two distances agree to about 14 digits. Online training on sparse rows
#' may also break ties that are exact for dense rows.
#'
#' @param x A data frame, a numeric matrix or vector, a matrix of any class in the Matrix package,
#'   a [dist] object, a [raster][rasters], a table in [parts][som_parts()] or a Spark table. Sparse
#'   matrices stay sparse. A Euclidean `dist` object of up to 100 dimensions is converted to
#'   coordinates by classical multidimensional scaling, and any other gives a relational map
#'   (see [som_distance()]). New rows are then given as distances to the training rows.
#' @param formula A formula, with the outcome (if any) on the left. Terms such as `log(x)` are also
#'   applied to new rows, with the constants that they had in the fit.
#' @param data A data frame, a table in parts or a Spark table with the formula's columns.
#' @param grid `NULL`, two whole numbers (the columns and rows of a hexagonal sheet) or a
#'   [som_grid()]. The default is a hexagonal sheet of about `5 * sqrt(n)` units, at most 1,600. Its
#'   aspect ratio is that of the standard deviations of the first two principal components, at most
#'   2 to 1.
#' @param y `NULL`, a column name, or a factor, character or numeric vector: the outcome. Its column
#'   is not trained on, nor is any column with the same values. Several numeric outcomes are given
#'   as a matrix, as column names, or as `cbind(a, b)` on the left of a formula.
#' @param ... For a formula, the other arguments. Otherwise must be empty.
#' @param vars `NULL`, or a character, numeric or logical vector: the columns to train on. A named
#'   list of such vectors defines layers, which have equal weight whatever their column count.
#' @param id `NULL` or a string: the column that identifies the rows. By default, the row names.
#' @param weights `NULL`, a column name or a numeric vector: the weight of each row in scaling and
#'   training. Integer weights are equivalent to repeated rows. Hits and quality measures count each
#'   row once.
#' @param importance `NULL`, or a numeric vector that is named by columns or layers or has one value
#'   per trained column: factors on their terms in the distance (on the squared terms, where squares
#'   are summed). A column with importance 0 appears in results but does not affect training.
#' @param supervise `"metric"`, or a number of at least 0 and below 1. `"metric"` learns the
#'   distance from the outcome and predicts from local models; see [supervised]. A number is the
#'   outcome's fraction of the squared distance during training. After training, all rows are mapped
#'   without the outcome.
#' @param scale `NULL` or a character vector: how columns are scaled. The same scaling is applied to
#'   new rows. `NULL` chooses as described under Automatic scaling. One string applies to all
#'   columns. Values named by column or layer apply to those, and the other columns get the one
#'   unnamed value, or else `"sd"` (`"none"` where that is the default).
#'   * `"sd"`: by mean and standard deviation.
#'   * `"shared"`: by each column's mean, and one divisor for all columns of a layer: the root mean
#'     square of their standard deviations. Use it for columns that have the same unit.
#'   * `"range"`: to the range 0 to 1.
#'   * `"robust"`: by the median, and the interquartile range divided by 1.349.
#'   * `"rank"`: to ranks from 0 to 1, interpolated between up to 2,048 stored values. Without
#'     `weights`, ranks and quartiles are estimated from at most 20,000 values per column.
#'   * `"none"`: the default for sparse input, for cosine, correlation and Tanimoto distance, and
#'     for the transforms `"hellinger"` and `"chisq"`.
#' @param transform `NULL`, a string or a [som_transform()]: a transform of all trained numeric
#'   columns, which precedes scaling. `"none"`, `"log"`, `"sqrt"` and `"asinh"` apply to each value,
#'   and `"hellinger"` and `"chisq"` to whole rows of counts. A vector or list named by column or
#'   layer applies to those only. A two-way [table] gets `"chisq"`, unless `scale` or `distance` is
#'   given.
#' @param reduce `NULL` or a [som_reduce()].
#' @param distance Character vector: one of the distances below, or one for each layer, in order or
#'   by name. For whole rows also `"dtw"`, `"bray"`, a [som_distance()] or a function of two
#'   matrices that returns the distances between their rows.
#' @param init The initial codes, in one of three forms. A string: `"pca"` (a regular grid on the
#'   leading principal components), `"sample"` (random rows) or `"random"` (uniform over each
#'   column's range). A numeric matrix with one row per unit, in original units. A fitted map, whose
#'   codes are interpolated if `grid` differs from its grid.
#' @param method A [som_batch()] or a [som_online()].
#' @param threads Whole number or `NULL`: the maximum number of threads; see [somatlas-package]. It
#'   has no effect on the result.
#' @param progress Logical or `NULL`: whether to show a progress bar. By default it is shown in
#'   interactive sessions, for fits that take over about two seconds.
#' @param cluster `NULL`, or a cluster from the parallel package whose workers read the parts. See
#'   [som_parts()].
#' @param checkpoint `NULL` or a string: a file from which an interrupted fit to parts can resume.
#'   See [som_parts()].
#' @param skip_totals Logical: whether to exclude a row that holds the sums of the other rows, and a
#'   row of means beside it at the end. Such a row keeps its index in the results, and its unit is
#'   `NA`. In a table of over 10,000 rows, it must be at the start or the end.
#' @param keep_rows Logical: if `FALSE`, the map stores no id, annotation, per-row result or sampled
#'   row, also after further training, and functions that need rows ask for `newdata`. Ranks are
#'   then interpolated between a few dozen quantiles. The map still stores the sum of each unit's
#'   rows, which equals the row if a unit has only one, so use a coarse grid for confidential data.
#' @param assay `NULL`, a string or a whole number: the assay of a `SummarizedExperiment` to train
#'   on, and to read from new data. The default is `"exprs"`, `"logcounts"`, or else the first.
#' @param rows String: for a raster, whether its `"cells"` or its `"layers"` are the rows; see
#'   [rasters].
#' @return A map: a plain list of class `som_map`, which [saveRDS()] can store. It contains the
#'   codes, the results for each row, the untrained columns, and a sample of up to 2,000 rows and
#'   100,000 values. A map fitted to parts has no per-row results or untrained columns.
#' @seealso [plot.som_map()], [predict.som_map()], [som_rows()], [som_quality()], [som_continue()]
#' @examples
#' map <- som_fit(countries, id = "iso3")
#' map
#' plot(map)
#'
#' som_fit(Species ~ ., iris, c(6, 4), supervise = 0.5)
#' som_fit(iris, vars = list(size = 1:4, kind = "Species"), importance = c(kind = 0.5))
#' som_fit(eurodist, c(5, 4))
#' @export
som_fit <- function(x, ...) {
  # A named formula need not come first, as in iris |> som_fit(formula = Species ~ .).
  if ("formula" %in% ...names()) UseMethod("som_fit", ~.) else UseMethod("som_fit")
}

#' @rdname som_fit
#' @export
som_fit.default <- function(x, grid = NULL, y = NULL, ..., vars = NULL, id = NULL, weights = NULL,
                            importance = NULL, supervise = 0, scale = NULL, transform = NULL,
                            reduce = NULL, distance = "euclidean", init = "pca",
                            method = som_batch(), threads = NULL, progress = NULL, cluster = NULL,
                            checkpoint = NULL, skip_totals = TRUE, keep_rows = TRUE,
                            assay = NULL, rows = "cells") {
  check_dots(...)
  if (missing(x)) {
    abort("`x` is missing. Supply a data frame or a matrix, as in som_fit(iris).")
  }
  settings <- new_fit_settings(
    grid, importance, check_supervise(supervise, y), scale, transform, reduce, distance, init,
    method, keep_rows
  )
  settings <- resolve_supervision(settings)
  context <- new_context(threads)
  progress <- check_progress(progress)
  arguments <- list(vars = vars, id = id, y = y, weights = weights)
  arguments$skip_totals <- check_flag(skip_totals, "skip_totals")
  if (is_experiment(x)) arguments$assay <- assay else check_no_assay(assay)
  arguments$rows <- check_raster_rows(rows, x, cluster)
  fit_input <- resolve_dissimilarity(as_fit_input(x, arguments, settings, context))
  check_partition_arguments(fit_input, cluster, checkpoint)

  checkpoint <- open_checkpoint(
    checkpoint, fit_input$data, c(fit_input$arguments, fit_input$settings)
  )
  pass_count <- 3 + (settings$method$epochs %||% 1)
  executor <- open_executor(fit_input$data, threads, cluster, progress, pass_count, checkpoint)
  on.exit(close_executor(executor))
  map <- with_shared_threads(
    with_checkpoint_hint(executor, fit_map(executor, fit_input, context, progress))
  )
  delete_checkpoint(checkpoint)
  limit_explained_by_dist(map, fit_input$distances, context)
}

# Returns the validated model arguments of som_fit(), and the `init_codes` of get_init_codes().
# `importance` and `distance` depend on the columns, so new_column_design() validates them.
new_fit_settings <- function(grid, importance, supervise, scale, transform, reduce, distance, init,
                             method, keep_rows) {
  init <- check_init(init)
  list(
    grid = as_grid(grid) %||% if (inherits(init, "som_map")) init$grid,
    importance = importance,
    supervise = supervise,
    scale = check_scale(scale),
    transform = check_transform(transform),
    reduce = check_reduce(reduce),
    distance = as_distance(distance),
    init = init,
    init_codes = get_init_codes(init),
    method = check_method(method),
    keep_rows = check_keep_rows(keep_rows, reduce)
  )
}

check_keep_rows <- function(keep_rows, reduce) {
  if (!check_flag(keep_rows, "keep_rows") && identical(reduce$method, "kernel")) {
    abort_argument(
      "`keep_rows = FALSE` is not possible with som_reduce(\"kernel\"), whose landmarks can be ",
      "training rows. Choose another reduction."
    )
  }
  isTRUE(keep_rows)
}

fit_map <- function(executor, fit_input, context, progress) {
  settings <- fit_input$settings
  init <- settings$init
  method <- settings$method
  data <- fit_training_data(executor, fit_input, context)
  initial <- load_or_compute(
    executor$checkpoint, "initial", initialize_codebook(settings, data, context)
  )
  grid <- initial$grid
  radius <- method$radius %||% choose_radius(method$kernel, grid, data$rows$training, init, context)
  source <- new_fit_source(executor, data, method, context)
  # An executor over partitions shows its own progress bar.
  if (data$rows$is_sample) progress <- FALSE
  # Medoids replace the means that a refinement would tune. An explicit radius turns it off.
  schedule <- method
  if (is_medoid_space(data$preprocessor)) schedule$radius <- radius
  trained <- run_projected_training(
    schedule, source, initial$codes, grid, radius, context, progress
  )

  training <- list(
    init = if (is.character(init)) init else if (is.matrix(init)) "codes" else "map",
    method = method,
    plan = trained$plan,
    radius = trained$radius
  )
  training$attraction <- trained$attraction
  map <- list(version = map_version, grid = grid, recipe = data$preprocessor, training = training)
  medoids <- train_medoids(map, trained$codes, data$rows$training, context)
  if (!is.null(medoids)) map$training$medoids <- TRUE
  codes <- medoids %||% trained$codes
  finalize_map(map, codes, data$rows, source$quantized_rows, context, executor = executor)
}
