# predict(type = "embedding") beside EmbedSOM, on gated cytometry data and one thread.
#
#   Rscript bench/embedding.R DATA [SET...]
#
# SET names a file in DATA/gated_cytometry. EmbedSOM runs on our codes, and on a map of the same
# size that it trains itself. Times exclude training.
library(somatlas)

arguments <- commandArgs(trailingOnly = TRUE)
set_names <- if (length(arguments) > 1) arguments[-1] else c("levine13", "samusik01_10k")

# Returns the 30 nearest rows of `x` to each of its rows `queries`, as a matrix of queries by 30.
find_neighbors <- function(x, queries) {
  view <- somatlas:::as_matrix_view(x[queries, ])
  do.call(cbind, somatlas:::find_bmus(view, t(x), somatlas:::new_context(), k = 31L)$neighbors[-1])
}

# Returns the result of `embed()` and its lowest CPU time, in up to 5 runs or 1 second.
time_embedding <- function(embed) {
  times <- NULL
  while (length(times) < 5 && sum(times) < 1) {
    times <- c(times, sum(system.time(positions <- embed())[c("user.self", "sys.self")]))
  }
  list(positions = unname(positions), seconds = min(times))
}

for (name in set_names) {
  data <- read.csv(file.path(arguments[1], "gated_cytometry", paste0(name, ".csv.gz")))
  x <- as.matrix(data[names(data) != "population"])
  set.seed(1)
  queries <- sample(nrow(x), min(nrow(x), 2000))
  expected <- find_neighbors(x, queries)
  distances <- dist(x[queries, ])
  map <- som_fit(x, c(24, 24), threads = 1)
  our_codes <- list(codes = som_codes(map), grid = as.matrix(som_units(map)[c("x", "y")]))
  its_map <- EmbedSOM::SOM(x, 24, 24, noMapping = TRUE)
  methods <- list(
    somatlas = function() predict(map, x, "embedding", threads = 1),
    `EmbedSOM, our codes` = function() EmbedSOM::EmbedSOM(x, our_codes),
    `EmbedSOM, its map` = function() EmbedSOM::EmbedSOM(x, its_map)
  )
  scores <- vapply(methods, function(embed) {
    result <- time_embedding(embed)
    actual <- find_neighbors(result$positions, queries)
    overlaps <- vapply(seq_along(queries), function(i) mean(actual[i, ] %in% expected[i, ]), 0)
    c(
      neighbors = mean(overlaps),
      purity = mean(data$population[actual] == data$population[queries], na.rm = TRUE),
      correlation = cor(distances, dist(result$positions[queries, ])),
      seconds = result$seconds
    )
  }, numeric(4))
  cat("\n", name, ": ", nrow(x), " cells by ", ncol(x), " markers\n", sep = "")
  print(round(t(scores), 3))
}
