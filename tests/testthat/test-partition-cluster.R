local_cluster <- function(kind, env = parent.frame()) {
  if (kind == "mirai") skip_if_not_installed("mirai")
  cluster <- if (kind == "mirai") mirai::make_cluster(2) else parallel::makePSOCKcluster(2)
  withr::defer(stop_workers(cluster), env)
  cluster
}

# stopCluster() fails at a socket whose worker was killed.
stop_workers <- function(cluster) {
  if (inherits(cluster, "miraiCluster")) {
    return(parallel::stopCluster(cluster))
  }
  for (i in seq_along(cluster)) {
    tryCatch(parallel::stopCluster(cluster[i]), error = function(error) close(cluster[[i]]$con))
  }
}

# Partitions in files. The reader logs its process id and calls `hook` with the file's read count.
new_logged_parts <- function(chunks, hook = function(file, reads) NULL, ...,
                             env = parent.frame()) {
  files <- file.path(withr::local_tempdir(.local_envir = env), paste0("day", seq_along(chunks)))
  Map(saveRDS, chunks, files)
  read <- function(file) {
    write(Sys.getpid(), paste0(file, ".log"), append = TRUE)
    hook(basename(file), length(readLines(paste0(file, ".log"))))
    readRDS(file)
  }
  environment(hook) <- baseenv()
  environment(read) <- list2env(list(hook = hook), parent = baseenv())
  som_parts(files, read, ...)
}

get_reader_pids <- function(parts) {
  lapply(paste0(parts$parts, ".log"), function(log) as.integer(readLines(log)))
}

expect_clean_workers <- function(cluster) {
  variables <- parallel::clusterEvalQ(
    cluster, c(ls(globalenv()), ls(asNamespace("somatlas")$worker_registry))
  )
  # mirai keeps the call that it is running under these names.
  variables <- lapply(variables, setdiff, c("data", "node"))
  expect_identical(variables, rep(list(character()), length(cluster)))
}

for (kind in c("socket", "mirai")) {
  test_that(paste("two", kind, "workers give the in-memory map, reading each part once"), {
    cluster <- local_cluster(kind)
    x <- generate_sorted_table(na_rate = 0.1)
    parts <- new_logged_parts(split_unevenly(x))
    expect_equivalent_fits(parts, x, c(5, 4), y = "kind", method = som_batch(5), cluster = cluster)
    readers <- get_reader_pids(parts)
    expect_identical(lengths(readers), rep(1L, 6))
    expect_length(setdiff(unlist(readers), Sys.getpid()), 2)
    expect_clean_workers(cluster)

    expect_equivalent_fits(som_parts(list(x)), x, vars = c("a", "kind"), cluster = cluster)
    large <- generate_sorted_table(110000)
    expect_equivalent_fits(as_test_parts(large), large, c(5, 4), cluster = cluster)
    formula <- kind ~ a + log(c)
    expect_close_maps(som_fit(formula, as_test_parts(x), cluster = cluster), som_fit(formula, x))
  })

  test_that(paste(kind, "workers cache up to `budget` and report errors and warnings"), {
    cluster <- local_cluster(kind)
    chunks <- rep(list(generate_sorted_table()), 4)
    parts <- new_logged_parts(chunks, budget = 1.5 * as.double(object.size(chunks[[1]])))
    som_fit(parts, c(3, 2), method = som_batch(2), cluster = cluster)
    expect_identical(lengths(get_reader_pids(parts)), c(1L, 5L, 1L, 5L))

    parts <- new_logged_parts(chunks, function(file, reads) if (file == "day3") stop("no access"))
    expect_somatlas_error(
      som_fit(parts, cluster = cluster), "In part 3 \\(\".*day3\"\\): .*no access"
    )
    expect_somatlas_error(
      som_fit(som_parts(1, function(i) fread(i)), cluster = cluster), "with `::`"
    )
    expect_clean_workers(cluster)
    parts <- new_logged_parts(
      chunks, function(file, reads) if (file == "day4") warning("?"), budget = 0
    )
    expect_length(capture_warnings(som_fit(parts, cluster = cluster)), 1)
    chunks[3:4] <- lapply(chunks[3:4], `[`, -1)
    expect_somatlas_error(
      som_fit(new_logged_parts(chunks), cluster = cluster), "day3\"\\) lacks \"a\""
    )
    expect_clean_workers(cluster)
  })

  test_that(paste("a killed", kind, "worker is named, and the fit resumes without it"), {
    cluster <- local_cluster(kind)
    checkpoint <- withr::local_tempfile()
    x <- generate_sorted_table()
    parts <- new_logged_parts(split_unevenly(x), budget = 0, function(file, reads) {
      if (file == "day1" && reads == 4) tools::pskill(Sys.getpid())
    })
    fit <- function(x, ...) som_fit(x, c(4, 3), method = som_batch(4), ...)
    error <- expect_somatlas_error(
      fit(parts, cluster = cluster, checkpoint = checkpoint), "has died"
    )
    killed <- get_reader_pids(parts)[[1]][1]
    expect_match(conditionMessage(error), paste0("Worker [12] \\(process ", killed, " "))
    expect_clean_workers(if (kind == "mirai") cluster else cluster[2])
    expect_somatlas_error(fit(parts, cluster = cluster), "Worker [12] of the cluster has died")
    expect_close_maps(fit(parts, checkpoint = checkpoint), fit(x))
  })

  test_that(paste("an interrupt leaves", kind, "workers clean and usable"), {
    skip_on_os("windows")
    cluster <- local_cluster(kind)
    x <- generate_sorted_table()
    hook <- eval(bquote(function(file, reads) {
      if (file == "day2") tools::pskill(.(Sys.getpid()), tools::SIGINT)
      Sys.sleep(0.1)
    }))
    parts <- new_logged_parts(rep(list(x), 40), hook)
    expect_true(tryCatch(som_fit(parts, cluster = cluster), interrupt = function(interrupt) TRUE))
    expect_false(file.exists(paste0(parts$parts[40], ".log")))
    expect_clean_workers(cluster)
    expect_equivalent_fits(as_test_parts(x), x, c(4, 3), cluster = cluster)
  })
}

test_that("a fit ends when every mirai worker dies", {
  cluster <- local_cluster("mirai")
  die <- function(file, reads) tools::pskill(Sys.getpid())
  expect_somatlas_error(som_fit(new_logged_parts(list(1, 2), die), cluster = cluster), "has died")
})

test_that("a polling call is small enough not to be delayed by the socket", {
  expect_lt(length(serialize(new_remote_call(advance_worker, NULL), NULL)), 2000)
})
