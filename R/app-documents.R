# Fits a map to a collection of documents.

#' Map a collection of documents
#'
#' Fits a map on which texts about the same subject are close together, as in WEBSOM.
#' [som_keywords()] names the map's regions, [som_search()] finds documents by a free-text query,
#' and `plot()` and [som_explore()] show both.
#'
#' @section Method:
#' A word is a run of letters and digits in any script, converted to lowercase. Numbers, single
#' ASCII letters and stop words are dropped. Chinese, Japanese, Thai and Lao are written without
#' spaces, so each pair of adjacent characters also counts as a word.
#'
#' A word that occurs in d of the n documents has the TF-IDF weight
#' `log(1 + count) * log((n + 1) / d)^1.5`, and each document is scaled to length 1. The documents
#' are projected onto the leading principal components, or topics, of the 20,000 words that occur in
#' the most documents (latent semantic analysis). The map is trained on these projections, again
#' scaled to length 1.
#'
#' A document that is empty, or has none of those words, keeps its row and has the unit `NA`.
#'
#' @param text A character vector with one document in each element. Or a matrix of counts, with a
#'   row for each document and a column for each term: a base or sparse matrix, a data frame, a
#'   `dfm` of quanteda or a `DocumentTermMatrix` of tm. Its terms are not split.
#' @param grid `NULL`, two whole numbers or a [som_grid()], as in [som_fit()].
#' @param y `NULL`, or a factor, character or numeric vector with a value for each document, by
#'   which the units are labeled.
#' @param id `NULL` or a vector that names the documents. By default, the names of `text`.
#' @param ... `weights`, `supervise`, `init`, `method` or `progress`, for [som_fit()].
#' @param stem `NULL` or a string: the language for stemming, which counts forms such as "map" and
#'   "maps" as one word (see [SnowballC::getStemLanguages()]), or `"none"`. The default is
#'   `"english"` for text and `"none"` for a matrix.
#' @param stop_words `NULL` or a character vector: the words to ignore. The default is about 200
#'   English words for text, and none for a matrix.
#' @param dims `NULL` or a whole number: the maximum number of topics. The default is 64, or fewer
#'   for under 1,000 documents or 2,000 distinct words.
#' @inheritParams som_fit
#' @return A map of class `som_documents` and `som_map`. Wherever a function takes `newdata`, as
#'   [predict.som_map()] does, it takes text or a matrix of counts. For searching, the map keeps the
#'   weights of each document's words, and its first 10,000 characters.
#' @examplesIf requireNamespace("Matrix") && requireNamespace("SnowballC")
#' notes <- c(
#'   "The rocket reached orbit", "A satellite in orbit", "Rockets launch satellites",
#'   "Simmer the onion soup", "Soup with bread and butter", "Fry onions in butter"
#' )
#' map <- som_documents(notes, c(3, 2), y = rep(c("space", "food"), each = 3))
#' predict(map, c("Buttered bread", "The launch of a rocket", ""))
#' som_search(map, "satellites", 3)
#' @export
som_documents <- function(text, grid = NULL, y = NULL, id = NULL, ..., stem = NULL,
                          stop_words = NULL, dims = NULL, threads = NULL) {
  check_dots(..., .allowed = encoded_fit_arguments)
  if (missing(text)) abort("`text` is missing. Give a character vector of documents.")
  context <- new_context(threads)
  tokenizer_options <- check_tokenizer_options(stem, stop_words, is_text_vector(text))
  corpus <- count_terms(text, tokenizer_options, "text")
  corpus$names <- check_ids(id, nrow(corpus$counts), "document") %||% corpus$names
  encoder <- fit_document_encoder(corpus, tokenizer_options, dims, context)
  encoded <- encode_counts(encoder, corpus, "text", context)
  map <- som_fit(encoded$features, grid, y, ..., scale = "none", threads = threads)
  attach_encoder(map, encoder, encoded$contents)
}

check_tokenizer_options <- function(stem, stop_words, is_raw_text) {
  if (!is.null(stem) && !is_string(stem)) {
    abort("`stem` must be a language such as \"english\", or \"none\".")
  }
  if (!is.null(stop_words) && !is.character(stop_words)) {
    abort("`stop_words` must be a character vector. Use character() for none.")
  }
  list(
    stem = stem %||% if (is_raw_text) "english" else "none",
    stop_words = to_lower_case(enc2utf8(
      stop_words %||% if (is_raw_text) english_stop_words else character()
    ))
  )
}
