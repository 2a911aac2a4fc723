# Times every export and view, on one thread, as a multiple of the plain call on the same sizes, and
# prints the worst first. Each case is named "section | form | call", and runs if that matches
# `pattern`. A case is stopped after `timeout` seconds of CPU time.
#
#   Rscript bench/paths.R [pattern] [timeout, default 20] [all]
#
# The full product of shapes, forms and calls takes too long for routine use. It runs if the third
# argument is "all". Otherwise `shapes` selects among them.
# Spark is not timed. Calls that need a package which is not installed are listed as refused.

library(somatlas)
source("bench/paths-inputs.R")
source("bench/paths-calls.R")
source("bench/paths-targets.R")
options(somatlas.threads = 1)
arguments <- commandArgs(trailingOnly = TRUE)
pattern <- c(arguments, "")[1]
timeout_seconds <- as.numeric(c(arguments[-1], 20)[1])
runs_all_forms <- identical(arguments[3], "all")
check_coverage(c(training_calls, option_calls, mapping_calls, map_calls, application_calls))
# Loading a package is not part of a call's cost.
for (package in c("ggplot2", "htmlwidgets", "Matrix", "recipes", "shiny", "terra")) {
  loadNamespace(package)
}

# `forms` get every call that takes data, and `main_forms` only `main_calls`. The first of `forms`
# also gets the `extras`, which are names in `extra_calls`.
new_shape <- function(rows = 5000, columns = 12, units = 72, levels = 10, parts = 10,
                      forms = "matrix", main_forms = character(), extras = "map") {
  as.list(environment())
}

all_forms <- names(form_converters)
main_calls <- expression(fit(grid), predict(map, x))
extra_calls <- list(option = option_calls, map = map_calls, application = application_calls)
shapes <- list(
  `200 x 3` = new_shape(200, 3, main_forms = all_forms),
  `200 x 30` = new_shape(200, 30, forms = all_forms, extras = c("option", "map", "application")),
  `200 x 800` = new_shape(200, 800, main_forms = all_forms),
  usual = new_shape(forms = c("matrix", "mixed", "parts"), extras = names(extra_calls)),
  `10x rows` = new_shape(rows = 5e4, extras = c("option", "map")),
  `10x columns` = new_shape(columns = 120, extras = c("option", "map")),
  `10x units` = new_shape(units = 720, extras = c("option", "map")),
  `10x levels` = new_shape(levels = 100, forms = c("matrix", "mixed")),
  `10x parts` = new_shape(parts = 100, forms = "parts", extras = NULL),
  `1e6 x 3` = new_shape(1e6, 3, main_forms = all_forms),
  `1e6 x 30` = new_shape(1e6, 30, main_forms = all_forms, extras = NULL),
  `1e6 x 800` = new_shape(1e6, 800, extras = NULL)
)

# Timing ------------------------------------------------------------------------------------------

get_cpu_seconds <- function() sum(proc.time()[1:2])

# Returns the CPU seconds of one call of `job`. A short job is repeated, and its first call, which
# loads code, does not count. With `is_repeated`, other jobs under 4 s take the best of two calls.
time_job <- function(job, is_repeated) {
  run <- function(min_seconds) {
    start <- get_cpu_seconds()
    count <- 0
    while (count == 0 || get_cpu_seconds() - start < min_seconds) {
      job()
      count <- count + 1
    }
    (get_cpu_seconds() - start) / count
  }
  setTimeLimit(cpu = timeout_seconds)
  on.exit(setTimeLimit())
  seconds <- run(0)
  if (seconds < 0.1) {
    return(run(0.01))
  }
  if (is_repeated && seconds < 4) min(seconds, run(0)) else seconds
}

# Returns the `seconds` of the job that `prepare()` returns, and a `note` if it did not finish.
measure_job <- function(prepare, is_repeated = FALSE) {
  start <- NA
  describe_error <- function(error) {
    if (isTRUE(get_cpu_seconds() - start >= 0.95 * timeout_seconds)) {
      return(list(seconds = timeout_seconds, note = "timeout"))
    }
    status <- if (inherits(error, "somatlas_error")) "refused:" else "failed:"
    list(seconds = NA, note = paste(status, strtrim(conditionMessage(error), 80)))
  }
  tryCatch(error = describe_error, suppressMessages(suppressWarnings({
    set.seed(1)
    job <- prepare()
    start <- get_cpu_seconds()
    list(seconds = time_job(job, is_repeated), note = "")
  })))
}

