# The standard cytometry workflow on Bodenmiller's data, and then on 10 million rows in 20 files.
#
#   Rscript bench/cytometry.R DATA [OUTPUT_DIRECTORY] [--large]
#
# The pictures are written to OUTPUT_DIRECTORY. --large runs only the second part, on resampled
# rows with added noise, and reads the peak memory from Linux's /proc.
library(somatlas)

arguments <- commandArgs(trailingOnly = TRUE)
is_large <- "--large" %in% arguments
output_directory <- c(setdiff(arguments, "--large")[-1], tempdir())[1]
cells <- read.csv(file.path(arguments[1], "cytometry", "bodenmiller_bcr_xl.csv.gz"))
lineage <- names(cells)[1:10]
state <- names(cells)[11:24]
png(file.path(output_directory, "cytometry-%d.png"), 1000, 750, res = 100)
set.seed(1)

run_workflow <- function() {
  map <- som_fit(cells, c(20, 20), vars = lineage, transform = "asinh")
  map <- som_cluster(map, k = 8, order_by = "CD3")
  plot(som_profile(map, cells, lineage, summary = median))
  # The names are model-labelled, from that heatmap.
  map <- som_relabel(map, c(
    "CD4 T", "CD4 T", "CD4- T", "CD4- T", "Myeloid", "B", "NK", "Other"
  ))
  plot(map, "tree")
  plot(map, "embedding", newdata = cells)
  plot(map, "embedding", "pS6", by = "condition", newdata = cells)
  plot(map, "planes", state)
  print(head(som_counts(map, by = c("patient", "condition"))))
  keys <- c("cluster", "patient", "condition")
  medians <- som_profile(map, vars = state, by = keys, summary = median)
  print(head(medians))
  plot(map, "difference", "condition", pair = "patient", reference = "Reference")
}

run_large_workflow <- function() {
  files <- file.path(tempdir(), sprintf("sample-%02d.rds", 1:20))
  for (file in files) {
    rows <- sample(nrow(cells), 5e5, replace = TRUE)
    columns <- lapply(cells[c(lineage, state)], function(x) x[rows] + runif(5e5, -0.5, 0.5))
    saveRDS(list2DF(columns), file, compress = FALSE)
  }
  rm(columns)
  parts <- som_parts(files, readRDS)
  print(rbind(
    fit = system.time({
      map <- som_fit(parts, c(24, 24), vars = lineage, transform = "asinh", progress = TRUE)
    }),
    cluster = system.time(map <- som_cluster(map, k = 20)),
    count = system.time(counts <- som_counts(map, parts, by = "part")),
    draw = system.time(plot(map, "embedding", newdata = parts))
  )[, 1:3])
  cat(sum(counts$n), "rows;", grep("VmHWM", readLines("/proc/self/status"), value = TRUE), "\n")
}

if (is_large) run_large_workflow() else run_workflow()
invisible(dev.off())
