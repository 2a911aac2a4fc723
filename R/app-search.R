# som_search(): similar rows of a table, documents by a query, and images by relevance feedback.

#' Find similar rows, documents or images
#'
#' Ranks the rows of a table by their similarity to one row, documents by a free-text query, or
#' images by examples.
#'
#' @section Tables:
#' The score is minus the distance between the two rows, with the map's scaling and distance, over
#' the columns that both have a value in. The search is exact, whatever units the rows are in, and
#' the first row wins a tie. The query's own row is not listed. For a query that is passed as data,
#' that is a row with the same values, and with the same id if both have one.
#'
#' `newdata = NULL` searches the training rows, which a map keeps for up to 2,000 rows and 100,000
#' values. Parts and Spark tables take up to three passes.
#'
#' @section Documents:
#' The query is encoded like a document. The score is the cosine similarity of their word weights,
#' with the components along the map's topics doubled. A document on the same subject can therefore
#' rank high without containing the query's words, while a rare word still finds the documents that
#' contain it. Only positive scores are listed. A query with no known word gives a warning and no
#' rows.
#'
#' @section Images:
#' As in PicSOM, each of P relevant images adds 1 / P at its BMU, and each of N irrelevant images
#' subtracts 1 / N. These values are smoothed over the grid, on each of the color, gradient and
#' texture maps and on the combined map. An image's score is the sum of the smoothed values at its
#' four BMUs, so a map on which the relevant images are close together has the most influence. The
#' examples themselves are not listed. To refine a search, add some of the results to `relevant` or
#' `irrelevant` and search again.
#'
#' @param map A map from [som_fit()], [som_documents()] or [som_images()].
#' @param query For a table: an id, a row number, or one row in any form that [predict.som_map()]
#'   accepts. A number is an id if the id column is numeric. For documents, a string: the words to
#'   search for.
#' @param newdata The rows to search, in any form that [predict.som_map()] accepts, or `NULL` for
#'   the training rows.
#' @param threads Whole number or `NULL`: as in [som_fit()].
#' @param relevant,irrelevant Row numbers, or a character vector of ids: positive and negative
#'   examples. `irrelevant` may be empty.
#' @param n Whole number or `Inf`: the maximum number of results.
#' @param ... Must be empty.
#' @return A data frame, best first, with each result's `row` number, `id` (the row number as text
#'   if there are no ids), `unit` and `score`.
#' @seealso [plot.som_map()], which takes `query` or `relevant` and shows the scores on the map.
#' @examples
#' som_search(som_fit(countries, id = "iso3"), "NZL", n = 5)
#'
#' swatches <- replicate(60, outer(matrix(1, 8, 8), runif(3)), simplify = FALSE)
#' map <- som_images(swatches, c(4, 3))
#' first <- som_search(map, relevant = 1, n = 5)
#' som_search(map, relevant = c(1, first$row[1]), irrelevant = first$row[-1], n = 5)
#' @export
som_search <- function(map, ...) {
  UseMethod("som_search")
}

#' @export
som_search.default <- function(map, ...) {
  check_map(map)
}

#' @rdname som_search
#' @export
som_search.som_map <- function(map, query, n = 10, newdata = NULL, ..., threads = NULL) {
  check_dots(...)
  check_map(map)
  if (!identical(n, Inf)) n <- check_count(n, "n", 1)
  find_similar_rows(map, if (!missing(query)) query, n, newdata, threads)
}

#' @rdname som_search
#' @export
som_search.som_documents <- function(map, query, n = 10, ...) {
  check_dots(...)
  check_map(map)
  score <- score_query(map, if (!missing(query)) query)$score %||% numeric()
  select_top_rows(map, replace(score, which(score <= 1e-12), NA), n)
}

#' @rdname som_search
#' @export
som_search.som_images <- function(map, relevant, irrelevant = NULL, n = 10, ...) {
  check_dots(...)
  check_map(map)
  feedback <- check_relevance_labels(map, if (!missing(relevant)) relevant, irrelevant)
  select_top_rows(map, replace(score_images(map, feedback), unlist(feedback), NA), n)
}

# Returns the result table for the `n` rows with the highest `score`. Rows with NA are left out.
select_top_rows <- function(map, score, n) {
  if (!identical(n, Inf)) n <- check_count(n, "n", 1)
  row <- order(-score, na.last = NA)
  row <- row[seq_len(min(n, length(row)))]
  id <- map$rows$id[row] %||% as.character(row)
  data.frame(row, id, unit = map$rows$unit[row], score = score[row])
}

# Returns the row indices of the `relevant` and the `irrelevant` images.
check_relevance_labels <- function(map, relevant, irrelevant) {
  feedback <- list(
    relevant = match_image_rows(map, relevant, "relevant"),
    irrelevant = match_image_rows(map, irrelevant, "irrelevant")
  )
  if (all(is.na(map$rows$unit[feedback$relevant]))) {
    abort("`relevant` must give at least one image that could be read, by row number or id.")
  }
  both <- intersect(feedback$relevant, feedback$irrelevant)
  if (length(both) > 0) {
    abort("Image ", both[1], " is in both `relevant` and `irrelevant`. Remove it from one.")
  }
  feedback
}

match_image_rows <- function(map, images, arg) {
  if (length(images) == 0) {
    return(integer())
  }
  if (!is_text(images)) {
    return(unique(check_whole(images, arg, 1, length(map$rows$unit))))
  }
  ids <- map$rows$id %||% as.character(seq_along(map$rows$unit))
  images <- unique(as.character(images))
  unknown <- setdiff(images, ids)
  if (length(unknown) > 0) {
    abort(
      "`", arg, "` has ids that the map does not: ", format_list(unknown),
      ". The map's ids look like ", quote_text(ids[1]), "."
    )
  }
  ambiguous <- intersect(images, ids[duplicated(ids)])
  if (length(ambiguous) > 0) {
    abort(
      "Several images have the id ", quote_text(ambiguous[1]), ". Pass `", arg, "` as row numbers."
    )
  }
  match(images, ids)
}

# Returns each image's score. `feedback` is from check_relevance_labels().
score_images <- function(map, feedback) {
  grids <- lapply(c(map$recipe$encoder$maps, list(map)), `[[`, "grid")
  bmus <- c(map$rows$contents$units, list(map$rows$unit))
  Reduce(`+`, Map(smooth_relevance, grids, bmus, list(feedback)))
}

# Smooths the relevance labels over one map's `grid`, and returns the value at each image's `bmu`.
smooth_relevance <- function(grid, bmu, feedback) {
  get_fractions <- function(rows) {
    tabulate(bmu[rows], count_units(grid)) / max(sum(!is.na(bmu[rows])), 1)
  }
  votes <- rbind(get_fractions(feedback$relevant) - get_fractions(feedback$irrelevant))
  radius <- max(0.5, max(grid$size) / 12)
  smooth_totals(votes, grid, "gaussian", radius, new_context())[bmu]
}
