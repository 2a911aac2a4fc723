# The accuracy, robustness, stability and speed of som_cluster(). It needs clue, ggplot2, kernlab,
# kohonen, mlbench and modeldata.
# Usage: Rscript bench/clusters.R DATA [cytometry] [gvhd] [fcps] [tables] [simulated] [continuum]
#          [balance] [outliers] [rare] [countries] [speed]

source("bench/timing.R")
source("bench/scaling-tables.R")

fit_map <- function(...) suppressMessages(som_fit(...))

predict_clusters <- function(map, ...) predict(som_cluster(map, ...), type = "cluster")

count_groups <- function(map) max(som_cluster(map)$clusters$group)

generate_normal <- function(row_count, column_count) {
  matrix(rnorm(row_count * column_count), row_count)
}

compute_ari <- function(a, b) {
  counts <- table(a, b)
  count_pairs <- function(n) sum(choose(n, 2))
  margins <- c(count_pairs(rowSums(counts)), count_pairs(colSums(counts)))
  expected <- prod(margins) / count_pairs(sum(counts))
  (count_pairs(counts) - expected) / (mean(margins) - expected)
}

# The mean F1 over the populations, each matched to one cluster. Rows without a population are not
# scored.
compute_matched_f1 <- function(cluster, population) {
  counts <- table(population, cluster)
  f1 <- 2 * counts / outer(rowSums(counts), colSums(counts), "+")
  f1 <- cbind(f1, matrix(0, nrow(f1), nrow(f1)))
  mean(f1[cbind(seq_len(nrow(f1)), clue::solve_LSAP(f1, maximum = TRUE))])
}

score_cells <- function(x, population) {
  map <- fit_map(x)
  k <- length(unique(stats::na.omit(population)))
  clusters <- lapply(list(true_k = k, `20` = 20, `40` = 40, automatic = NULL), function(k) {
    predict_clusters(map, k)
  })
  shuffled <- sample(nrow(x))
  shuffled_cluster <- predict_clusters(fit_map(x[shuffled, ]), k)
  c(
    sapply(clusters, compute_matched_f1, population),
    affinity = compute_matched_f1(predict_clusters(map, k, "affinity"), population),
    shuffled_ari = compute_ari(clusters$true_k[shuffled], shuffled_cluster)
  )
}

append_means <- function(scores) rbind(scores, mean = colMeans(scores))

measure_cytometry <- function() {
  files <- Sys.glob(file.path(data_directory, "gated_cytometry", "*.csv.gz"))
  append_means(t(sapply(stats::setNames(files, basename(files)), function(file) {
    cells <- utils::read.csv(file)
    score_cells(cells[names(cells) != "population"], cells$population)
  })))
}

measure_gvhd <- function() {
  cells <- utils::read.csv(file.path(data_directory, "cytometry", "flowcap_gvhd.csv.gz"))
  append_means(t(sapply(split(cells, cells$sample), function(sample) {
    score_cells(sample[1:6], replace(sample$gate, sample$gate == 0, NA))
  })))
}

measure_fcps <- function() {
  files <- Sys.glob(file.path(data_directory, "fcps", "*.csv"))
  t(sapply(stats::setNames(files, basename(files)), function(file) {
    set <- utils::read.csv(file)
    map <- fit_map(set[names(set) != "class"], scale = "none")
    k <- length(unique(set$class))
    score <- function(method) compute_ari(predict_clusters(map, k, method), set$class)
    c(sapply(c("auto", "affinity", "ward", "kmeans"), score), k = k, groups = count_groups(map))
  }))
}

# The peers run on z-scores of the rows.
compare_with_peers <- function(table) {
  k <- nlevels(table$y)
  x <- scale(table$x[, apply(table$x, 2, stats::sd) > 0])
  clusters <- list(
    auto = predict_clusters(fit_map(table$x), k),
    kmeans = suppressWarnings(stats::kmeans(x, k, 50, 10))$cluster,
    ward = stats::cutree(stats::hclust(stats::dist(x), "ward.D2"), k)
  )
  sapply(clusters, compute_ari, table$y)
}

measure_tables <- function() {
  append_means(t(sapply(read_package_tables(), compare_with_peers)))
}

# Held out: mixtures of 3 to 8 normal groups with unequal sizes and covariances.
measure_simulated <- function() {
  colMeans(t(replicate(24, {
    k <- sample(3:8, 1)
    column_count <- sample(c(3, 6, 12), 1)
    y <- sort(sample(k, 1500, TRUE, runif(k, 0.1, 1)))
    groups <- lapply(table(y), function(size) {
      mixing <- generate_normal(column_count, column_count) / sqrt(column_count)
      center <- rnorm(column_count, sd = 6 / sqrt(column_count))
      generate_normal(size, column_count) %*% mixing + rep(center, each = size)
    })
    compare_with_peers(list(x = do.call(rbind, groups), y = factor(y)))
  })))
}

