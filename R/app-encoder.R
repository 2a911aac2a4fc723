# Helpers shared by maps of documents and of images.

# Returns `id` as text, or NULL. It must have one value for each of `item_count` items (`noun`).
check_ids <- function(id, item_count, noun) {
  if (!is.null(id) && (!is.atomic(id) || length(id) != item_count)) {
    abort(
      "`id` must be a vector with one value for each of the ", format_count(item_count, noun),
      ", but has ", format_integer(length(id)), "."
    )
  }
  if (!is.null(id)) as_text(id)
}

check_encoder_kind <- function(map, kind, purpose) {
  check_map(map)
  if (!identical(map$recipe$encoder$kind, kind)) {
    abort(purpose, " needs a map from som_", kind, "().")
  }
}

# The arguments of som_fit() that still apply when an encoder defines the columns.
encoded_fit_arguments <- c("weights", "supervise", "init", "method", "progress")

# Adds the `encoder` and the rows' `contents` to a map that was fitted to the encoded features.
attach_encoder <- function(map, encoder, contents) {
  map$recipe$encoder <- encoder
  map$rows$contents <- contents
  structure(map, class = get_map_class(map$recipe))
}
