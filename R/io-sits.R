# The sits package also has a class "som_map". R keeps one method per generic and class, so the
# package that was loaded last would otherwise receive the other's objects.

# Runs when both packages are loaded, in either order. Registers methods that pass each object to
# the package that made it.
register_sits_dispatch <- function(...) {
  for (generic in c("plot", "print", "summary")) {
    registerS3method(generic, "som_map", new_sits_dispatcher(generic), envir = baseenv())
  }
}

new_sits_dispatcher <- function(generic) {
  name <- paste0(generic, ".som_map")
  own_method <- get(name)
  sits_method <- get0(name, asNamespace("sits"), inherits = FALSE)
  function(...) {
    if (!"som_properties" %in% names(..1)) {
      own_method(...)
    } else if (is.null(sits_method)) {
      NextMethod()
    } else {
      sits_method(...)
    }
  }
}