# The fraction of tables without groups that are called a continuum.
measure_continuum <- function() {
  generators <- list(
    normal = rnorm, uniform = runif, lognormal = rlnorm, student = function(n) rt(n, 3),
    ratings = function(n) sample(5, n, TRUE), counts = function(n) rpois(n, 3)
  )
  sizes <- expand.grid(rows = c(50, 200, 1000, 8000), columns = c(1, 2, 4, 12))
  sapply(generators, function(generate) {
    mean(mapply(sizes$rows, sizes$columns, FUN = function(row_count, column_count) {
      count_groups(fit_map(matrix(generate(row_count * column_count), row_count))) == 1
    }))
  })
}

# The fraction of the rows in the largest cluster.
measure_balance <- function() {
  tables <- list(
    midwest = ggplot2::midwest, diamonds = ggplot2::diamonds, credit = modeldata::credit_data,
    counts = 5 * sinh(read_cells(data_directory))
  )
  t(sapply(lapply(tables, fit_map), function(map) {
    sapply(list(automatic = NULL, `2` = 2, `3` = 3, `5` = 5, `10` = 10), function(k) {
      max(proportions(table(predict_clusters(map, k))))
    })
  }))
}

# The ARI with the clusters of 10,000 rows, after adding 10 extreme rows and after shuffling. The
# second is the most that the first can be expected to reach.
measure_outliers <- function() {
  compare_fits <- function(x, k) {
    expected <- predict_clusters(fit_map(x), k)
    extremes <- t(colMeans(x) + 1000 * apply(x, 2, stats::sd) * generate_normal(ncol(x), 10))
    shuffled <- sample(nrow(x))
    c(
      extreme = compute_ari(predict_clusters(fit_map(rbind(extremes, x)), k)[-(1:10)], expected),
      shuffled = compute_ari(predict_clusters(fit_map(x[shuffled, ]), k), expected[shuffled])
    )
  }
  corners <- 8 * cbind(1:10000 %% 2, 1:10000 %/% 2 %% 2)
  add_noise <- function(x) x + generate_normal(nrow(x), ncol(x))
  rbind(
    groups_2 = compare_fits(add_noise(corners), 4),
    groups_10 = compare_fits(add_noise(corners %*% generate_normal(2, 10)), 4),
    groups_2_noise_3 = compare_fits(add_noise(cbind(corners, matrix(0, 10000, 3))), 4),
    groups_2_noise_8 = compare_fits(add_noise(cbind(corners, matrix(0, 10000, 8))), 4),
    gradient_2 = compare_fits(add_noise(matrix(8 * runif(10000), 10000, 2)), 3),
    gradient_10 = compare_fits(add_noise(matrix(8 * runif(10000), 10000, 10)), 3),
    diamonds = compare_fits(as.matrix(ggplot2::diamonds[sample(53940, 10000), c(1, 5:10)]), 3)
  )
}

# The F1 of a population of 40 rows among 20,000.
measure_rare <- function() {
  sapply(c(`2 columns` = 2, `5 columns` = 5, `10 columns` = 10), function(column_count) {
    x <- generate_normal(20000, column_count)
    x[1:40, 1] <- x[1:40, 1] + 10
    counts <- table(predict_clusters(fit_map(x, c(10, 10))), 1:20000 <= 40)
    max(2 * counts[, 2] / (rowSums(counts) + 40))
  })
}

measure_countries <- function() {
  fit_rows <- function(rows) fit_map(countries[rows, ], id = "iso3")
  row_count <- nrow(countries)
  counts <- sapply(seq_len(row_count), function(row) max(predict_clusters(fit_rows(-row))))
  expected <- predict_clusters(fit_rows(seq_len(row_count)), 4)
  ari <- replicate(200, {
    rows <- sort(sample(row_count, round(0.9 * row_count)))
    compute_ari(predict_clusters(fit_rows(rows), 4), expected[rows])
  })
  c(same_automatic_k = max(proportions(table(counts))), ari = stats::quantile(ari, 1:3 / 4))
}

# Seconds on a 100 x 100 map. `spread` is the standard deviation of the centers of ten groups.
measure_speed <- function() {
  time_case <- function(row_count, column_count, spread, epochs = 3, ...) {
    centers <- spread * generate_normal(10, column_count)
    x <- generate_normal(row_count, column_count) + centers[rep_len(1:10, row_count), ]
    map <- fit_map(x, c(100, 100), method = som_batch(epochs = epochs), ...)
    sapply(list(automatic = NULL, `40` = 40), function(k) {
      measure_seconds(function() som_cluster(map, k))
    })
  }
  rbind(
    continuum_10 = time_case(30000, 10, 0), groups_100 = time_case(30000, 100, 3),
    continuum_100 = time_case(30000, 100, 0),
    groups_784 = time_case(15000, 784, 1, epochs = 0, init = "sample")
  )
}

run_jobs(list(
  cytometry = measure_cytometry, gvhd = measure_gvhd, fcps = measure_fcps, tables = measure_tables,
  simulated = measure_simulated, continuum = measure_continuum, balance = measure_balance,
  outliers = measure_outliers, rare = measure_rare, countries = measure_countries,
  speed = measure_speed
))
