# Classed errors, warnings and messages. The arguments in `...` are pasted together.

# `class` is one of the subclasses that ?somatlas lists, without their prefix. `data` is a named
# list of further fields for the condition.
abort <- function(..., class = "input", data = list()) {
  classes <- c(paste0("somatlas_error_", class), "somatlas_error", "error", "condition")
  condition <- c(list(message = paste0(...), call = get_user_call()), data)
  stop(structure(condition, class = classes))
}

warn <- function(..., class = NULL) {
  classes <- c(if (!is.null(class)) paste0("somatlas_warning_", class), "somatlas_warning")
  warning(warningCondition(paste0(...), class = classes, call = get_user_call()))
}

inform <- function(...) {
  condition <- simpleMessage(paste0(..., "\n"))
  class(condition) <- c("somatlas_message", class(condition))
  message(condition)
}

# Returns the outermost call to a function of this package, which is the call that the user made.
get_user_call <- function() {
  sys.call(find_user_frame())
}

find_user_frame <- function() {
  namespace <- environment(find_user_frame)
  is_package_frame <- function(frame) identical(environment(sys.function(frame)), namespace)
  Position(is_package_frame, seq_len(sys.nframe()))
}

# Returns TRUE only the first time that it is called with `key` during the user's call.
is_first_in_call <- function(key) {
  frame <- sys.frame(find_user_frame())
  seen_keys <- frame$.seen_keys
  frame$.seen_keys <- union(seen_keys, key)
  !key %in% seen_keys
}

# For callers that handle unseen factor levels themselves. The warning about the training range is
# raised only once per call, so it is kept.
suppress_package_warnings <- function(code) {
  withCallingHandlers(code, somatlas_warning = function(warning) {
    if (!inherits(warning, "somatlas_warning_range")) invokeRestart("muffleWarning")
  })
}

check_installed <- function(package, purpose) {
  if (!requireNamespace(package, quietly = TRUE)) {
    abort(
      purpose, " needs the package ", package, ". Run install.packages(\"", package, "\").",
      class = "package"
    )
  }
}
