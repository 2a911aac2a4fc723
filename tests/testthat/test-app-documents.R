test_that("new texts map to the units of their subject", {
  map <- fit_document_map(y = names(generate_documents()))
  new <- generate_documents(2)
  expect_s3_class(map, c("som_documents", "som_map"), exact = TRUE)
  expect_identical(as.character(predict(map, new)), names(new))
  expect_identical(
    predict(map, unname(generate_documents()), "distance"), predict(map, type = "distance")
  )
  expect_identical(unserialize(serialize(map, NULL)), map)
  expect_output(print(map), "documents, with 19 distinct words")
})

test_that("empty documents keep their rows", {
  map <- fit_document_map(c("", generate_documents(), NA, "the 42"), id = 1e5 + 0:62)
  expect_identical(names(which(is.na(predict(map)))), c("100000", "100061", "100062"))
  expect_identical(is.na(predict(map, c("zebra", "moon", " "))), c(TRUE, FALSE, TRUE))
  expect_identical(predict(map, ""), NA_integer_)
  expect_length(predict(map, character()), 0)
  expect_somatlas_error(fit_document_map(c("", "of 3")), "has no words")
  expect_somatlas_error(fit_document_map(character()), "has no words")
  expect_false(anyNA(predict(fit_document_map("One lonely note"))))
  expect_false(anyNA(predict(fit_document_map(rep("Twin notes", 2)))))
})

test_that("words in any script are tokenized, with any punctuation and encoding", {
  skip_if_not_installed("Matrix")
  tokenizer_options <- check_tokenizer_options("none", NULL, TRUE)
  get_terms <- function(text) count_terms(text, tokenizer_options, "text")$terms
  hindi <- "\u0939\u093f\u0928\u094d\u0926\u0940"
  expect_identical(get_terms("\u201cCaf\u00e9\u201d\u2014the MP3, 1999"), c("caf\u00e9", "mp3"))
  expect_identical(get_terms(iconv("caf\u00e9", "UTF-8", "latin1")), "caf\u00e9")
  expect_identical(get_terms(paste0(hindi, "\u0964")), hindi)
  tokyo <- "\u6771\u4eac\u90fd"
  expect_setequal(get_terms(paste0(tokyo, "\u3002")), c(tokyo, substring(tokyo, 1:2, 2:3)))
  expect_somatlas_error(get_terms(c("fine", `Encoding<-`("caf\xe9", "UTF-8"))), "Document 2")
})

test_that("every kind of document-term matrix gives the map of its text", {
  text <- unname(generate_documents())
  expected <- fit_document_map(text, stem = "none", stop_words = c("the", "of", "today"))
  words <- lapply(strsplit(text, " "), `[`, 2:5)
  counts <- table(document = rep(1:60, each = 4), term = unlist(words))
  nonzero <- which(counts > 0, arr.ind = TRUE)
  by_term <- list(i = nonzero[, 2], j = nonzero[, 1], v = counts[nonzero], nrow = 18, ncol = 60)
  by_term$dimnames <- dimnames(t(counts))
  class(by_term) <- c("TermDocumentMatrix", "simple_triplet_matrix")
  dense <- unclass(counts)
  sparse <- Matrix::Matrix(dense, sparse = TRUE)
  for (x in list(counts, dense[, 18:1], sparse, by_term, as.data.frame(dense))) {
    map <- som_documents(x, c(5, 3))
    expect_close_maps(map, expected)
    expect_identical(unname(predict(expected, x)), predict(expected))
  }
  expect_identical(predict(map, text), predict(expected))
  nameless <- som_documents(unname(dense), c(5, 3))
  expect_identical(predict(nameless, unname(dense[1:2, ])), predict(nameless)[1:2])
  expect_somatlas_error(predict(map, unname(dense)), "needs column names")
  expect_somatlas_error(som_documents(-dense), "holds counts")
  expect_somatlas_error(som_documents(data.frame(text)), "column of text")
})

