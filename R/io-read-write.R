# The exported functions that read and write SOM_PAK and ESOM files.

#' Read and write maps in the formats of other programs
#'
#' Exchanges maps with SOM_PAK and the SOM Toolbox (`.cod`), and with Databionic ESOM and somoclu
#' (`.wts`). Units keep their order, and codes are in the data's original measurement units.
#'
#' @section File contents:
#' Both formats store the codes and the grid size, and SOM_PAK also stores labels. Everything else
#' that determines a row's BMU, class, value or cluster is stored in comments, which `som_read()`
#' reads and other programs ignore. `som_write()` shows a message if other programs may therefore
#' find different BMUs or neighbors, as they do for a scaled map. In names and labels, whitespace,
#' `=` and `%` are percent-encoded as in a URL.
#'
#' For a column scaled by rank, the file has a few dozen interpolated quantiles instead of the
#' training values. The map that is read back can therefore assign a few rows to another unit,
#' unless it was fitted with `keep_rows = FALSE`, which uses those quantiles from the start.
#'
#' SOM_PAK rejects lines of over 9,999 characters. Longer codes are written with 6 to 9 significant
#' digits, and in full in the comments; if 6 digits do not fit, `som_write()` warns. A file is
#' replaced only once it has been written completely, and `som_read()` rejects a truncated one.
#'
#' Grids with three or more axes, grown grids, reductions, formulas that compute columns, and maps
#' of distances, documents or images cannot be written. Use [saveRDS()] to store any map in full.
#'
#' @section Maps without rows:
#' A file stores neither the training rows nor the hits, so functions that need rows require
#' `newdata`. Before [som_cluster()] or [som_novelty()], add rows to the map with
#' `som_continue(map, rows, som_batch(epochs = 0))`, which does not change the codes. Columns
#' without names are matched by position.
#'
#' A unit's labels are drawn in its cell and listed by [som_units()], until further training changes
#' the codes. `predict(type = "class")` returns the first label of the BMU, or `NA` if it has none.
#'
#' @param file String: the path of the file. It may end in `.gz`.
#' @param grid `NULL`, or a [som_grid()] of the same size as the file's map, to set a shape or wrap
#'   that the file does not specify. By default a `.wts` map is rectangular, and is a torus only if
#'   its header says so.
#' @param ... Must be empty.
#' @param encoding String: the file's encoding, such as `"latin1"` or `"UTF-16LE"`.
#' @inheritParams som_codes
#' @param format String: `"som_pak"` or `"esom"`. If `NULL`, the extension of `file` determines it.
#' @return `som_read()` returns a map. `som_write()` returns `file`, invisibly.
#' @seealso [som_read_data()], [as_som_map()]
#' @examples
#' file <- tempfile(fileext = ".cod")
#' som_write(som_fit(Species ~ ., iris, c(6, 4)), file)
#' map <- som_read(file)
#' map
#' predict(map, iris[c(1, 71, 150), ])
#' unlink(file)
#' @export
som_read <- function(file, grid = NULL, ..., encoding = "UTF-8") {
  check_dots(...)
  grid <- as_grid(grid)
  contents <- read_exchange_file(file, encoding)
  metadata <- parse_metadata(contents$comments)
  record <- contents$format$read_map(contents$text, contents$comments)
  with_line_errors <- function(code) {
    tryCatch(code, somatlas_error = function(error) {
      abort_invalid_file(error, metadata, contents$text)
    })
  }
  if (!is.null(metadata)) {
    record <- apply_metadata(record, metadata)
    record <- with_line_errors(restore_exact_codes(record))
    with_line_errors(check_record_lengths(record))
  }
  if (!is.null(grid)) record <- set_record_grid(record, grid)
  map <- with_line_errors(build_map_from_record(record))
  check_code_magnitudes(map, contents$text)
  with_line_errors(validate_map(map))
  map
}

set_record_grid <- function(record, grid) {
  drop_unit_axes <- function(size) as.numeric(size[size != 1])
  if (!is.null(grid$cells) || !identical(drop_unit_axes(grid$size), drop_unit_axes(record$size))) {
    abort("`grid` is a ", format(grid), ", but the file's map is ", format_size(record$size), ".")
  }
  fields <- c("size", "shape", "wrap", "neighbors")
  replace(record, fields, grid[fields])
}

# Reports a code that would overflow at its own line. The codes are the last lines of `text`.
check_code_magnitudes <- function(map, text) {
  is_too_large <- colSums(abs(map$codes) > get_value_limit(map$recipe$space)) > 0
  check_lines(
    select_lines(text, utils::tail(seq_along(text$lines), length(is_too_large))), is_too_large,
    "the code is too large for distances to be computed."
  )
}

