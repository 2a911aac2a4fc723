# Generators of maps with one corrupted field.

new_first_value_setter <- function(value) {
  function(x) {
    if (!is.numeric(x) || length(x) == 0) {
      return(x)
    }
    replace(x, 1, if (is.integer(x)) as.integer(sign(value) * min(abs(value), 2e9)) else value)
  }
}

# Each function returns the corrupted field, or the original if the corruption does not apply.
corruptions <- list(
  dropped = function(x) NULL,
  `a function` = function(x) sum,
  `another type` = function(x) if (is.character(x)) seq_along(x) else rep("a", length(x)),
  shorter = function(x) if (is.matrix(x)) x[, -1, drop = FALSE] else if (is.list(x)) x else x[-1],
  longer = function(x) if (is.matrix(x)) rbind(x, 1L) else if (is.atomic(x)) rep(x, 2) else x,
  `NA` = function(x) if (is.atomic(x) && !is.raw(x) && length(x) > 0) replace(x, 1, NA) else x,
  infinite = new_first_value_setter(Inf),
  huge = new_first_value_setter(1e300),
  negative = new_first_value_setter(-3),
  zero = new_first_value_setter(0)
)

# Returns the path (a list of names or indices) of each field at any depth. In an unnamed list, only
# the first non-empty element is visited.
list_field_paths <- function(x, path = list()) {
  keys <- if (is.list(x)) names(x) %||% utils::head(which(lengths(x) > 0), 1)
  keys <- Filter(function(key) !is.null(x[[key]]), keys)
  do.call(c, lapply(keys, function(key) {
    c(list(c(path, key)), list_field_paths(x[[key]], c(path, key)))
  }))
}

corrupt_field <- function(x, path, corrupt) {
  if (length(path) == 0) {
    return(corrupt(x))
  }
  fields <- unclass(x)
  fields[[path[[1]]]] <- corrupt_field(fields[[path[[1]]]], path[-1], corrupt)
  `oldClass<-`(fields, oldClass(x))
}

# Applies each corruption to each field, in the first `repeats` kinds of map that have the field.
generate_corrupt_maps <- function(kinds, repeats = 1) {
  visited_fields <- character()
  cases <- list()
  for (kind in names(kinds)) {
    map <- kinds[[kind]]$map
    for (path in list_field_paths(map)) {
      field <- paste(path, collapse = "$")
      if (sum(visited_fields == field) >= repeats) next
      visited_fields <- c(visited_fields, field)
      for (corruption in names(corruptions)) {
        corrupted <- corrupt_field(map, path, corruptions[[corruption]])
        if (identical(corrupted, map)) next
        case <- list(
          map = corrupted, data = kinds[[kind]]$data, field = field, corruption = corruption
        )
        cases[[paste0(kind, ": ", field, " ", corruption)]] <- case
      }
    }
  }
  cases
}
