# Writes the pages for the JavaScript tests, and as JSON the results that they expect.
# Usage: Rscript tests/js/build-pages.R OUTPUT_DIRECTORY

library(somatlas)
internal <- asNamespace("somatlas")
helpers <- new.env()
for (name in c("applications", "html")) {
  sys.source(sprintf("tests/testthat/helper-%s.R", name), helpers)
}
hostile_labels <- helpers$hostile_labels
output_directory <- commandArgs(trailingOnly = TRUE)
unlink(output_directory, recursive = TRUE)
dir.create(output_directory, recursive = TRUE)

save_page <- function(name, widget) {
  file <- file.path(output_directory, paste0(name, ".html"))
  htmlwidgets::saveWidget(suppressMessages(widget), file)
}

save_expected <- function(name, ...) {
  file <- file.path(output_directory, paste0(name, ".json"))
  writeLines(internal$format_widget_json(list(...)), file)
}

set.seed(1)

# Tables ------------------------------------------------------------------------------------------

map <- som_cluster(som_fit(countries, c(11, 7), id = "iso3"), 4)
map <- som_relabel(map, c("North", "East", "South", "West"))
save_page("countries", som_explore(map, columns = "region"))
profile <- as.data.frame(som_profile(map))
save_expected(
  "countries",
  rows = cbind(countries, unit = predict(map), cluster = predict(map, type = "cluster")),
  codes = as.data.frame(som_codes(map)), colors = som_units(map)$color,
  profile = profile[order(-abs(profile$effect)), ]
)

rmarkdown::render(
  "tests/js/linked-report.Rmd",
  output_dir = output_directory, intermediates_dir = tempdir(), quiet = TRUE
)

formulas <- c("=1+1", "+1", "-A1", "@SUM(A1)", " =1", "a,\"b\"\nc")
hostile <- data.frame(hostile_labels, formulas, -2:3)
names(hostile) <- c("id", "=note", hostile_labels[1])
hostile_map <- som_relabel(som_fit(hostile, c(1, 1), id = "id"), hostile_labels[5])
save_page("hostile", som_explore(hostile_map, columns = "=note", title = hostile_labels[1]))
save_expected("hostile", labels = hostile_labels)

long <- data.frame(a = sin(1:30000), b = cos(1:30000 / 7))
long_map <- som_cluster(som_fit(long, c(4, 3)), 2)
save_page("sample", som_explore(long_map))
save_expected("sample", hits = long_map$hits)

# One code is far from the others, so that the color scale is clipped.
codes <- cbind(a = c(1000, seq(0, 1, length.out = 9999)))
large_map <- som_fit(
  codes[1:20, , drop = FALSE], c(100, 100),
  init = codes, method = som_batch(0), scale = "none"
)
save_page("large", som_explore(large_map, "a", labels = TRUE))
save_expected("large", colors = som_units(large_map)$color)

rowless_map <- som_fit(iris, c(3, 2, 2))
rowless_map$rows <- NULL
save_page("rowless", som_explore(rowless_map))

# Documents and images ----------------------------------------------------------------------------

texts <- helpers$generate_documents()
classes <- c(names(texts), "space", "music", "food", "food")
texts <- c(
  unname(texts), paste(strrep("Nothing else. ", 40), "Rockets <img src=x onerror=alert(1)> end"),
  "\u6771\u4eac\u5927 piano", "A game of bread", ""
)
document_map <- som_documents(texts, c(4, 3), classes, paste0("d", seq_along(texts)))
save_page("documents", som_explore(document_map))

search_documents <- function(map, queries) {
  results <- lapply(queries, function(query) {
    list(query = query, results = suppressWarnings(som_search(map, query, Inf)))
  })
  list(index = som_explore(map)$x$rows$index, searches = results)
}
queries <- c(
  "rocket", "Rockets", "launching satellites", "CAF\u00c9", "\u041e\u041f\u0415\u0420\u0410",
  "\u6771\u4eac\u90fd", "soup soup violin", "games", "gamete", "the", "zzzz"
)
french <- c("les chevaux mangent", "un cheval mange", "les bateaux naviguent", "un bateau navigue")
french_map <- som_documents(french, c(2, 1), stem = "french", stop_words = c("les", "un"))
save_expected(
  "documents",
  texts = texts, english = search_documents(document_map, queries),
  french = search_documents(french_map, c("cheval", "chevaux", "bateaux", "navigue"))
)

image_ids <- c(hostile_labels, file.path("/home/private", paste0(7:30, ".png")))
image_map <- som_images(helpers$generate_images(), c(3, 2), helpers$image_kinds, image_ids)
save_page("images", som_explore(image_map))
save_expected(
  "images",
  ids = c(hostile_labels, paste0(7:30, ".png")), kinds = helpers$image_kinds,
  units = c(list(combined = image_map$rows$unit), image_map$rows$contents$units)
)

# Cases for logic that R and the page both have ---------------------------------------------------

label_lists <- lapply(sample(9, 40, replace = TRUE), sample, x = unname(unlist(countries[1:2])))
total <- lengths(label_lists) + sample(c(0, 0, 12), 40, replace = TRUE)
label_cases <- list()
for (width in c(31, 47, 83)) {
  for (shape in list(c(1, 1.1547, 0.5774), c(1, 1, 1))) {
    box <- stats::setNames(width * shape, c("width", "height", "side"))
    layer <- list(labels = label_lists, total = total, room = box, whole = FALSE)
    measure <- function(text, size, ...) 0.61 * size * nchar(text)
    fit <- internal$fit_label_lists(layer, 1 / internal$usable_cell_fraction, 5, measure)
    lines <- unname(split(fit$lines$text, factor(fit$lines$list_index, seq_along(total))))
    case <- list(box = as.list(box), fontSize = fit$size, lines = lapply(lines, I))
    label_cases <- c(label_cases, list(case))
  }
}

vocabulary <- get(load(system.file("words", "english.RData", package = "SnowballC")))$word
vocabulary <- grep("^[a-z]+$", vocabulary, value = TRUE)
suffixes <- c("", "s", "ed", "ing", "ly", "ness", "ational", "fully", "ative", "ization")
english_words <- c(outer(vocabulary, suffixes, paste0))
sentences <- c(
  "It's 3 B2B e-mails, x_y \u00c9T\u00c9!", "\u6771\u4eac\u90fd\u30fbabc\u3067\u3059",
  strrep("a", 41), "\u0130stanbul \u039f\u0394\u039f\u03a3 \u00e9 \u0e20\u0e32\u0e29\u0e32"
)
country_names <- c(countries$country, "C\u00f4te d\u2019Ivoire", "The Saint Kitts & Nevis")
country_keys <- internal$normalize_country_names(country_names)
save_expected(
  "shared",
  labels = list(lists = lapply(label_lists, I), total = total, cases = label_cases),
  stems = data.frame(word = english_words, stem = SnowballC::wordStem(english_words, "english")),
  words = lapply(sentences, function(text) {
    list(text = text, words = I(unique(internal$count_words(text, "text")$words)))
  }),
  countries = data.frame(name = country_names, key = country_keys)
)
