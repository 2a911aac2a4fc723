# The encoder of documents: TF-IDF weights projected onto topics. See prep-encoder.R.

max_topic_terms <- 20000

# Fits the encoder to a `corpus` from count_terms(). Its fields are saved in the map:
# * `wording`: the tokenizer options;
# * `terms`, with the surface form (`spellings`) and IDF (`rarity`) of each;
# * `common`: the indices of the terms that define the topics;
# * `topics`: an orthonormal basis, of those terms by topics;
# * `width`: the column count of a matrix without column names, or NULL.
fit_document_encoder <- function(corpus, tokenizer_options, dims, context) {
  document_frequency <- diff(corpus$counts@p)
  used <- which(document_frequency > 0)
  if (length(used) == 0) {
    abort("`text` has no words, other than numbers and stop words. Is it the right column?")
  }
  nonempty <- which(Matrix::rowSums(corpus$counts) > 0)
  default_dims <- min(64, ceiling(2 * sqrt(min(length(nonempty), length(used) / 2))))
  dims <- check_count(dims %||% default_dims, "dims", 2, 1000)
  # The exponent keeps frequent words, which reflect style and not subject, out of the top topics.
  idf <- log((length(nonempty) + 1) / document_frequency[used])^1.5
  topic_terms <- sort(utils::head(order(idf), max_topic_terms))
  weights <- compute_tf_idf(corpus$counts[nonempty, used, drop = FALSE], idf)
  sample <- sample_rows(as_matrix_view(weights[, topic_terms, drop = FALSE]), 20000)
  components <- compute_components(sample, dims - 1, context, iterations = 3)
  # Including the mean in the basis lets documents be projected without centering, which would
  # dominate a short document such as a query.
  basis <- qr(cbind(components$directions, components$mean))
  list(
    kind = "documents", wording = tokenizer_options, terms = corpus$terms[used],
    spellings = corpus$surface_forms[used], rarity = idf, common = topic_terms,
    topics = qr.Q(basis)[, seq_len(basis$rank), drop = FALSE],
    width = if (!corpus$has_term_names) ncol(corpus$counts)
  )
}

# Returns the TF-IDF weights of sparse `counts` (documents by terms), with rows of norm 1.
compute_tf_idf <- function(counts, idf) {
  counts@x <- check_interrupt(log1p(check_interrupt(counts)@x) * rep(idf, diff(counts@p)))
  counts@x <- check_interrupt(counts@x / sqrt(Matrix::rowSums(counts^2))[counts@i + 1])
  dimnames(counts) <- list(NULL, NULL)
  counts
}

# Encodes a `corpus` from count_terms(), as encode_input() does. The `contents` are each document's
# term `weights`, its squared norm in the topic subspace (`topical`) and its snippet (`opening`).
encode_counts <- function(encoder, corpus, arg, context) {
  if (!corpus$has_term_names && !identical(ncol(corpus$counts), encoder$width)) {
    abort("`", arg, "` needs column names, to match its terms with the map's.")
  }
  term_map <- new_indicator_matrix(match(corpus$terms, encoder$terms), length(encoder$terms))
  weights <- compute_tf_idf(corpus$counts %*% term_map, encoder$rarity)
  topic_weights <- as_matrix_view(weights[, encoder$common, drop = FALSE])
  topics <- multiply_rows(topic_weights, encoder$topics, context)
  topical <- rowSums(topics^2)
  features <- normalize_rows(topics)
  features[topical == 0, ] <- NA
  dimnames(features) <- list(corpus$names, paste0("topic", seq_len(ncol(features))))
  list(
    features = features,
    contents = list(weights = weights, topical = topical, opening = corpus$snippets)
  )
}

# nolint start: object_name_linter, object_length_linter.

#' @export
encode_input.documents_encoder <- function(encoder, input, arg, context) {
  encode_counts(encoder, count_terms(input, encoder$wording, arg), arg, context)
}

#' @export
describe_encoder.documents_encoder <- function(encoder) {
  list(noun = "documents", summary = paste0(
    "documents, with ", format_count(length(encoder$terms), "distinct word"), " in ",
    format_count(ncol(encoder$topics), "topic")
  ))
}

#' @export
get_default_view.documents_encoder <- function(encoder) {
  "keywords"
}

#' @export
validate_encoder.documents_encoder <- function(encoder) {
  validate_list(encoder$wording)
  validate_text(encoder$wording$stem, 1)
  validate_text(encoder$wording$stop_words, NA, allow_missing = TRUE)
  validate_text(encoder$terms, NA, allow_missing = TRUE)
  term_count <- length(encoder$terms)
  validate_text(encoder$spellings, term_count, allow_missing = TRUE)
  validate_doubles(encoder$rarity, term_count, 0, 1000)
  validate_integers(encoder$common, NA, 1, term_count)
  validate_doubles(encoder$topics, c(length(encoder$common), NA), -2, 2)
  if (!is.null(encoder$width)) validate_integers(encoder$width, 1)
}

#' @export
validate_contents.documents_encoder <- function(encoder, contents, row_count) {
  validate_list(contents)
  shape <- c(row_count, length(encoder$terms))
  validate_that(contents$weights, is_valid_weight_matrix(contents$weights, shape))
  validate_doubles(contents$topical, row_count, 0, 2)
  if (!is.null(contents$opening)) validate_text(contents$opening, row_count, allow_missing = TRUE)
}

# nolint end

# Matrix does not check the slots before it uses them, so every index is validated here.
is_valid_weight_matrix <- function(x, shape) {
  check_installed("Matrix", "A map of documents")
  inherits(x, "dgCMatrix") && isTRUE(methods::validObject(x, test = TRUE)) &&
    all(dim(x) == shape) && has_size_and_range(x@x, NA, 0, 2)
}
