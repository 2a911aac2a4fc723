# Reads a data set out of a CRAN source package, without installing the package or its
# dependencies. The shipped data came from Lock5Data 4.0.1, openintro 2.5.1, ExPanDaR 0.5.3 and
# rnaturalearthdata 1.0.0.
read_cran_data <- function(package, name) {
  package_directory <- file.path(tempdir(), package)
  if (!dir.exists(package_directory)) {
    archive <- utils::download.packages(package, tempdir(), type = "source", quiet = TRUE)[, 2]
    utils::untar(archive, exdir = tempdir())
  }
  file <- list.files(
    file.path(package_directory, "data"), paste0("^", name, "[.]"), full.names = TRUE
  )
  contents <- new.env()
  load(file, contents)
  contents[[name]]
}

# Returns a Natural Earth layer with an `iso3` column. Its `iso_a3` is -99 for France and Norway,
# and `iso_a3_eh` is also -99 for disputed territories.
read_natural_earth <- function(name) {
  layer <- read_cran_data("rnaturalearthdata", name)
  disputed <- c(KOS = "XKX", SOL = "SOM", CYN = "CYP")
  layer$iso3 <- ifelse(layer$adm0_a3 %in% names(disputed), disputed[layer$adm0_a3], layer$iso_a3_eh)
  layer[!layer$iso3 %in% c("-99", "ATA"), ]
}
