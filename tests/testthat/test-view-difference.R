# The rows in three units for each of 12 samples. Unit 3 has the same share in both groups.
first_counts <- c(100, 300, 500, 200, 400, 600) + c(rep(0, 6), 150, 100, 200, 120, 180, 90)
third_counts <- c(100, 200, 150, 120, 180, 110, 190, 110, 120, 160, 100, 170)
counts <- cbind(first_counts, 1000 - first_counts - third_counts, third_counts, deparse.level = 0)
study <- data.frame(a = rep(col(counts), counts), file = rep(row(counts), counts))
study <- transform(study, patient = (file - 1) %% 6, group = ifelse(file > 6, "treated", "control"))
chain <- new_chain_map(cbind(a = 1:3))

get_difference_scene <- function(..., newdata = study) {
  som_scene(chain, "difference", "group", ..., newdata = newdata)
}

test_that("p-values are those of t-tests of the samples' shares, adjusted by the BH method", {
  for (paired in c(FALSE, TRUE)) {
    tests <- get_difference_scene(sample = "file", pair = if (paired) "patient")$tests
    p <- apply(counts, 2, function(n) stats::t.test(n[7:12], n[1:6], paired = paired)$p.value)
    expect_equal(tests$p, p)
    expect_equal(tests$p_adjusted, stats::p.adjust(p, "BH"))
    expect_equal(tests$difference, (colMeans(counts[7:12, ]) - colMeans(counts[1:6, ])) / 10)
  }
})

test_that("significant units are marked on a scale that is centered on zero", {
  scene <- get_difference_scene(pair = "patient")
  expect_equal(get_last_layer(scene, "points")$id, 1:2)
  expect_equal(sum(scene$legend$ramp$limits), 0)
  expect_null(get_last_layer(get_difference_scene(sample = "file"), "points"))
  reversed <- get_difference_scene(pair = "patient", reference = "treated")
  expect_equal(reversed$tests$difference, -scene$tests$difference)
})

test_that("rows are not replicates", {
  scene <- get_difference_scene()
  expect_true(all(is.na(scene$tests$p)))
  expect_match(scene$subtitle, "Not tested")
})

test_that("parts give the result of the whole table", {
  parts <- som_parts(split(study, study$file))
  expect_equal(
    get_difference_scene(sample = "part", pair = "patient", newdata = parts)$tests,
    get_difference_scene(pair = "patient")$tests
  )
})

test_that("incomplete pairs are reported, and other than two groups is an error", {
  expect_message(
    scene <- get_difference_scene(pair = "patient", newdata = study[study$file != 2, ]),
    "only one group"
  )
  expect_match(scene$subtitle, "5 pairs")
  expect_error(get_difference_scene(pair = "file"), "both groups", class = "somatlas_error")
  expect_error(
    som_scene(chain, "difference", "patient", newdata = study), "two groups",
    class = "somatlas_error"
  )
})