#' Read data files in the formats of other programs
#'
#' Reads the data files of SOM_PAK and the SOM Toolbox (`.dat`, `.data`, `.vis`), and of Databionic
#' ESOM and somoclu (`.lrn`; also `.cls`, `.bm` and `.umx`, which are recognized by their
#' extension). `x`, `?`, `NaN` and an empty field between tabs are read as missing values.
#'
#' @inheritParams som_read
#' @return A data frame. The data are its numeric columns, named `V1`, `V2` and so on unless the
#'   file names them. Labels are factors, which [som_fit()] keeps as annotations. From SOM_PAK these
#'   are `label`, `label2` and so on, and any `fixed_x` and `fixed_y`; from ESOM, the columns marked
#'   as ignored or as classes. ESOM's keys become the row names. SOM_PAK's weights become the
#'   numeric column `weight`; pass `weights = "weight"` to [som_fit()] to use them.
#' @seealso [som_read()]
#' @examples
#' file <- tempfile(fileext = ".dat")
#' writeLines(c("3", "#n red green blue", "1 0 0 rose", "0 x 1 sky", "0 1 0"), file)
#' som_read_data(file)
#' unlink(file)
#' @export
som_read_data <- function(file, ..., encoding = "UTF-8") {
  check_dots(...)
  contents <- read_exchange_file(file, encoding)
  contents$format$read_data(contents$text, contents$comments)
}

#' @rdname som_read
#' @export
som_write <- function(map, file, format = NULL, ...) {
  check_dots(...)
  check_map(map)
  check_path(file)
  format <- choose_file_format(format, file)
  check_map_writable(map, format$name)
  record <- as_exchange_record(map)
  formatted <- format$format_map(record)
  if (formatted$is_rounded) record$exact_codes <- as.vector(record$codes)
  metadata <- select_metadata(record, formatted$implied_record)
  write_text(c(formatted$header, format_metadata(metadata), formatted$body, end_marker), file)
  inform_about_metadata(names(metadata), format$name)
  invisible(file)
}

# Each format has these functions:
#
#   read_map(text, comments)   returns an exchange record
#   read_data(text, comments)  returns a data frame
#   format_map(record)         returns the `header` and `body` lines of a file, the
#                              `implied_record` that they give without metadata, and whether the
#                              codes had to be rounded (`is_rounded`)
list_file_formats <- function() {
  list(
    som_pak = list(
      name = "SOM_PAK", extension = "cod",
      read_map = read_som_pak_map, read_data = read_som_pak_data, format_map = format_som_pak_map
    ),
    esom = list(
      name = "ESOM", extension = "wts",
      read_map = read_esom_map, read_data = read_esom_data, format_map = format_esom_map
    )
  )
}

# Returns the detected `format` and two texts: `comments` (column names and metadata) and `text`
# (the lines that are not comments).
read_exchange_file <- function(file, encoding) {
  full_text <- read_text(file, encoding, kept_prefixes = c("#n", metadata_prefix))
  is_comment <- startsWith(full_text$lines, "#")
  if (all(is_comment)) {
    abort("Line 1 of ", quote_text(file), ": the file is empty or contains only comments.")
  }
  text <- select_lines(full_text, !is_comment)
  format <- list_file_formats()[[if (is_esom(text)) "esom" else "som_pak"]]
  list(format = format, text = text, comments = select_lines(full_text, is_comment))
}

choose_file_format <- function(format, file) {
  file_formats <- list_file_formats()
  extensions <- vapply(file_formats, `[[`, "", "extension")
  format <- format %||% names(which(extensions == get_file_extension(file)))
  if (length(format) == 0) {
    abort(
      "`file` must end in .cod for SOM_PAK or .wts for ESOM, but is ", quote_text(file),
      ". Change its extension, or specify `format`."
    )
  }
  file_formats[[check_choice(format, names(file_formats), "format")]]
}

check_map_writable <- function(map, format_name) {
  preprocessor <- map$recipe
  unsupported <- c(
    "a block (a grid with three or more axes)" = length(map$grid$size) > 2,
    "a grown grid" = !is.null(map$grid$cells),
    "the metric and local models of supervise = \"metric\"" = !is.null(map$local_models),
    "the grid of a map of raster layers" = !is.null(preprocessor$raster),
    "several outcomes" = length(preprocessor$outcome$name) > 1,
    "a reduction" = !is.null(preprocessor$reduction),
    "columns that a formula computes" = length(preprocessor$derived) > 0,
    "codes with missing values" = anyNA(map$averages$means)
  )
  encoder <- get_encoder(preprocessor)
  if (!is.null(encoder)) unsupported[paste("a map of", describe_encoder(encoder)$noun)] <- TRUE
  if (any(unsupported)) {
    abort(
      format_name, " files cannot hold ", names(which(unsupported))[1],
      ". Store the map with saveRDS()."
    )
  }
}

# Lists the metadata that affects BMUs or neighbors, since other programs ignore it.
inform_about_metadata <- function(keys, format_name) {
  descriptions <- c(
    shape = "hexagonal cells", wrap = "wrap", neighbors = "4 neighbors", multiplier = "scaling",
    knots = "scaling", center = "scaling", transforms = "transforms",
    distance = "distance", layers = "layers",
    status = "unused columns"
  )
  ignored <- unique(descriptions[intersect(names(descriptions), keys)])
  if (length(ignored) > 0) {
    inform(
      format_name, " files cannot represent the map's ", format_list(ignored, Inf, quote = FALSE),
      ". som_read() restores this information from comments, but other programs ignore comments ",
      "and may find different BMUs or neighbors."
    )
  }
}
