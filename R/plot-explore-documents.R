# The explorer's methods for maps of documents; see plot-explore-collections.R.

# If texts must be shorter than this to fit, the page lists fewer documents instead.
min_page_text_length <- 200

# nolint start: object_name_linter, object_length_linter.

#' @export
build_explorer_extras.documents_encoder <- function(encoder, plot_context, row_numbers) {
  map <- plot_context$map
  view <- build_unlabeled_view(plot_context, build_keywords_scene, "Keywords")
  view$value <- join_words(find_group_keywords(map, seq_along(map$hits), 5))
  list(
    views = list(keywords = view),
    overlays = build_region_overlays(plot_context, find_document_regions(map)),
    draw_cells = build_low_contrast_cells
  )
}

#' @export
build_row_content.documents_encoder <- function(encoder, plot_context, row_numbers, max_bytes) {
  contents <- plot_context$rows$contents
  index <- compress_json(build_term_index(encoder, contents, row_numbers))
  texts <- contents$opening[row_numbers]
  max_text_bytes <- max_bytes - measure_json(list(index = index, texts = ""))
  list(index = index, texts = if (!is.null(texts)) compress_texts(texts, max_text_bytes))
}

# nolint end

# Returns compress_json() of `texts`, with the longest truncated until it fits in `max_bytes`.
compress_texts <- function(texts, max_bytes) {
  texts <- clean_text(texts, keep_breaks = TRUE)
  lengths <- nchar(texts)
  # English takes about half a byte per character, once compressed and encoded.
  max_total <- 2 * max_bytes
  repeat {
    max_length <- max(find_length_limit(lengths, max_total), min_page_text_length)
    compressed <- compress_json(as_json_array(truncate_documents(texts, max_length)))
    if (nchar(compressed) <= max_bytes || max_length == min_page_text_length) {
      return(compressed)
    }
    max_total <- 0.97 * sum(pmin(lengths, max_length)) * max_bytes / nchar(compressed)
  }
}

# Returns the largest limit for which `sum(pmin(lengths, limit))` is at most `max_total`.
find_length_limit <- function(lengths, max_total) {
  lengths <- sort(as.double(lengths))
  shorter_totals <- cumsum(lengths) - lengths
  floor(max(0, (max_total - shorter_totals) / rev(seq_along(lengths))))
}

# Returns the TermIndex (see types.js) with which the page computes the scores of score_query(). It
# has the terms of the listed documents and those that define the topics.
build_term_index <- function(encoder, contents, row_numbers) {
  weights <- contents$weights[row_numbers, , drop = FALSE]
  terms <- sort(union(which(diff(weights@p) > 0), encoder$common))
  by_document <- Matrix::drop0(Matrix::t(weights[, terms, drop = FALSE]))
  term_counts <- diff(by_document@p)
  document <- rep(seq_along(term_counts), term_counts)
  is_first <- !duplicated(document)
  # Without its IDF and relative to the document's lowest, a weight has few distinct values.
  frequencies <- by_document@x / encoder$rarity[terms][by_document@i + 1]
  ascending <- order(document, frequencies)
  min_frequency <- numeric(length(term_counts))
  min_frequency[document[is_first]] <- frequencies[ascending][is_first]
  topics <- encoder$topics
  topic_scales <- pmax(apply(abs(topics), 1, max), 1e-30) / 9999
  arrays <- list(
    stopWords = encoder$wording$stop_words, terms = encoder$terms[terms],
    idf = signif(encoder$rarity[terms], 6), termCounts = term_counts,
    termSteps = ifelse(is_first, by_document@i, diff(c(0L, by_document@i))),
    frequencies = signif(frequencies / min_frequency[document], 6),
    scales = signif(min_frequency / sqrt(1 + topic_emphasis * contents$topical[row_numbers]), 6),
    topicTerms = match(encoder$common, terms) - 1L, topicScales = signif(topic_scales, 6),
    topics = as.integer(round(t(topics / topic_scales)))
  )
  arrays <- c(arrays, list_inflected_words(encoder, terms, contents$opening[row_numbers]))
  c(lapply(arrays, as_json_array), language = encoder$wording$stem, topicEmphasis = topic_emphasis)
}

# Returns `words` that differ from their stem, and the 0-based position of each stem in `terms`
# (`wordTerms`). The page can stem only English, so other languages need all words of the `texts`.
list_inflected_words <- function(encoder, terms, texts) {
  language <- encoder$wording$stem
  words <- encoder$spellings[terms]
  if (!language %in% c("english", "none") && !is.null(texts)) {
    words <- union(words, count_words(texts, "text")$words)
  }
  stems <- stem_words(words, language)
  positions <- match(stems, encoder$terms[terms])
  is_listed <- !is.na(positions) & words != stems
  list(words = words[is_listed], wordTerms = positions[is_listed] - 1L)
}
