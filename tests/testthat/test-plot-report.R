# Knits the template, and returns the report's `text` without tags and its `image_count`.
knit_report <- function(format, ...) {
  skip_without_pandoc()
  source <- file.path(withr::local_tempdir(), "report.Rmd")
  rmarkdown::draft(source, "som-report", "somatlas", edit = FALSE)
  knit_env <- new.env(parent = globalenv())
  report <- rmarkdown::render(source, format, params = list(...), quiet = TRUE, envir = knit_env)
  if (format == "html_document") {
    markup <- readLines(report, encoding = "UTF-8")
    expect_false(any(grepl("MathJax.js", markup, fixed = TRUE)))
    markup <- markup[seq(max(grep("^<body", markup)), length(markup))]
  } else {
    document <- utils::unzip(report, "word/document.xml", exdir = dirname(report))
    markup <- readLines(document, encoding = "UTF-8", warn = FALSE)
  }
  markup <- paste(markup, collapse = " ")
  list(
    text = gsub("<[^>]*>", "", markup, perl = TRUE),
    image_count = lengths(gregexpr("<img |<w:drawing>", markup, perl = TRUE))
  )
}

test_that("the template knits to HTML and Word", {
  skip_on_cran()
  tables <- list(countries = countries, iris = iris, airquality = airquality)
  image_counts <- c(countries = 7L, iris = 5L, airquality = 4L)
  for (name in names(tables)) {
    for (format in c("html_document", "word_document")) {
      report <- knit_report(format, data = tables[[name]])
      expect_match(report$text, paste("arranges", nrow(tables[[name]]), "rows"))
      expect_match(report$text, "[0-9]+%\\s+kept\\s+their\\s+cluster")
      expect_identical(report$image_count, image_counts[[name]])
      expect_identical(grepl("Around the world", report$text), name == "countries")
    }
  }
})

test_that("user text is escaped in the report", {
  data <- data.frame(name = c(hostile_labels[1:4], "*a*|$b$"), size = c(1, 2, 3, 8, 9))
  text <- knit_report("html_document", data = data, k = 2, labels = c("*x*", "_y_"))$text
  text <- gsub("&#39;", "'", gsub("&quot;", "\"", text))
  escaped <- c("&lt;/script&gt;&lt;b&gt;", data$name[-1], "*x*", "_y_")
  for (label in escaped) expect_match(text, label, fixed = TRUE)
})

test_that("the report shows display names, weighted shares and each cluster's stability", {
  data <- data.frame(x = c(1:20, 101:120), w = rep(c(3, 1), each = 20))
  attr(data$x, "label") <- "Income (net) [a]"
  text <- knit_report(
    "html_document",
    data = data, weights = "w", k = 2, order_by = "x", labels = c("High", "Low")
  )$text
  text <- gsub("\\s+", " ", text)
  expect_match(text, "High 25% Income (net) [a] 110 (35.5)", fixed = TRUE)
  expect_match(text, "Low 20 100% 100% stable", fixed = TRUE)
})