measure_call <- function(call, inputs) {
  measure_job(function() {
    # The inputs are lazy, and are computed before the timing starts.
    for (name in all.names(call)) get0(name, inputs)
    if ("fit" %in% all.names(call)) inputs$x
    function() eval(call, inputs)
  })
}

# Shapes ------------------------------------------------------------------------------------------

list_calls <- function(shape, form) {
  # A `dist` of more rows does not fit in memory.
  if (form == "dist" && shape$rows > 5000) {
    return(NULL)
  }
  if (!runs_all_forms && !form %in% shape$forms) {
    return(if (form %in% shape$main_forms) main_calls)
  }
  extras <- if (runs_all_forms) c("option", "map", shape$extras) else shape$extras
  is_first <- form == shape$forms[1]
  extras <- if (is_first) extras else setdiff(extras[runs_all_forms], "application")
  c(training_calls, mapping_calls, do.call(c, unname(extra_calls[unique(extras)])))
}

measure_shape <- function(name, shape) {
  shape_inputs <- new_lazy_environment(shape_definitions, globalenv(), shape = shape)
  plain <- new_lazy_environment(parent = environment(), alist(
    training = measure_call(quote(som_fit(values, grid)), shape_inputs)$seconds,
    mapping = measure_call(quote(predict(plain_map, values)), shape_inputs)$seconds
  ))
  do.call(rbind, lapply(all_forms, function(form) {
    inputs <- new_lazy_environment(form_definitions, shape_inputs, form = form)
    do.call(rbind, lapply(list_calls(shape, form), function(call) {
      text <- deparse1(call)
      if (!grepl(pattern, paste(name, form, text, sep = " | "), perl = TRUE)) {
        return(NULL)
      }
      result <- measure_call(call, inputs)
      is_training <- text %in% vapply(c(training_calls, option_calls), deparse1, "")
      kind <- if (is_training) "training" else "mapping"
      data.frame(multiple = result$seconds / plain[[kind]], result[1], form, call = text, result[2])
    }))
  }))
}

# A million rows of 800 columns take 6.4 GB, and the calls hold up to five such tables.
fits_in_memory <- function(shape) {
  5 * 8 * shape$rows * shape$columns < somatlas:::get_memory_limit()
}

measure_target <- function(case) {
  if (!grepl(pattern, paste("targets", case$name, sep = " | "), perl = TRUE)) {
    return(NULL)
  }
  jobs <- NULL
  result <- measure_job(function() (jobs <<- case$prepare())$call, is_repeated = TRUE)
  reference <- measure_job(function() jobs$reference, is_repeated = TRUE)$seconds
  data.frame(
    multiple = result$seconds / reference, target = case$target, result[1], reference,
    call = case$name, result[2]
  )
}

# Prints `results` in descending order of `score`, and returns their notes.
print_results <- function(title, results, score = results$multiple) {
  if (!is.null(results)) {
    cat("\n## ", title, "\n", sep = "")
    is_number <- vapply(results, is.numeric, NA)
    table <- results[order(-score), ]
    table[is_number] <- lapply(table[is_number], formatC, digits = 3, format = "fg", width = 7)
    writeLines(trimws(do.call(paste, lapply(Map(c, names(table), table), format)), "right"))
  }
  results$note
}

notes <- character()
usual <- NULL
for (name in names(shapes)) {
  if (!fits_in_memory(shapes[[name]])) {
    cat("\n## ", name, "\nSkipped: there is not enough memory.\n", sep = "")
    next
  }
  results <- measure_shape(name, shapes[[name]])
  if (name == "usual") usual <- results
  if (startsWith(name, "10x") && !is.null(results) && !is.null(usual)) {
    # A `growth` above 10 is faster than that of the job.
    indices <- match(paste(results$form, results$call), paste(usual$form, usual$call))
    results <- cbind(growth = results$seconds / usual$seconds[indices], results)
  }
  notes <- c(notes, print_results(name, results))
}
results <- do.call(rbind, lapply(target_cases, measure_target))
notes <- c(notes, print_results("targets", results, results$multiple / results$target))
if (any(startsWith(notes, "failed"))) stop("Some calls failed; see their notes.", call. = FALSE)
