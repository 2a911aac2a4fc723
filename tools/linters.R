# The linters of `.lintr`: lintr's defaults with a line length of 100, arranged to run faster.

control_flow_names <- c("if", "for", "while", "repeat", "break", "next", "return", "&&", "||")

# Returns `code` without its straight-line parts, or NULL if it has no control flow. Removing them
# leaves the cyclomatic complexity unchanged, and cyclocomp's time is quadratic in the code's size.
extract_control_flow <- function(code) {
  if (!is.recursive(code)) {
    return(NULL)
  }
  parts <- lapply(as.list(code), extract_control_flow)
  operator <- if (is.call(code) && is.name(code[[1]])) as.character(code[[1]]) else ""
  if (operator %in% control_flow_names) {
    return(as.call(c(code[[1]], parts[-1])))
  }
  if (all(vapply(parts, is.null, NA))) {
    return(NULL)
  }
  if (operator == "function") {
    return(call("function", as.pairlist(list(formals = parts[[2]])), parts[[3]]))
  }
  # The last part is kept even if empty, because the branches before it merge there.
  as.call(c(quote(c), parts[!vapply(parts, is.null, NA) | seq_along(parts) == length(parts)]))
}

# Runs lintr's cyclocomp_linter() only on the expressions that it will report.
new_complexity_linter <- function(limit = 15) {
  report <- lintr::cyclocomp_linter(limit)
  lintr::Linter(function(source) {
    if (is.null(source$parsed_content)) {
      return(list())
    }
    # lintr reports a syntax error itself.
    code <- tryCatch(str2expression(source$content), error = function(error) NULL)
    control_flow <- extract_control_flow(code)
    if (is.null(control_flow) || cyclocomp::cyclocomp(control_flow) <= limit) {
      return(list())
    }
    report(source)
  })
}

# Runs `linter` once on a whole file. lintr would run it on each top-level expression and comment.
lint_whole_file <- function(linter) {
  force(linter)
  lintr::Linter(function(source) {
    if (is.null(source$full_parsed_content)) {
      return(list())
    }
    source$parsed_content <- source$full_parsed_content
    source$xml_parsed_content <- source$full_xml_parsed_content
    source$lines <- source$file_lines
    linter(source)
  })
}

linters <- lintr::linters_with_defaults(lintr::line_length_linter(100))
# This linter applies different rules to a file and to an expression.
is_wrapped <- names(linters) != "spaces_left_parentheses_linter"
linters[is_wrapped] <- lapply(linters[is_wrapped], lint_whole_file)
linters$cyclocomp_linter <- new_complexity_linter()
linters
