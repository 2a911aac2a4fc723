# Measures interrupt latency. Each call runs in a forked process that receives a SIGINT 20 ms after
# it resumes from the previous one, so the longest interval between two is the maximum latency.
#
#   Rscript bench/interrupts.R [pattern of the calls to run]

library(somatlas)
options(somatlas.threads = 1, width = 140)

# Intervals are CPU time on one thread, which equals the latency on an idle machine. Creating the
# file `ready` requests the next signal.
measure_max_latency <- function(call, data, ready) {
  get_cpu_time <- function() sum(proc.time()[1:2])
  worst <- list(wait = 0, before = "")
  start <- last <- get_cpu_time()
  record_interval <- function() {
    if (get_cpu_time() - last > worst$wait) {
      call_stack <- vapply(sys.calls(), function(call) deparse(call[[1]])[1], "")
      callers <- utils::head(utils::tail(call_stack, 8), 4)
      worst <<- list(wait = get_cpu_time() - last, before = callers)
    }
    last <<- get_cpu_time()
  }
  resume <- function(interrupt) {
    record_interval()
    file.create(ready)
    invokeRestart("resume")
  }
  withCallingHandlers(interrupt = resume, {
    file.create(ready)
    suppressMessages(eval(call, data))
    suspendInterrupts(record_interval())
  })
  # The last signal is still pending.
  tryCatch(Sys.sleep(5), interrupt = identity)
  cat(sprintf("%5.2f of %4.1f s  %s\n", worst$wait, last - start, deparse1(call)))
  if (worst$wait > 0.25) cat("      ending in", paste(worst$before, collapse = " > "), "\n")
  worst$wait
}

measure_in_fork <- function(call, data) {
  force(data)
  ready <- tempfile()
  child <- parallel::mcparallel(measure_max_latency(call, data, ready))
  repeat {
    is_ready <- file.exists(ready)
    result <- parallel::mccollect(child, wait = FALSE, timeout = 0.02)
    if (!is.null(result)) break
    if (is_ready && file.remove(ready)) tools::pskill(child$pid, tools::SIGINT)
  }
  if (is.numeric(result[[1]])) result[[1]] else stop(deparse1(call), " failed: ", result[[1]])
}

# The inputs are evaluated lazily.
set.seed(1)
inputs <- new.env()
define_input <- function(name, value) {
  do.call(delayedAssign, list(name, substitute(value), inputs, inputs))
}
generate_blobs <- function(row_count, column_count) {
  matrix(rnorm(8 * column_count), 8)[sample(8, row_count, TRUE), ] + runif(row_count * column_count)
}
two_epochs <- som_batch(epochs = 2)

define_input("long", generate_blobs(2e6, 16))
define_input("wide", generate_blobs(40000, 784))
define_input("incomplete", replace(long, sample(length(long), length(long) / 20), NA))
define_input("classes", factor(sample(letters[1:10], nrow(long), TRUE)))
define_input("data_frame", data.frame(long[, 1:8], classes, id = sample(nrow(long))))
define_input("weights", runif(nrow(long)))
define_input("sparse", Matrix::rsparsematrix(1e5, 20000, 0.002))
define_input("distances", dist(long[1:6000, ]))
define_input("short", long[1:1e5, ])
define_input("words", replicate(20000, paste(sample(letters, 7), collapse = "")))
define_input("texts", replicate(30000, paste(words[ceiling(20000 * runif(150)^3)], collapse = " ")))
define_input("images", array(runif(5000 * 32 * 32 * 3), c(5000, 32, 32, 3)))
define_input("sound", sin(seq_len(16000 * 600) / 7) + runif(16000 * 600))
define_input("mixed", matrix(rexp(6e6) * c(-1, 1), ncol = 3) %*% matrix(runif(9), 3))
define_input("long_map", som_fit(long, c(20, 20), y = classes, method = two_epochs))
define_input("wide_map", som_fit(wide, c(30, 30), method = two_epochs))
define_input("large_map", som_fit(short, c(300, 300), method = two_epochs))
define_input("parts", som_parts(split.data.frame(long, 1:4), identity))
define_input("file", local({
  path <- tempfile(fileext = ".cod")
  som_write(large_map, path)
  path
}))
define_input("text_map", som_documents(texts, c(20, 15)))

calls <- expression(
  som_fit(long),
  som_fit(wide),
  som_fit(incomplete, c(20, 20)),
  som_fit(sparse, c(10, 10), method = two_epochs),
  som_fit(distances),
  som_fit(short, c(300, 300)),
  som_fit(short, c(1000, 1000), method = som_batch(1, 2)),
  som_fit(short, c(200, 200), method = som_batch(1, 50, "triangle")),
  som_fit(data_frame, c(20, 20), y = "classes", id = "id", supervise = 0.3),
  som_fit(long, c(20, 20), weights = weights, scale = "rank"),
  som_fit(long, c(10, 10), distance = "manhattan", method = two_epochs),
  som_fit(incomplete, c(10, 10), reduce = som_reduce()),
  som_fit(wide, c(10, 10), reduce = som_reduce()),
  som_fit(wide, c(10, 10), y = classes[1:40000], reduce = som_reduce("lda")),
  som_fit(short, c(10, 10), reduce = som_reduce("kernel")),
  som_fit(long, c(20, 20), method = som_online()),
  som_fit(wide, c(30, 30), method = som_online(50000)),
  som_fit(short, c(300, 300), method = som_online(20000)),
  som_fit(short, c(40, 40), init = large_map),
  som_compare(short),
  som_continue(long_map, long),
  som_grow(long_map, long),
  som_lvq(long_map, long, classes),
  predict(long_map, long, "prob"),
  predict(long_map, long, "position"),
  predict(wide_map, wide, "code"),
  som_rows(long_map, long),
  som_novelty(long_map, long),
  som_novelty(wide_map, wide),
  som_impute(long_map, incomplete),
  som_quality(long_map, long, "all"),
  som_quality(wide_map, wide, "all"),
  som_quality(large_map, short, "all"),
  som_cluster(wide_map),
  som_cluster(large_map),
  som_cluster(large_map, 20, "kmeans"),
  som_units(large_map),
  summary(long_map),
  summary(wide_map),
  plot(large_map),
  plot(long_map, "hits"),
  plot(wide_map, "images"),
  plot(large_map, "planes"),
  som_explore(long_map),
  som_documents(texts),
  som_keywords(text_map),
  som_search(text_map, words[9]),
  som_images(images),
  som_spectra(sound, 16000),
  som_transcribe(long_map, long),
  som_separate(mixed),
  som_separate(mixed[1:5e5, 1:2], 3),
  som_fit(parts, c(20, 20)),
  som_write(wide_map, tempfile(fileext = ".cod")),
  som_read(file),
  as_kohonen(wide_map)
)

pdf(NULL)
chosen <- calls[grepl(c(commandArgs(trailingOnly = TRUE), "")[1], vapply(calls, deparse1, ""))]
latencies <- vapply(chosen, function(call) {
  measure_in_fork(call, mget(intersect(all.vars(call), ls(inputs)), inputs))
}, 0)
cat("The maximum latency in", length(latencies), "calls was", max(latencies), "s.\n")
