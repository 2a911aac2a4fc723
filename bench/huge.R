# Fits an integer matrix of more than 2^31 elements, and checks its last rows and last column, whose
# offsets exceed 2^31, against reference R code. Needs about 16 GB of memory.

library(somatlas)

row_count <- 2.2e7
column_count <- 100
set.seed(1)
centers <- matrix(sample(0:200, 6 * column_count, replace = TRUE), 6)
group <- sample(6, row_count, replace = TRUE)
noise <- sample(-9:9, row_count + column_count, replace = TRUE)
x <- matrix(0L, row_count, column_count)
for (k in seq_len(column_count)) {
  x[, k] <- centers[group, k] + noise[k:(k + row_count - 1)]
  if (k %% 5 == 0) gc()
}
x[row_count, column_count] <- NA
stopifnot(length(x) > 2^31)

batch_time <- system.time(map <- som_fit(x, c(3, 2), init = centers, method = som_batch(1, 0)))
predict_time <- system.time(unit <- predict(map, x))
means <- vapply(1:6, function(g) mean(x[group == g, column_count], na.rm = TRUE), 0)
stopifnot(
  identical(unit, group), all.equal(som_codes(map)[, column_count], means, tolerance = 1e-12)
)

rm(map)
invisible(gc())
default_time <- system.time(map <- som_fit(x, c(8, 6)))
last <- row_count - 0:999
codes <- t(som_codes(map, scaled = TRUE))
scaled <- t((t(x[last, ]) - map$recipe$scaling$center) * map$recipe$scaling$multiplier)
nearest <- apply(scaled, 1, function(row) which.min(colSums((codes - row)^2, na.rm = TRUE)))
stopifnot(identical(unname(predict(map)[last]), nearest))

rm(map)
invisible(gc())
steps <- som_online(1e6, radius = 0)
online_time <- system.time(map <- som_fit(x, c(3, 2), init = centers, method = steps))
stopifnot(identical(unname(predict(map)), group))

cat(format(length(x), big.mark = ","), "elements; seconds:\n")
print(rbind(batch_time, predict_time, default_time, online_time)[, "elapsed"])
