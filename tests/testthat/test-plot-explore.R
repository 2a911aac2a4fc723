# The data of the explorer's page. tests/js tests its behavior in a browser.

skip_if_not_installed("htmlwidgets")

format_page <- function(widget) {
  as.character(htmltools::renderTags(widget)$html)
}

get_row_columns <- function(widget) {
  columns <- widget$x$rows$columns
  names(columns) <- vapply(columns, `[[`, "", "name")
  lapply(columns, function(column) c(column$values))
}

decompress_json <- function(base64) {
  json <- rawToChar(memDecompress(jsonlite::base64_dec(base64), "gzip"))
  jsonlite::fromJSON(`Encoding<-`(json, "UTF-8"))
}

staff <- data.frame(
  code = paste0("E", 1:12), name = paste0("Secret", 1:12), salary = 987001:987012,
  team = c("red", "blue"), a = c(0, 1:11 / 10), b = c(NA, sqrt(1:11))
)

test_that("a page holds only the id, the outcome and the untrained columns that `columns` names", {
  map <- som_fit(team ~ a + b, staff, c(3, 2), id = "code")
  expect_no_match(format_page(som_explore(map)), "Secret|9870|salary")
  expect_no_match(format_page(som_explore(map, newdata = staff)), "Secret|9870|salary")
  expect_equal(get_row_columns(som_explore(map)), as.list(staff[c("team", "a", "b")]))
  expect_named(get_row_columns(som_explore(map, vars = "b")), c("team", "b"))

  widget <- som_explore(map, columns = c("salary", "code", "a"))
  expect_equal(get_row_columns(widget), as.list(staff[c("team", "salary", "a", "b")]))
  expect_identical(c(widget$x$rows$label), staff$code)
  expect_no_match(format_page(widget), "Secret")
})

test_that("each of several outcomes has a column and a view", {
  widget <- som_explore(som_fit(cbind(mpg, hp) ~ wt, mtcars, c(3, 2)), "outcome")
  expect_equal(get_row_columns(widget), as.list(mtcars[c("mpg", "hp", "wt")]))
  expect_identical(vapply(widget$x$views, `[[`, "", "name")[4:6], c("mpg", "hp", "wt"))
})

test_that("trained dates are listed as dates", {
  data <- data.frame(day = as.Date("2020-02-25") + c(0:5, NA), a = sin(1:7))
  widget <- som_explore(som_fit(~ day + a, data, c(2, 1)))
  expect_identical(get_row_columns(widget)$day, as.character(data$day))
})

test_that("the R code in a page repeats no expression of the call", {
  staff_map <- som_fit(~ a + b, staff, c(3, 2))
  widget <- som_explore(staff_map, newdata = subset(staff, name != "Secret1"))
  expect_identical(
    widget$x$assignments[[1]]$code, "subset(som_rows(staff_map, newdata), .unit %in% %s)"
  )
})

test_that("a page holds the column that it joins countries on", {
  data <- cbind(note = paste0("Secret", seq_len(nrow(countries))), countries[-1])
  widget <- som_explore(fit_initial_map(data, c(3, 2)), vars = "urban")
  expect_equal(get_row_columns(widget), as.list(data[c("country", "urban")]))
  expect_no_match(format_page(widget), "Secret")
})

test_that("images are named by the base names of their files", {
  skip_if_not_installed("jpeg")
  directory <- withr::local_tempdir("private")
  paths <- file.path(directory, paste0(1:6, ".jpg"))
  Map(jpeg::writeJPEG, generate_images()[1:6], paths)
  map <- som_images(paths, c(2, 1))
  for (widget in list(som_explore(map, labels = TRUE), som_explore(map, newdata = paths))) {
    expect_identical(c(widget$x$rows$label), basename(paths))
    expect_no_match(format_page(widget), basename(directory), fixed = TRUE)
  }
})

