# Checkpoints of a fit to partitions. A checkpoint holds named intermediate results and is rewritten
# after each. A resumed fit runs the same code, but loads those results instead of computing them.

checkpoint_format <- 2L

# Returns NULL if `file` is NULL. Otherwise returns a mutable record with the absolute path of the
# `file`, the `call` that identifies the fit, and the saved `entries`.
open_checkpoint <- function(file, x, settings) {
  if (is.null(file)) {
    return(NULL)
  }
  if (!is_string(file) || !nzchar(file) || dir.exists(file)) {
    abort("`checkpoint` must be the name of one file, such as \"fit.rds\".")
  }
  if (file.access(dirname(file), 2) != 0) {
    abort(
      "`checkpoint` must be in a directory that exists and is writable: ", quote_text(file), "."
    )
  }
  # `read` may change the working directory.
  file <- file.path(normalizePath(dirname(file)), basename(file))
  x <- as_parts(x)
  if (!is.null(settings$init_codes)) settings$init <- settings$init_codes
  settings$init_codes <- NULL
  # `read` is not compared, since the user may have had to fix it. Checksums cover what it returns.
  call <- c(list(parts = get_partition_titles(x$parts), formula = x$derived), settings)
  as_mutable_record(list(
    file = file,
    call = call,
    entries = if (isTRUE(file.size(file) > 0)) read_checkpoint_entries(file, call) else list()
  ))
}

read_checkpoint_entries <- function(file, call) {
  saved <- tryCatch(readRDS(file), error = function(error) NULL, warning = function(warning) NULL)
  if (!inherits(saved, "som_checkpoint") || !identical(saved$format, checkpoint_format)) {
    abort(
      "`checkpoint` names ", quote_text(file), ", which is not a checkpoint of this version of ",
      "somatlas. Choose another name, so that it is not overwritten."
    )
  }
  is_equal <- mapply(function(a, b) isTRUE(all.equal(a, b, tolerance = 0)), call, saved$call)
  if (!all(is_equal)) {
    abort(
      "The checkpoint ", quote_text(file), " is from a call that differs in ",
      format_list(paste0("`", names(call)[!is_equal], "`"), quote = FALSE),
      ". Repeat that call, or delete the file to restart the fit."
    )
  }
  saved$entries
}

save_checkpoint_entry <- function(checkpoint, name, value) {
  if (is.null(checkpoint)) {
    return(invisible())
  }
  checkpoint$entries[[name]] <- value
  saved <- list(format = checkpoint_format, call = checkpoint$call, entries = checkpoint$entries)
  class(saved) <- "som_checkpoint"
  write_atomically(checkpoint$file, function(path) saveRDS(saved, path, compress = FALSE))
}

# Returns the entry `name` if it exists. Otherwise evaluates `value`, saves it and returns it.
# `checkpoint` may be NULL.
load_or_compute <- function(checkpoint, name, value) {
  if (has_checkpoint_entry(checkpoint, name)) {
    return(checkpoint$entries[[name]])
  }
  force(value)
  save_checkpoint_entry(checkpoint, name, value)
  value
}

has_checkpoint_entry <- function(checkpoint, name) {
  name %in% names(checkpoint$entries)
}

delete_checkpoint <- function(checkpoint) {
  if (!is.null(checkpoint)) {
    unlink(c(checkpoint$file, get_temporary_path(checkpoint$file)), expand = FALSE)
  }
}
