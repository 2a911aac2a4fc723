hostile_labels <- c(
  "</script><b>", "a\"b", "C\u00f4te d'Ivoire", "\u65e5\u672c", "<img src=x onerror=alert(1)>",
  "<!--<script>"
)

skip_without_pandoc <- function() {
  skip_if_not_installed("rmarkdown")
  skip_if_not_installed("htmlwidgets")
  skip_if_not(rmarkdown::pandoc_available(), "pandoc is not installed")
}
