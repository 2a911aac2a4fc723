# Measures the explorer: its page sizes, its search against som_search(), and its frame times.
# Run from the package root, after `make install js-tools`:
# R_LIBS=build/library Rscript bench/explorer.R DATA

library(somatlas)
source("bench/data.R")

data_directory <- commandArgs(trailingOnly = TRUE)[1]
output_directory <- "build/explorer-bench"
dir.create(output_directory, showWarnings = FALSE)

save_page <- function(name, widget) {
  file <- file.path(output_directory, paste0(name, ".html"))
  seconds <- system.time(suppressMessages(force(widget)))[["user.self"]]
  htmlwidgets::saveWidget(widget, file)
  cat(sprintf("| %s | %.1f | %.1f |\n", name, seconds, file.size(file) / 1e6))
}

set.seed(1)
cat("| page | CPU seconds in som_explore() | MB |\n|---|---|---|\n")
save_page("countries", som_explore(som_cluster(som_fit(countries, id = "iso3"))))

cells <- read_cells(data_directory)
for (shape in c("hex", "rect")) {
  map <- som_fit(cells, som_grid(c(100, 100), shape), method = som_batch(epochs = 3))
  save_page(paste0("cells-", shape), som_explore(som_cluster(map, 12, "kmeans")))
}

cifar <- read_cifar(data_directory)
save_page("images", som_explore(som_images(cifar$images, y = factor(cifar$class))))

posts <- utils::read.csv(file.path(data_directory, "newsgroups", "20newsgroups.csv.gz"))
map <- som_documents(posts$text, y = posts$group)
save_page("documents", som_explore(map))
queries <- c("gun", "guns", "gamete", posts$subject[seq(1, nrow(posts), length.out = 97)])
searches <- lapply(queries, function(query) {
  list(query = query, rows = suppressWarnings(som_search(map, query))$row)
})
jsonlite::write_json(searches, file.path(output_directory, "searches.json"))

quit(status = system2("node", c("bench/explorer.js", output_directory)))
