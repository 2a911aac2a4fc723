# Fits a map to `countries` and saves its plots in the directory given on the command line.

library(somatlas)

map <- som_fit(countries, id = "iso3")
print(map)

for (view in c("umatrix", "world")) {
  path <- file.path(commandArgs(trailingOnly = TRUE), paste0("countries-", view, ".png"))
  png(path, width = 7, height = 5, units = "in", res = 200)
  plot(map, view)
  dev.off()
  cat("Wrote ", normalizePath(path), "\n", sep = "")
}
