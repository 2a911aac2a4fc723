for (helper in c("expect", "maps", "partitions")) {
  source(file.path("..", "testthat", paste0("helper-", helper, ".R")), local = TRUE)
}
