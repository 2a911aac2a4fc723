# Checks that _pkgdown.yml lists each help page, vignette and article once, and nothing else.

check_index <- function(sections, expected, description) {
  listed <- unlist(lapply(sections, `[[`, "contents"))
  mismatches <- c(setdiff(expected, listed), setdiff(listed, expected), listed[duplicated(listed)])
  if (length(mismatches) > 0) {
    stop(
      "_pkgdown.yml and the ", description, " disagree on ", toString(mismatches), ".",
      call. = FALSE
    )
  }
}

# Returns paths relative to `directory` and without extensions, such as "articles/digits".
list_topics <- function(directory, pattern) {
  tools::file_path_sans_ext(dir(directory, pattern, recursive = TRUE))
}

site <- yaml::read_yaml("_pkgdown.yml")
check_index(site$reference, list_topics("man", "[.]Rd$"), "help pages")
check_index(site$articles, list_topics("vignettes", "[.]Rmd$"), "vignettes and articles")