test_that("a map of documents works with the rest of the package", {
  text <- generate_documents()
  map <- fit_document_map(y = names(text))
  new <- c("comet moon", "soup")
  expect_identical(nrow(som_rows(som_cluster(map, 3), new)), 2L)
  expect_identical(nrow(som_novelty(map, new)), 2L)
  expect_identical(som_search(som_continue(map, new), "soup")$row[1], 2L)
  expect_s3_class(som_lvq(map, text, names(text)), "som_documents")
  expect_s3_class(som_grow(map, new, 0.1), "som_documents")
  expect_somatlas_error(som_impute(map, new), "no columns to fill")
  expect_somatlas_error(fit_document_map(scale = "sd"), "Unknown argument `scale`")
  expect_somatlas_error(fit_document_map(id = 1:3), "each of the 60 documents")
  expect_somatlas_error(fit_document_map(stem = "klingon"), "`stem` must be")
})

test_that("keywords name regions, units and classes", {
  map <- fit_document_map(y = names(generate_documents()))
  classes <- som_keywords(map, 6, "class")
  keywords <- lapply(strsplit(classes$keywords, ", "), sort)
  expect_identical(keywords, unname(lapply(topic_words[as.character(classes$class)], sort)))
  regions <- som_keywords(som_cluster(map, 3))
  expect_named(regions, c("region", "unit", "documents", "keywords"))
  expect_identical(regions$documents, rep(20L, 3))
  expect_identical(is.na(som_keywords(map, by = "unit")$keywords), map$hits == 0)
  expect_somatlas_error(som_keywords(som_fit(iris)), "som_documents")
  expect_somatlas_error(som_keywords(fit_document_map(), by = "class"), "classes in `y`")
})

test_that("a query ranks its subject first, and finds a rare word", {
  text <- c(generate_documents(), food = "Soup with saffron", "")
  map <- fit_document_map(text, id = paste0("note", 1:62), dims = 3)
  withr::local_seed(1)
  seed <- .Random.seed
  results <- som_search(map, "ROCKETS", 20)
  with_test_device(plot(map, query = "moon"))
  expect_identical(.Random.seed, seed)
  expect_named(results, c("row", "id", "unit", "score"))
  expect_setequal(results$row, 1:20)
  expect_false(is.unsorted(-results$score))
  expect_identical(results$unit, unname(predict(map)[results$id]))
  expect_identical(som_search(map, "saffron", 1)$id, "note61")
  expect_equal(som_search(map, text[7], Inf)$score[1], 1)
  expect_true(all(som_search(map, topic_words$music[6], 3)$row %in% 41:60))
  expect_warning(
    none <- som_search(map, "the zebra"), "no word of the query", class = "somatlas_warning"
  )
  expect_identical(none, results[0, ])
  expect_somatlas_error(som_search(map, 3), "`query` must be text")
})

test_that("the plot labels each region inside it, and outlines the query's BMU", {
  map <- som_cluster(fit_document_map(), 3)
  names <- Filter(function(layer) layer$kind == "text", som_scene(map)$panels[[1]]$layers)
  region <- map$clusters$cluster[vapply(names, `[[`, 0L, "id")]
  expect_setequal(region, 1:3)
  first <- vapply(names, function(layer) layer$labels[[1]][1], "")
  expect_identical(first, som_keywords(map, 1)$keywords[region])

  scene <- som_scene(map, query = "moon")
  ring <- get_last_layer(scene, "paths")
  expect_equal(mean(range(ring$x, na.rm = TRUE)), som_rows(map, "moon")$.x)
  expect_true(which.max(get_first_layer(scene, "polygons")$value) %in% predict(map)[1:20])
  expect_warning(with_test_device(plot(map, query = "zebra")), "no word of the query")
  for (grid in test_grids) {
    map <- som_documents(generate_documents(), grid)
    expect_silent(with_test_device(plot(map, newdata = "moon")))
  }
})
