# The five classic applications, on public data. Each job prints its figures.
# Usage: Rscript bench/classics.R DATA [digits] [phonemes] [words] [news] [images] [voices]

source("bench/timing.R")

# Returns the value of `expression` with its elapsed and CPU time in seconds.
time_expression <- function(expression) {
  times <- system.time(value <- expression)
  list(value = value, seconds = c(seconds = times[["elapsed"]], cpu = sum(times[1:2])))
}

# A row without a BMU counts as misclassified.
get_accuracy <- function(map, x, y) {
  100 * sum(as.character(predict(map, x)) == y, na.rm = TRUE) / length(y)
}

measure_digits <- function() {
  x <- read_digits(data_directory)
  y <- read_digit_labels(data_directory)
  test <- read_digits(data_directory, "t10k")
  truth <- read_digit_labels(data_directory, "t10k")
  online <- som_online(5 * nrow(x), rate = 0.1, radius = 1, kernel = "bubble", batch_size = 100)
  start <- matrix(runif(100 * 784), 100)
  grid <- som_grid(c(10, 10), "rect")
  fits <- list(
    textbook = time_expression(som_fit(x, grid, y, scale = "none", init = start, method = online)),
    defaults = time_expression(som_fit(x, c(10, 10), y, scale = "none"))
  )
  fits$lvq <- time_expression(som_lvq(fits$defaults$value, x, y))
  t(sapply(fits, function(fit) c(percent = get_accuracy(fit$value, test, truth), fit$seconds)))
}

measure_phonemes <- function() {
  train <- read_phonemes(data_directory, "ex1.dat")
  test <- read_phonemes(data_directory, "ex2.dat")
  t(sapply(c(sd = "sd", none = "none"), function(scale) {
    map <- som_fit(train, c(12, 8), y = "V21", scale = scale)
    tuned <- som_lvq(map, train)
    c(labeled = get_accuracy(map, test, test$V21), lvq = get_accuracy(tuned, test, test$V21))
  }))
}

read_recordings <- function() {
  index <- utils::read.csv(file.path(data_directory, "spoken_digits", "index.csv"))
  paths <- utils::unzip(
    file.path(data_directory, "spoken_digits", "recordings.zip"), exdir = tempdir()
  )
  index$path <- paths[match(index$file, basename(paths))]
  index
}

# Labels frames with their word, and classifies a recording by the summed log probabilities.
measure_words <- function() {
  index <- read_recordings()
  frames <- lapply(index$path, som_spectra)
  score_split <- function(train) {
    word <- factor(rep(index$digit[train], vapply(frames[train], nrow, 0L)))
    map <- som_fit(do.call(rbind, frames[train]), c(30, 20), word)
    predicted <- vapply(frames[!train], function(one) {
      which.max(colSums(log(predict(map, one, "prob")), na.rm = TRUE)) - 1
    }, 0)
    100 * mean(predicted == index$digit[!train])
  }
  held_out <- vapply(unique(index$speaker), function(one) score_split(index$speaker != one), 0)
  c(known_speakers = score_split(index$split == "train"), new_speaker = mean(held_out), chance = 10)
}

measure_news <- function() {
  file <- file.path(data_directory, "newsgroups", "20newsgroups.csv.gz")
  posts <- utils::read.csv(file, encoding = "UTF-8")
  train <- posts$split == "train"
  text <- paste(posts$subject, posts$text)
  fit <- time_expression(som_documents(text[train], c(20, 20), posts$group[train]))
  megabytes <- read_peak_megabytes()
  print(som_keywords(fit$value, by = "class"), right = FALSE)
  print(som_keywords(fit$value), right = FALSE)
  bodies <- som_documents(posts$text[train], c(20, 20), posts$group[train])
  c(
    percent = get_accuracy(fit$value, text[!train], posts$group[!train]), fit$seconds,
    megabytes = megabytes,
    without_subjects = get_accuracy(bodies, posts$text[!train], posts$group[!train])
  )
}

# The proportion of relevant images in each of five rounds of 20, starting from one example.
feedback_precision <- function(example, map, class) {
  seen <- example
  vapply(1:5, function(round) {
    is_relevant <- class[seen] == class[example]
    results <- som_search(map, seen[is_relevant], seen[!is_relevant], 20)$row
    seen <<- c(seen, results)
    mean(class[results] == class[example])
  }, 0)
}

measure_images <- function() {
  cifar <- read_cifar(data_directory)
  examples <- sample(length(cifar$class), 300)
  t(sapply(list(default = NULL, `10x10` = c(10, 10), `20x20` = c(20, 20)), function(grid) {
    fit <- time_expression(som_images(cifar$images, grid))
    rounds <- rowMeans(sapply(examples, feedback_precision, fit$value, cifar$class))
    c(precision = mean(rounds), round = rounds, fit$seconds)
  }))
}

# Returns the ratio of each source's power to all other power in its output, in decibels. Outputs
# are matched to sources greedily, by correlation.
score_separation <- function(outputs, truth) {
  fractions <- crossprod(outputs, truth)^2 / outer(colSums(outputs^2), colSums(truth^2))
  best <- numeric(ncol(truth))
  for (pair in seq_along(best)) {
    index <- which(fractions == max(fractions), arr.ind = TRUE)[1, ]
    best[index[2]] <- max(fractions)
    fractions[index[1], ] <- fractions[, index[2]] <- -1
  }
  10 * log10(best / (1 - best))
}

# Returns a `microphones` by `speakers` matrix whose columns are at least 15 degrees apart.
sample_mixing_matrix <- function(microphones, speakers) {
  repeat {
    mixing <- matrix(stats::rnorm(microphones * speakers), microphones)
    cosines <- abs(stats::cov2cor(crossprod(mixing)))
    if (max(cosines[upper.tri(cosines)]) < cospi(15 / 180)) break
  }
  mixing
}

measure_voices <- function() {
  index <- read_recordings()
  sample_speech <- function(speaker) {
    takes <- sample(index$path[index$speaker == speaker], 30)
    samples <- unlist(lapply(takes, function(path) tuneR::readWave(path)@left))[1:48000]
    (samples - mean(samples)) / stats::sd(samples)
  }
  cases <- list(`2 of 2` = c(2, 2), `3 of 3` = c(3, 3), `3 speakers, 2 microphones` = c(2, 3))
  t(sapply(cases, function(case) {
    runs <- replicate(20, {
      truth <- sapply(sample(unique(index$speaker), case[2]), sample_speech)
      mixtures <- truth %*% t(sample_mixing_matrix(case[1], case[2]))
      run <- time_expression(som_separate(mixtures, case[2]))
      decibels <- score_separation(run$value, truth)
      c(mean(decibels), min(decibels), run$seconds[["cpu"]])
    })
    c(
      mean_db = mean(runs[1, ]), worst_mixture = min(runs[1, ]), worst_source = min(runs[2, ]),
      cpu = mean(runs[3, ])
    )
  }))
}

run_jobs(list(
  news = measure_news,
  digits = measure_digits,
  phonemes = measure_phonemes,
  words = measure_words,
  images = measure_images,
  voices = measure_voices
))
