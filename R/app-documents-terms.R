# Converts text or a document-term matrix to term counts. A term is a lowercase word, optionally
# stemmed.

# `tokenizer_options` is from check_tokenizer_options(), and `arg` names `text` in messages. Returns
# * `counts`: a sparse matrix of documents by terms;
# * `terms`, and `surface_forms`, the most frequent word for each term;
# * `has_term_names`: FALSE for a matrix without column names;
# * the documents' `names` and `snippets`, either of which may be NULL.
count_terms <- function(text, tokenizer_options, arg) {
  check_installed("Matrix", "A map of documents")
  corpus <- if (is_text_vector(text)) count_words(text, arg) else as_word_counts(text, arg)
  words <- to_lower_case(corpus$words)
  stems <- stem_words(words, tokenizer_options$stem)
  stems[words %in% tokenizer_options$stop_words] <- NA
  terms <- sort(unique(stems), method = "radix")
  by_frequency <- order(-Matrix::colSums(corpus$counts))
  word_to_term <- new_indicator_matrix(match(stems, terms), length(terms))
  list(
    counts = check_interrupt(corpus$counts %*% word_to_term), terms = terms,
    surface_forms = words[by_frequency][match(terms, stems[by_frequency])],
    has_term_names = corpus$has_term_names, names = corpus$names, snippets = corpus$snippets
  )
}

is_text_vector <- function(text) {
  is_text(text) && length(dim(text)) < 2
}

# Returns a sparse matrix with a row per element of `group` and a 1 in its column (none for NA).
new_indicator_matrix <- function(group, group_count) {
  rows <- which(!is.na(group))
  Matrix::sparseMatrix(rows, group[rows], x = 1, dims = c(length(group), group_count))
}

stem_words <- function(words, language) {
  if (language == "none") {
    return(words)
  }
  check_installed("SnowballC", "Stemming, which stem = \"none\" turns off,")
  check_choice(language, c("none", SnowballC::getStemLanguages()), "stem")
  enc2utf8(SnowballC::wordStem(words, language))
}

count_words <- function(text, arg) {
  names <- names(text)
  text <- as.character(text)
  invalid <- which(!validEnc(text))
  if (length(invalid) > 0) {
    abort(
      "Document ", invalid[1], " of `", arg, "` is not valid text. Read the file with its ",
      "encoding, or convert it, as in iconv(text, \"latin1\", \"UTF-8\")."
    )
  }
  text <- enc2utf8(replace(text, is.na(text), ""))
  tokens <- count_tokens(text, split_ascii_tokens)
  Encoding(tokens$tokens) <- "UTF-8"
  words <- count_tokens(tokens$tokens, split_words)
  is_kept <- is_word(words$tokens)
  list(
    counts = check_interrupt(tokens$counts %*% words$counts[, is_kept, drop = FALSE]),
    words = words$tokens[is_kept], has_term_names = TRUE, names = names,
    snippets = check_interrupt(truncate_documents(text, max_stored_text_length))
  )
}

# The characters of each document that a map stores for reading in the explorer.
max_stored_text_length <- 10000

# Cuts the documents that have over `max_length` characters, and ends those with an ellipsis.
truncate_documents <- function(text, max_length) {
  is_long <- nchar(text) > max_length
  replace(text, is_long, paste0(substr(text[is_long], 1, max_length), "\u2026"))
}

# Returns the distinct `tokens` and a sparse matrix of their `counts` (texts by tokens). `tokenize`
# maps a character vector to a list of token vectors. It is called on about a megabyte at a time.
count_tokens <- function(text, tokenize) {
  tokens <- character()
  blocks <- split(text, as.integer(cumsum(as.double(nchar(text, "bytes"))) / 1e6))
  for (i in seq_along(blocks)) {
    token_lists <- check_interrupt(tokenize(blocks[[i]]))
    block_tokens <- as.character(unlist(token_lists, use.names = FALSE))
    tokens <- union(tokens, block_tokens)
    blocks[[i]] <- Matrix::sparseMatrix(
      match(block_tokens, tokens), rep(seq_along(token_lists), lengths(token_lists)),
      x = 1, dims = c(length(tokens), length(token_lists))
    )
  }
  counts <- Matrix::sparseMatrix(
    integer(), integer(), x = 1, dims = c(length(tokens), length(text))
  )
  concatenate <- function(get_slot) unlist(lapply(blocks, get_slot), use.names = FALSE)
  counts@p <- c(0L, cumsum(as.integer(concatenate(function(block) diff(block@p)))))
  counts@i <- as.integer(concatenate(function(block) block@i))
  counts@x <- as.double(concatenate(function(block) block@x))
  list(counts = check_interrupt(Matrix::t(counts)), tokens = tokens)
}

