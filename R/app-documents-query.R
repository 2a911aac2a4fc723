# Scores the documents of a map by a free-text query.

# The extra weight of a match within the topic subspace, relative to a match outside it.
topic_emphasis <- 3

# Returns the query's BMU (`unit`) and its `score` with each document, or warns and returns NULL if
# no word of the query is in the vocabulary. The score is a cosine similarity with the topic
# subspace scaled up, so that documents on the same subject rank high without containing the query's
# words, while a rare word still matches the documents that contain it.
score_query <- function(map, query) {
  if (!is.character(query) || length(query) == 0 || anyNA(query)) {
    abort("`query` must be text, such as \"space shuttle\".")
  }
  encoder <- get_encoder(map$recipe)
  query <- paste(query, collapse = " ")
  context <- new_context()
  encoded <- encode_input(encoder, query, "query", context)
  query_weights <- as.vector(encoded$contents$weights)
  if (all(query_weights == 0)) {
    warn(
      "The map's vocabulary has no word of the query ", quote_text(strtrim(query, 60)),
      ". Try other words."
    )
    return(NULL)
  }
  common <- encoder$common
  projection <- encoder$topics %*% crossprod(encoder$topics, query_weights[common])
  query_weights[common] <- query_weights[common] + topic_emphasis * projection
  documents <- map$rows$contents
  squared_norms <- (1 + topic_emphasis * documents$topical) *
    (1 + topic_emphasis * encoded$contents$topical)
  score <- as.vector(documents$weights %*% query_weights) / sqrt(squared_norms)
  score[Matrix::rowSums(documents$weights) == 0] <- NA
  list(score = score, unit = unname(stats::predict(map, query, "unit")))
}