test_that("invalid arguments are errors", {
  map <- som_fit(~ a + b, staff, c(3, 2))
  expect_error(som_explore(map, columns = "salery"), "salary", class = "somatlas_error_argument")
  expect_error(som_explore(map, columns = 2), "`columns`", class = "somatlas_error_argument")
  expect_error(som_explore(map, max_size = 1e-6), "`max_size`", class = "somatlas_error_limit")
  expect_error(som_explore(map, world = TRUE), "country", class = "somatlas_error")
  expect_error(som_explore(map, "planez"), "`type`", class = "somatlas_error")
})

test_that("the views have the colors of the static plots, on every grid", {
  for (grid in c(test_grids[c("hex torus", "ring", "block")], list(som_grid(c(60, 50), "rect")))) {
    map <- fit_initial_map(iris, grid)
    page <- som_explore(map, vars = 1)$x
    view <- page$views[[2]]
    expect_identical(c(view$colors[view$fill + 1]), som_units(map)$color)
    expect_identical(c(view$textColors), choose_text_color(c(view$colors)))
    centers <- as.data.frame(get_widget_cell_centers(page$grid, seq_along(map$hits)))
    expect_identical(anyDuplicated(round(stats::na.fail(centers), 1)), 0L)
  }
})

test_that("only a table of countries gets a world map by default", {
  expect_null(som_explore(som_fit(USArrests))$x$world)
  expect_null(som_explore(fit_country_map(), world = FALSE)$x$world)
})

test_that("a long table is sampled, with a message, and its counts cover all rows", {
  data <- data.frame(a = sin(1:30000), code = paste0("E", 1:30000))
  map <- fit_initial_map(data, c(3, 2))
  expect_message(widget <- som_explore(map, newdata = data), "20,000 of the 30,000 rows")
  expect_equal(get_row_columns(widget)$a, data$a[widget$x$rows$number])
  expect_message(widget <- som_explore(map), "2,000 of the 30,000 rows.*`newdata`")
  expect_equal(get_row_columns(widget)$a, data$a[widget$x$rows$number])
  assignment <- widget$x$assignments[[1]]
  expect_identical(c(assignment$unit) + 1L, unname(predict(map))[widget$x$rows$number])
  expect_equal(c(assignment$counts), map$hits)

  map <- fit_initial_map(data, c(3, 2), id = "code")
  widget <- suppressMessages(som_explore(map, max_size = 0.05))
  expect_lte(measure_json(widget$x$rows), 5e4)
  expect_gt(length(widget$x$rows$number), 2000)
  expect_match(widget$x$rows$note, "newdata")
})

test_that("the profile of a long table has the means of all rows", {
  data <- cbind(a = sin(1:30000), b = cos(1:30000))
  map <- fit_initial_map(data, c(3, 2), scale = "shared")
  variable <- suppressMessages(som_explore(map))$x$profile[[1]]
  expected <- tapply(data[, "a"], factor(predict(map), 1:6), mean)
  expect_equal(c(variable$means), as.vector(expected), tolerance = 1e-3)
  expect_equal(variable$deviation, sd(data[, "a"]), tolerance = 0.05)
})

test_that("the longest documents are truncated to keep a page within `max_size`", {
  texts <- generate_documents()
  texts[1:5] <- withr::with_seed(1, replicate(5, paste("moon", toString(sample(1e6, 1000)))))
  map <- fit_document_map(texts)
  expect_identical(decompress_json(som_explore(map)$x$rows$texts), unname(texts))
  rows <- som_explore(map, max_size = 0.015)$x$rows
  expect_lte(measure_json(rows), 15000)
  held <- decompress_json(rows$texts)
  expect_identical(held[-(1:5)], unname(texts[-(1:5)]))
  expect_true(all(endsWith(held[1:5], "\u2026") & nchar(held[1:5]) > 1000))
})

test_that("Shiny inputs are sorted integers, and include the rows that a page does not list", {
  session <- list(userData = list(somatlas_row_units = list(map = list(c(2L, NA, 1L, 2L, 3L)))))
  value <- list(id = "map", assignment = 1L, units = list(2L, 1L))
  expect_identical(decode_selection(value, session), c(1L, 3L, 4L))
  expect_identical(decode_selection(list(numbers = list(7, 2)), session), c(2L, 7L))
  expect_identical(decode_selection(list(numbers = list()), session), integer())
})
