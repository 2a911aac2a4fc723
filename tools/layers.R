# Checks that the R files and the C core use only their own layer and those below it, that no
# dependency cycle spans more than a few files, and that each C routine has one caller in R.
# docs/architecture.md describes the layers.

r_layers <- c(
  "utils", "core", "input", "prep", "map", "partition", "train", "eval", "io", "app", "scene",
  "view", "render", "plot"
)
c_layers <- c("base", "data", "grid", "kernels", "distance", "search", "analysis", "train")
max_cycle_size <- 3

# Returns the global names that the top-level expressions of an R file use, with repeats.
find_global_names <- function(expressions) {
  unlist(lapply(expressions, function(code) {
    value <- if (inherits(code, "<-")) code[[3]] else code
    codetools::findGlobals(as.function(list(value)))
  }))
}

find_defined_names <- function(expressions) {
  vapply(Filter(function(code) inherits(code, "<-"), expressions), function(code) {
    as.character(code[[2]])
  }, "")
}

# A dependency table has a row for each `name` that the file `from` uses and the file `to` defines.
list_r_dependencies <- function(files) {
  parsed <- lapply(stats::setNames(nm = files), parse, keep.source = FALSE)
  defined <- utils::stack(lapply(parsed, find_defined_names))
  used <- utils::stack(lapply(lapply(parsed, find_global_names), as.character))
  to <- as.character(defined$ind)[match(used$values, defined$values)]
  data.frame(from = as.character(used$ind), to, name = used$values)
}

# A module is a header with the source file of the same name.
list_c_dependencies <- function(files) {
  do.call(rbind, lapply(files, function(file) {
    includes <- grep("^#\\s*include \"", readLines(file), value = TRUE)
    name <- sub(".*\"(.*)\".*", "\\1", includes)
    to <- files[match(basename(name), basename(files))]
    from <- rep(file, length(to))
    data.frame(from = sub("[.][ch]$", "", from), to = sub("[.]h$", "", to), name)
  }))
}

# `get_layer` gives each file's index in the list of layers.
report_upward_uses <- function(dependencies, get_layer) {
  upward <- unique(dependencies[which(get_layer(dependencies$to) > get_layer(dependencies$from)), ])
  sprintf("%s uses `%s` from %s, which is in a higher layer.", upward$from, upward$name, upward$to)
}

report_cycles <- function(dependencies) {
  edges <- stats::na.omit(dependencies[c("from", "to")])
  files <- union(edges$from, edges$to)
  reachable <- diag(length(files)) > 0
  reachable[cbind(match(edges$from, files), match(edges$to, files))] <- TRUE
  for (step in seq_len(ceiling(log2(length(files))))) reachable <- reachable %*% reachable > 0
  cycles <- unique(apply(reachable & t(reachable), 1, which, simplify = FALSE))
  vapply(cycles[lengths(cycles) > max_cycle_size], function(cycle) {
    paste("These files form a dependency cycle:", toString(files[cycle]))
  }, "")
}

report_layer_errors <- function(files, dependencies, get_layer) {
  c(
    sprintf("%s is in no layer.", files[is.na(get_layer(files))]),
    report_upward_uses(dependencies, get_layer),
    report_cycles(dependencies)
  )
}

get_r_layer <- function(files) {
  match(sub("-.*", "", basename(files)), r_layers)
}

get_c_layer <- function(files) {
  match(basename(dirname(files)), c_layers)
}

report_routine_callers <- function(dependencies) {
  calls <- dependencies[startsWith(dependencies$name, "ffi_"), ]
  repeated <- calls$name %in% calls$name[duplicated(calls$name)]
  invalid <- calls[repeated | get_r_layer(calls$from) > match("core", r_layers), ]
  sprintf("%s calls `%s`, which must have one wrapper in core-ffi.R.", invalid$from, invalid$name)
}

r_files <- setdiff(Sys.glob("R/*.R"), c("R/somatlas-package.R", Sys.glob("R/data-*.R")))
c_files <- list.files("src/core", "[.][ch]$", recursive = TRUE, full.names = TRUE)
r_dependencies <- list_r_dependencies(r_files)
errors <- c(
  report_layer_errors(r_files, r_dependencies, get_r_layer),
  report_routine_callers(r_dependencies),
  report_layer_errors(c_files, list_c_dependencies(c_files), get_c_layer)
)
writeLines(errors)
quit(status = as.integer(length(errors) > 0))
