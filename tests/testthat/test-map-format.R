for (file in list_saved_map_files()) {
  test_that(paste("a map in", basename(dirname(file)), "gives its results:", basename(file)), {
    saved <- readRDS(file)
    for (package in saved$needs) skip_if_not_installed(package)
    map <- saved$map
    expect_equal(get_map_results(map, saved$newdata), saved$results, tolerance = 1e-8)
    expect_match(capture_printed(summary(map)), format(map$grid), fixed = TRUE)
    expect_match(capture_printed(map), "Trained on")
    expect_true("Saved" %in% get_drawn_text(plot(map, main = "Saved")))

    if (has_learned_metric(map$recipe)) {
      expect_somatlas_error(som_continue(map, saved$newdata), "cannot update")
    } else {
      continued <- som_continue(map, saved$newdata, som_batch(1))
      added_hits <- sum(som_units(continued)$hits) - sum(saved$results$units$hits)
      expect_equal(added_hits, nrow(saved$results$new_rows))
      expect_gt(max(abs(som_codes(continued) - saved$results$codes), na.rm = TRUE), 0)
    }
  })
}

# The paths of all fields in the maps of `cases`, without the names that come from the data.
list_map_fields <- function(cases) {
  paths <- do.call(c, lapply(unname(cases), function(case) list_field_paths(case$map)))
  paths <- gsub("\\$\\d+", "", vapply(paths, paste, "", collapse = "$"))
  unique(sub("(annotations|derived|thumbnails)\\$.*", "\\1", paths))
}

saved_cases <- lapply(list_saved_map_files(map_version), readRDS)

test_that("the current format, and every earlier one, has saved maps", {
  for (format in seq_len(map_version)) expect_gt(length(list_saved_map_files(format)), 0)
  for (case in saved_cases) expect_identical(case$map$version, map_version)
})

test_that("every field of a new map occurs in a saved map", {
  new_fields <- list_map_fields(fit_all_map_layouts())
  expect_identical(setdiff(new_fields, list_map_fields(saved_cases)), character())
})

test_that("every field that check_map() validates occurs in a saved map", {
  checks <- mget(ls(environment(check_map), pattern = "^validate_"), environment(check_map))
  code <- unlist(lapply(checks, deparse))
  checked <- unique(unlist(regmatches(code, gregexpr("(?<=\\$)\\w+", code, perl = TRUE))))
  expect_gt(length(checked), 80)
  saved_fields <- unlist(strsplit(list_map_fields(saved_cases), "\\$"))
  expect_identical(setdiff(checked, saved_fields), character())
})