# Splits at ASCII spaces and punctuation. Unicode patterns are slow on long strings, so
# split_words() applies them only to the distinct tokens that this returns.
split_ascii_tokens <- function(text) {
  spaced <- gsub("[^A-Za-z0-9\\x80-\\xff]+", " ", text, perl = TRUE, useBytes = TRUE)
  strsplit(spaced, " ", fixed = TRUE, useBytes = TRUE)
}

# Thai, Lao, kana and Han: the scripts that are written without spaces between words.
unspaced_script_pattern <- "[\u0e00-\u0eff\u3041-\u30fa\u30fc\u3400-\u9fff]"

split_words <- function(tokens) {
  words <- as.list(to_lower_case(tokens))
  multibyte <- which(nchar(tokens, "bytes") > nchar(tokens))
  run_pattern <- paste0("(", unspaced_script_pattern, "+)")
  separated <- gsub(run_pattern, " \\1 ", unlist(words[multibyte]), perl = TRUE)
  words[multibyte] <- strsplit(separated, "[^\\p{L}\\p{M}\\p{N}\u200c]+", perl = TRUE)
  unspaced <- multibyte[grepl(unspaced_script_pattern, separated, perl = TRUE)]
  words[unspaced] <- lapply(words[unspaced], function(runs) c(runs, extract_bigrams(runs)))
  words
}

# Without a dictionary, overlapping character bigrams approximate the words of an unspaced run.
extract_bigrams <- function(runs) {
  runs <- runs[nchar(runs) > 2 & grepl(unspaced_script_pattern, runs, perl = TRUE)]
  starts <- sequence(nchar(runs) - 1)
  substring(rep(runs, nchar(runs) - 1), starts, starts + 1)
}

# Numbers, single ASCII letters and long runs of encoded data are not words.
is_word <- function(words) {
  nchar(words, "bytes") > 1 & nchar(words) <= 40 & grepl("\\p{L}", words, perl = TRUE)
}

as_word_counts <- function(x, arg) {
  counts <- as_sparse_counts(x, arg)
  invalid <- which(!is.finite(counts@x) | counts@x < 0)[1]
  if (!is.na(invalid)) {
    abort(
      "`", arg, "` has ", counts@x[invalid], " in row ", counts@i[invalid] + 1,
      ". A document-term matrix holds counts, with 0 for a word that is absent."
    )
  }
  list(
    counts = Matrix::drop0(counts), words = enc2utf8(fill_names(colnames(counts), ncol(counts))),
    has_term_names = !is.null(colnames(counts)), names = rownames(counts)
  )
}

as_sparse_counts <- function(x, arg) {
  if (inherits(x, "simple_triplet_matrix")) {
    counts <- Matrix::sparseMatrix(
      x$i, x$j, x = as.double(x$v), dims = c(x$nrow, x$ncol), dimnames = x$dimnames
    )
    return(if (inherits(x, "TermDocumentMatrix")) Matrix::t(counts) else counts)
  }
  if (is.data.frame(x)) x <- as.matrix(x)
  if (is.matrix(x) && is_number(x)) x <- array(as.double(x), dim(x), dimnames(x))
  if (!inherits(x, "Matrix") && !(is.matrix(x) && is.double(x))) {
    abort(
      "`", arg, "` must be a character vector or a matrix of documents by terms. ",
      "From a data frame, pass the column of text, as in posts$text."
    )
  }
  as_standard_matrix(methods::as(x, "CsparseMatrix"))
}

# English function words, and the fragments that tokenizing leaves of contractions.
english_stop_words <- strsplit(paste(
  "about above after again against all almost already also although always am among an and another",
  "any anybody anyone anything are aren around as at be because been before being below between",
  "both but by can cannot could couldn did didn do does doesn doing don done down during each",
  "either else enough etc even ever every few for from further get gets got had hadn has hasn have",
  "haven having he her here hers herself him himself his how however if in into is isn it its",
  "itself just least less let like ll many may maybe me might more most much must my myself",
  "neither never no nor not nothing now of off often on once one only onto or other others",
  "otherwise our ours ourselves out over own per perhaps quite rather re really same shall she",
  "should shouldn since so some someone something still such than that the their theirs them",
  "themselves then there therefore these they this those though through thus to too under unless",
  "until up upon us ve very via was wasn we well were weren what whatever when where whether which",
  "while who whom whose why will with within without would wouldn yes yet you your yours yourself"
), " ")[[1]]
