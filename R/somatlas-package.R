#' somatlas: self-organizing maps
#'
#' [som_fit()] trains a self-organizing map (SOM) on a table, [plot()][plot.som_map] draws it, and
#' [som_rows()] and [som_units()] return the results as data frames.
#'
#' @section Terminology:
#' * A **unit** is a node (neuron) of the map. Units have fixed positions on a grid and are numbered
#'   row by row from the top left; see [som_grid()].
#' * A **code** is the prototype (weight) vector of a unit, with one value per trained column. The
#'   codes of all units form the **codebook**; see [som_codes()].
#' * The **best matching unit (BMU)** of a data row is the unit whose code is nearest to that row.
#'   If several are equally near, it is the one with the lowest number. The **hits** of a unit are
#'   the number of rows that have it as their BMU.
#'
#' @section Options:
#' * `somatlas.threads` (integer): the maximum number of threads per call. The default is the number
#'   of cores available to the process, lowered to the environment variable `OMP_THREAD_LIMIT` and,
#'   on Linux, to the lowest CPU quota of the process's cgroup and its ancestors. Quotas are read
#'   once per session. Under `R CMD check`, at most 2 threads are used.
#' * `somatlas.kernel` (string): the highest instruction set to use: `"portable"`, `"sse2"`,
#'   `"avx2"` or `"avx512"`, or `"neon"` on ARM. The default is the best that the CPU supports.
#' * `somatlas.raster_block_size` (number): how many values of a [raster][rasters] are read at a
#'   time. The default is 2,000,000.
#'
#' No result depends on the number of threads, and the BMUs for a given codebook do not depend on
#' the instruction set. Codes from online training, and from default fits of data with many rows and
#' columns, can differ between instruction sets.
#'
#' @section Errors:
#' Warnings have the class `somatlas_warning`, and messages `somatlas_message`. Errors have the
#' class `somatlas_error` and one of these subclasses:
#' * `somatlas_error_argument`: an unknown argument, or a value of the wrong type or range;
#' * `somatlas_error_input`: data or settings that the call cannot work with;
#' * `somatlas_error_limit`: a size beyond a documented limit;
#' * `somatlas_error_file`: a file that cannot be read or written;
#' * `somatlas_error_map`: a damaged map;
#' * `somatlas_error_package`: a suggested package that is not installed.
#'
#' @useDynLib somatlas, .registration = TRUE
#' @keywords internal
"_PACKAGE"

.onLoad <- function(libname, pkgname) {
  load_core_constants()
  register_som_model_on_load()
  setHook(packageEvent("sits", "onLoad"), register_sits_dispatch)
  if (isNamespaceLoaded("sits")) register_sits_dispatch()
}
