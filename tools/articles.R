# Renders the articles in vignettes/articles/ to HTML. An error or a warning is a failure.
# Usage: Rscript tools/articles.R OUTPUT_DIRECTORY [PATTERN]

# Renders `path` in a new R process, so that no article depends on another's state, and returns
# whether it succeeded. The hook fails on any warning that would be printed in the article.
render_article <- function(path, output_directory) {
  code <- bquote({
    options(rmarkdown.html_vignette.check_title = FALSE)
    output_format <- rmarkdown::resolve_output_format(.(path))
    output_format$knitr$knit_hooks$warning <- function(text, options) stop(text, call. = FALSE)
    withCallingHandlers(
      rmarkdown::render(
        .(path), output_format,
        output_dir = .(output_directory), envir = new.env(), quiet = TRUE
      ),
      warning = function(condition) stop(conditionMessage(condition), call. = FALSE)
    )
  })
  script <- tempfile(fileext = ".R")
  writeLines(deparse(code), script)
  cat("Rendering ", basename(path), "\n", sep = "")
  system2(file.path(R.home("bin"), "Rscript"), shQuote(script)) == 0
}

arguments <- commandArgs(trailingOnly = TRUE)
dir.create(arguments[1], showWarnings = FALSE, recursive = TRUE)
output_directory <- normalizePath(arguments[1])

# knitr writes intermediate files next to its input, so render a copy of the sources.
stopifnot(file.copy("vignettes", tempdir(), recursive = TRUE))
paths <- dir(file.path(tempdir(), "vignettes", "articles"), "[.]Rmd$", full.names = TRUE)
if (length(arguments) > 1) paths <- paths[grepl(arguments[2], basename(paths))]
if (length(paths) == 0) stop("No article matches \"", arguments[2], "\".", call. = FALSE)

succeeded <- vapply(paths, render_article, NA, output_directory)
if (!all(succeeded)) {
  stop("Could not render ", toString(basename(paths[!succeeded])), ".", call. = FALSE)
}
