# An encoder converts an input that is not a table into rows of numbers. It is saved as a plain list
# with a `kind`, and each kind implements the generics below for the class "<kind>_encoder".

# Returns the encoder of a preprocessor with its S3 class, or NULL for a map of a table. The saved
# format keeps the encoder of a `dist` object in a field of its own.
get_encoder <- function(preprocessor) {
  if (!is.null(preprocessor$embedding)) {
    return(structure(preprocessor$embedding, class = "dist_encoder"))
  }
  if (!is.null(preprocessor$encoder)) {
    structure(preprocessor$encoder, class = paste0(preprocessor$encoder$kind, "_encoder"))
  }
}

get_map_class <- function(preprocessor) {
  c(if (!is.null(preprocessor$encoder)) paste0("som_", preprocessor$encoder$kind), "som_map")
}

# Returns `features`, a matrix with a row for each item of `input`, and the `contents` that a map
# keeps in order to search and show the items (or NULL). `arg` names `input` in messages.
encode_input <- function(encoder, input, arg, context) {
  UseMethod("encode_input")
}

# Returns what the map is trained on: a plural `noun` for messages, and a `summary` for print().
describe_encoder <- function(encoder) {
  UseMethod("describe_encoder")
}

# Raises an error that names the first invalid field of `encoder`.
validate_encoder <- function(encoder) {
  UseMethod("validate_encoder")
}

#' @export
validate_encoder.default <- function(encoder) {
  abort_damaged("encoder$kind")
}

# The same for the `contents` of a map with `row_count` rows.
validate_contents <- function(encoder, contents, row_count) {
  UseMethod("validate_contents")
}

#' @export
validate_contents.default <- function(encoder, contents, row_count) {
  invisible()
}

# Returns the `type` that plot() draws by default. `encoder` is NULL for a map of a table.
get_default_view <- function(encoder) {
  UseMethod("get_default_view")
}

#' @export
get_default_view.default <- function(encoder) {
  "umatrix"
}
