# Dimensionality reduction before training: its specification, fitting and application.

#' Train in a transformed space
#'
#' A reduction transforms the scaled columns to a smaller number of dimensions, in which the map is
#' trained and `distance` is measured. It is stored in the map and applied to new data.
#' [som_codes()] and the component planes still show the original columns, computed for each unit as
#' the neighborhood-weighted mean of the rows.
#'
#' Reductions are fitted on an evenly spaced sample of 4,000 to 20,000 rows. With up to 100 columns,
#' a missing value is imputed by regression on the other columns of its row; with more, by its
#' column mean. For `"kernel"`, data with more than 100 columns is first reduced to 100 principal
#' components. For `"lda"`, data with more than 500 columns, or more columns than a third of the row
#' count, is first reduced to the directions in which the class means differ and some principal
#' components.
#'
#' @param method String: the type of reduction.
#'   * `"pca"`: the leading principal components. The default is as many as explain 95% of the
#'     variance, between 2 and 50.
#'   * `"lda"`: linear discriminant analysis, which finds the directions that best separate the
#'     classes in `y`, in units of the within-class standard deviation. The default and maximum is
#'     the number of classes minus 1.
#'   * `"kernel"`: kernel PCA, for nonlinear structure. It uses a density-normalized Gaussian kernel
#'     on up to 300 landmarks (representative points), which are stored in the map. Components are
#'     scaled by how smoothly they vary over the data, so one that separates clusters comes first.
#'     The default is 5 components.
#'   * `"random"`: a sparse random projection, which approximately preserves distances and angles.
#'     It uses R's random number generator. The default is 256 dimensions. With no more columns
#'     than dimensions, nothing is reduced, and the columns are kept as they are.
#' @param dims Integer or `NULL`: the number of dimensions to keep. Dimensions without variance are
#'   dropped.
#' @param ... Must be empty.
#' @param bandwidth Number or `NULL`: for `"kernel"`, the standard deviation of the Gaussian in
#'   scaled units. By default it is estimated from the data, and is larger in low-density regions.
#' @return An object of class `som_reduction`, for [som_fit()].
#' @examples
#' som_fit(iris, c(6, 4), reduce = som_reduce("pca", 2))
#' som_fit(Species ~ ., iris, c(6, 4), reduce = som_reduce("lda"))
#' @export
som_reduce <- function(method = c("pca", "lda", "kernel", "random"), dims = NULL, ...,
                       bandwidth = NULL) {
  check_dots(...)
  method <- check_choice(method, c("pca", "lda", "kernel", "random"), "method")
  if (!is.null(dims)) dims <- check_count(dims, "dims", 1, 10000)
  if (!is.null(bandwidth) && method != "kernel") {
    abort("`bandwidth` applies only to method = \"kernel\", not ", quote_text(method), ". Omit it.")
  }
  if (!is.null(bandwidth)) check_positive(bandwidth, "bandwidth")
  structure(list(method = method, dims = dims, bandwidth = bandwidth), class = "som_reduction")
}

reduction_methods <- c(
  pca = "PCA", lda = "LDA", kernel = "kernel PCA", random = "random projection",
  metric = "a metric learned from the outcome", dissimilarity = "dissimilarities"
)

check_reduce <- function(reduce) {
  if (!is.null(reduce) && !inherits(reduce, "som_reduction")) {
    example <- if (is_string(reduce)) reduce else "pca"
    abort(
      "`reduce` must come from som_reduce(), as in reduce = som_reduce(", quote_text(example), ")."
    )
  }
  reduce
}

check_reducible <- function(reduce, distances, importance) {
  if (length(unique(distances)) > 1) {
    abort(
      "`reduce` merges all layers, so `distance` must be one value, not ",
      format_list(unique(distances)), "."
    )
  }
  if (reduce$method == "lda" && !all(importance %in% 0:1)) {
    abort("`importance` must be 0 or 1 under \"lda\", which computes its own column weights.")
  }
}

# Returns a reduction: an imputer (`filling`), the `stages` that follow it (see
# prep-reduce-stages.R), their output column count (`dims`) and the metric of the input columns
# (`space`).
fit_reduction <- function(reduce, view, y, context) {
  if (reduce$method == "dissimilarity") {
    return(fit_dissimilarity_reduction(reduce, view, context))
  }
  reduction <- list(method = reduce$method, space = view$metric)
  reduction$filling <- fit_reduction_imputer(view, context)
  view <- apply_reduction_imputer(reduction$filling, view, context)
  view <- set_metric(view, NULL)
  if (reduce$method == "metric") {
    return(fit_metric_reduction(reduction, view, y, reduce$column_groups, context))
  }
  reduction$stages <- switch(reduce$method,
    pca = {
      dims <- check_dims(reduce$dims, count_columns(view), "columns")
      list(fit_pca_stage(view, dims, context))
    },
    lda = fit_lda_stages(view, y, reduce$dims, context),
    kernel = fit_kernel_stages(view, reduce$dims %||% 5, reduce$bandwidth, context),
    random = list(fit_random_stage(view, min(reduce$dims %||% 256, count_columns(view)), context))
  )
  reduction$dims <- reduction$stages[[length(reduction$stages)]]$dims
  reduction
}

apply_reduction <- function(reduction, view, context) {
  if (reduction$method == "dissimilarity") {
    return(apply_dissimilarity_reduction(reduction, view, context))
  }
  apply_stages(reduction$stages, apply_reduction_imputer(reduction$filling, view, context), context)
}

get_reduced_names <- function(reduction) {
  if (reduction$method == "dissimilarity") {
    return(get_relational_names(reduction$relational))
  }
  prefix <- c(pca = "PC", lda = "LD", kernel = "KPC", random = "RP", metric = "M")
  paste0(prefix[[reduction$method]], seq_len(reduction$dims))
}
