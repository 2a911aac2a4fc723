# Installs missing dependencies.
#
#   Rscript tools/dependencies.R [--suggests] [--website] [PACKAGE...]
#
# --suggests adds the packages in Suggests, and --website those in Config/Needs/website. Both also
# add pandoc.

# An entry is a package name with an optional minimum version: "testthat (>= 3.1.0)".
get_package_names <- function(entries) {
  sub("\\s*\\(.*", "", entries)
}

read_dependencies <- function(field) {
  trimws(strsplit(read.dcf("DESCRIPTION", field), ",")[[1]])
}

# Omits sparklyr, which requires Java and Spark. Only `make test-spark` needs it. Omits parsnip,
# which requires newer packages than Debian has. `make test-tidymodels` installs it. Omits
# SummarizedExperiment, which is not on CRAN, unless Debian's build can be used.
read_suggests <- function() {
  entries <- read_dependencies("Suggests")
  omitted <- c("parsnip", "sparklyr", if (!can_use_apt()) "SummarizedExperiment")
  entries[!get_package_names(entries) %in% omitted]
}

find_missing_packages <- function(entries) {
  packages <- get_package_names(entries)
  min_version <- ifelse(packages == entries, "0.0", gsub(".*>=|[) ]", "", entries))
  is_installed <- mapply(function(package, version) {
    nzchar(system.file(package = package)) && utils::packageVersion(package) >= version
  }, packages, min_version)
  unique(packages[!is_installed])
}

can_use_apt <- function() {
  # Debian's binary packages work only with Debian's R.
  nzchar(Sys.which("apt-get")) && Sys.info()[["effective_user"]] == "root" &&
    R.home() == "/usr/lib/R"
}

find_missing_programs <- function(programs) {
  programs[!nzchar(Sys.which(programs))]
}

install_from_apt <- function(packages, programs) {
  system2("apt-get", c("update", "-qq"))
  available <- system2("apt-cache", c("pkgnames", "r-"), stdout = TRUE)
  candidates <- outer(c("r-cran-", "r-bioc-"), tolower(packages), paste0)
  builds <- c(intersect(candidates, available), programs)
  system2(
    "apt-get", c("install", "-qq", "-y", "--no-install-recommends", builds),
    env = "DEBIAN_FRONTEND=noninteractive"
  )
}

install_from_cran <- function(packages) {
  if ("@CRAN@" %in% getOption("repos", "@CRAN@")) {
    utils::chooseCRANmirror(ind = 1, local.only = TRUE)
  }
  utils::install.packages(packages, lib = .libPaths()[1])
}

arguments <- commandArgs(trailingOnly = TRUE)
flags <- intersect(arguments, c("--suggests", "--website"))
entries <- unique(c(
  if ("--suggests" %in% flags) read_suggests(),
  if ("--website" %in% flags) read_dependencies("Config/Needs/website"),
  setdiff(arguments, flags)
))
programs <- if (length(flags) > 0) "pandoc" else character()

find_all_missing <- function() c(find_missing_packages(entries), find_missing_programs(programs))
if (length(find_all_missing()) > 0 && can_use_apt()) {
  install_from_apt(find_missing_packages(entries), find_missing_programs(programs))
}
if (length(find_missing_packages(entries)) > 0) install_from_cran(find_missing_packages(entries))
unmet <- find_all_missing()
if (length(unmet) > 0) {
  stop("Could not install ", toString(unmet), ". Install them and run again.", call. = FALSE)
}
