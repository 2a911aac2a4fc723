# Writes files so that a failure leaves any previous file intact.

# Returns the value of `code`. R reports why a file cannot be opened, written or closed in a
# warning, so the first warning or error becomes the error "Cannot <verb> <file>: <reason>".
with_file_errors <- function(file, verb, code) {
  reasons <- character()
  record_reason <- function(condition) reasons <<- c(reasons, conditionMessage(condition))
  result <- suppressWarnings(
    withCallingHandlers(tryCatch(code, error = record_reason), warning = record_reason)
  )
  if (length(reasons) > 0) {
    abort("Cannot ", verb, " ", quote_text(file), ": ", reasons[1], ".", class = "file")
  }
  result
}

# Calls `write(path)` on a temporary file in the same directory, and then renames that to `file`.
# `write` must signal an error or a warning if it fails. The temporary name ends like `file`, for
# writers that choose a format by the extension. It is fixed, so that the next call replaces a file
# that a killed process left.
write_atomically <- function(file, write) {
  with_file_errors(file, "write", {
    # A symbolic link keeps pointing to the new contents.
    target <- normalizePath(file, mustWork = FALSE)
    if (dir.exists(target)) stop("it is a directory")
    if (file.exists(target) && file.access(target, 2) != 0) stop("it is read-only")
    # An empty file has nothing to lose, and may be a device or a pipe, which must not be replaced.
    if (isTRUE(file.size(target) == 0)) write(target) else replace_file(target, write)
  })
  invisible(file)
}

replace_file <- function(target, write) {
  path <- get_temporary_path(target)
  on.exit(unlink(path, expand = FALSE))
  has_warned <- FALSE
  withCallingHandlers(write(path), warning = function(warning) has_warned <<- TRUE)
  if (has_warned) {
    return(invisible())
  }
  if (file.exists(target)) Sys.chmod(path, file.mode(target), use_umask = FALSE)
  file.rename(path, target)
}

get_temporary_path <- function(file) {
  file.path(dirname(file), paste0(".tmp-", basename(file)))
}
