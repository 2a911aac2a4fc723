test_that("an error names a title, a header or a row of units that was read as data", {
  lines <- get_csv_lines(generate_measurements(), row.names = FALSE)
  for (lines in list(c("Report,,", lines), append(lines, "kg,m,s", 1), c(lines, lines))) {
    expect_somatlas_error(som_fit(read_lines_as_csv(lines)), "header.*`skip`")
  }
})

test_that("whole lines in a text column are not trained on as categories", {
  x <- data.frame(source = rep(c("a", "b"), 10), rest = paste0("x,,,1,2,", 1:2))
  expect_somatlas_error(som_fit(x), "`sep` and `skip`")
  expect_somatlas_error(som_fit(data.frame(a.b = c("1;2", "1;2", "3;4"))), "`sep`")
})

test_that("a header of years that was read as the first row gets a message", {
  values <- matrix(sin(1:120), 20)
  expect_silent(fit_small_map(as.data.frame(values)))
  expect_message(fit_small_map(as.data.frame(rbind(2001:2006, values))), "header = TRUE")
})

test_that("a long table gets one message that names its columns, and grouped values get none", {
  states <- data.frame(state = rownames(USArrests), utils::stack(USArrests))
  cars <- stats::setNames(utils::stack(mtcars[c("wt", "hp")]), c("Betrag", "Art"))
  tables <- list(
    stats::setNames(states, c("state", "OBS_VALUE", "Indicator")),
    stats::setNames(states, c("state", "rate", "variable")), cars
  )
  for (x in tables) {
    pattern <- paste0("long: \"", rev(names(x))[2], "\".*\"", rev(names(x))[1], "\".*pivot_wider")
    for (data in list(x, as_test_parts(x))) {
      expect_message(fit_small_map(data), pattern, class = "somatlas_message")
    }
    expect_silent(fit_small_map(x, vars = rev(names(x))[2]))
  }
  runs <- data.frame(speed = morley$Speed, series = factor(morley$Expt))
  for (x in list(PlantGrowth, InsectSprays, warpbreaks, runs)) expect_silent(fit_small_map(x))
})

test_that("a file that fread() truncated at a blank line gets a message or an error about it", {
  skip_if_not_installed("data.table")
  read_with_blank_line <- function(x) {
    lines <- append(get_csv_lines(x, row.names = FALSE, quote = FALSE), "", 2)
    suppressWarnings(data.table::fread(text = lines))
  }
  x <- generate_measurements()
  expect_message(som_fit(read_with_blank_line(x)), "only 1 row.*blank.lines.skip")
  sites <- data.frame(site = paste("Site", 1:60), x, kind = "a", day = 3)
  expect_somatlas_error(som_fit(read_with_blank_line(sites)), "blank.lines.skip")
})
