# Fits a map to a collection of images.

#' Map a collection of images
#'
#' Fits a map on which similar-looking images are close together, as in PicSOM. It fits one map for
#' each of three feature sets (color, gradient and texture), and one for all three together.
#' [som_search()] finds images that resemble given examples, `plot()` draws a mosaic of the image
#' nearest to each unit's code, and [som_explore()] browses the thumbnails.
#'
#' @section Method:
#' Each image is resized to 32 by 32 pixels, with transparent areas white. Its features are:
#' * color: the mean and standard deviation of lightness and hue, in 3 by 3 zones;
#' * gradient: the strength of edges in 8 orientations, in 4 by 4 zones;
#' * texture: the frequency of each local binary pattern, at two scales.
#'
#' These features describe layout, shape and surface. They do not recognize objects, so a cat may be
#' next to a dog of the same color. An image that cannot be read is named in a warning, keeps its
#' row and has the unit `NA`.
#'
#' @param images A character vector of paths to PNG or JPEG files, of any sizes, gray or color, or
#'   the path of a directory of them. Or a numeric array of (image, height, width, channel), where
#'   gray images need no last axis. Or a list of arrays of (height, width, channel). Values run from
#'   0 to 1, or from 0 to 255 if any reaches 2.
#' @param grid `NULL`, two whole numbers or a [som_grid()], as in [som_fit()]. All four maps
#'   share it.
#' @param y `NULL`, or a factor, character or numeric vector with a value for each image, by which
#'   the units are labeled.
#' @param id `NULL` or a vector that names the images. By default, their names or paths.
#' @inheritParams som_documents
#' @return The map of all three feature sets, of class `som_images` and `som_map`. Wherever a
#'   function takes `newdata`, as [predict.som_map()] does, it takes images. The map stores each
#'   image's BMU on the three other maps, and a thumbnail of its central square, of up to 64 by 64
#'   pixels.
#' @examples
#' stripes <- function(angle, color) {
#'   wave <- sin(outer(1:24 * cos(angle), 1:24 * sin(angle), "+"))
#'   outer((1 + wave) / 2, color)
#' }
#' images <- replicate(100, stripes(runif(1, 0, pi), runif(3)), simplify = FALSE)
#' map <- som_images(images, c(6, 4))
#' plot(map)
#' som_search(map, relevant = 1, n = 5)
#' @export
som_images <- function(images, grid = NULL, y = NULL, id = NULL, ..., threads = NULL) {
  check_dots(..., .allowed = encoded_fit_arguments)
  if (missing(images)) abort("`images` is missing. Give the paths of image files, or an array.")
  grid <- as_grid(grid)
  extracted <- extract_image_features(images, "images")
  id <- check_ids(id, length(extracted$thumbnails), "image")
  if (!is.null(id)) extracted$features <- lapply(extracted$features, `rownames<-`, id)

  encoder <- list(kind = "images", spreads = vapply(extracted$features, compute_feature_scale, 0))
  features <- bind_feature_sets(extracted$features, encoder$spreads)
  map <- som_fit(features, grid, y, ..., scale = "none", threads = threads)
  encoder$maps <- lapply(extracted$features, fit_feature_map, map, threads)
  encoded <- encode_image_features(encoder, extracted, new_context(threads))
  attach_encoder(map, encoder, encoded$contents)
}
