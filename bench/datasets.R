# Runs every data frame of seven packages through the default fit, som_cluster(), summary() and the
# plots, and lists the errors and warnings. OUTPUT receives what print() shows for each table.
# Usage: Rscript bench/datasets.R OUTPUT [PACKAGE...]

library(somatlas)
arguments <- commandArgs(trailingOnly = TRUE)
packages <- arguments[-1]
if (length(packages) == 0) {
  packages <- c("datasets", "MASS", "boot", "survival", "nlme", "mlbench", "ggplot2")
}
plot_types <- c("umatrix", "hits", "planes", "codes", "clusters")

# An item is "name" or "name (file)", and a file can hold several objects.
load_data_frames <- function(package) {
  items <- utils::data(package = package)$results[, "Item"]
  objects <- new.env()
  utils::data(list = unique(gsub(".*\\(|\\)", "", items)), package = package, envir = objects)
  tables <- Filter(is.data.frame, as.list(objects, sorted = TRUE))
  stats::setNames(tables, paste0(package, "::", names(tables)))
}

# Returns the `output` of print() with any messages, and the `failure` or NULL.
run_default_calls <- function(table) {
  output <- character()
  step <- "som_fit()"
  record_message <- function(condition) {
    output <<- c(output, paste("Message:", trimws(conditionMessage(condition))))
    invokeRestart("muffleMessage")
  }
  describe_failure <- function(condition) paste0(step, ": ", conditionMessage(condition))
  failure <- tryCatch(
    withCallingHandlers(message = record_message, {
      map <- som_fit(table)
      step <- "som_cluster()"
      map <- som_cluster(map)
      output <- c(output, utils::capture.output(print(map)))
      step <- "summary()"
      utils::capture.output(print(summary(map)))
      step <- "plot()"
      plot(map)
      for (type in plot_types) {
        step <- paste("plot()", type)
        plot(map, type)
      }
    }),
    error = describe_failure,
    warning = describe_failure
  )
  list(output = output, failure = failure)
}

grDevices::pdf(NULL)
set.seed(1)
results <- lapply(do.call(c, lapply(packages, load_data_frames)), run_default_calls)
outputs <- Map(function(name, result) c(name, result$output, ""), names(results), results)
writeLines(unlist(outputs), arguments[1])
failures <- unlist(lapply(results, `[[`, "failure"))
cat(sprintf("%s: %s\n", names(failures), failures), sep = "")
cat(length(results), "tables,", length(failures), "failures\n")
