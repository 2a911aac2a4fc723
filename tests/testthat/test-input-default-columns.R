get_trained_names <- function(map) {
  map$recipe$variables$name
}

fit_quietly <- function(...) {
  suppressMessages(som_fit(..., grid = c(4, 3)), classes = "somatlas_message")
}

add_column <- function(name, values) {
  x <- data.frame(values, generate_measurements())
  stats::setNames(x, c(name, "a", "b", "c"))
}

test_that("columns that label rows are annotations in memory, in formulas and in partitions", {
  cases <- list(
    list("ID", 1:60, "identifier"), list("customer_id", rep(1001:1030, 2), "identifier"),
    list("PassengerId", 60:1, "identifier"), list("Order.No", 7000 + 1:60 * 3, "identifier"),
    list("subject", rep(1:6, 10), "identifier"), list("zip", 10001 + 1:60 * 97, "code"),
    list("postal_code", rep(c(601, 2134), 30), "code"), list("year", rep(2011:2016, 10), "year"),
    list("FiscalYear", 1950 + 1:60, "year"), list("date", 45000 + 1:60, "date"),
    list("order_date", 20240100 + rep(1:30, 2), "date"), list("time", 1.7e9 + 1:60, "date"),
    list("X", 1:60 * 7, "row_number"), list("...1", c(31:60, 1:29, 70), "row_number"),
    list("V1", 2:61, "row_number"), list("index", 0:59, "row_number"),
    list(".unit", rep(1:12, 5), "result"), list(".x", 1:60 / 7, "result"),
    list("tract", sprintf("%05d", 600 + 1:60), "code")
  )
  expected <- fit_small_map()
  for (case in cases) {
    x <- add_column(case[[1]], case[[2]])
    messages <- capture_messages(map <- fit_small_map(x))
    expect_length(messages, 1)
    expect_match(messages, paste0(quote_text(case[[1]]), " ("), fixed = TRUE)
    expect_same_map(map, expected)
    expect_match(capture_printed(map), paste0("Left out: ", case[[1]], " ("), fixed = TRUE)
    reason <- stats::setNames(case[[3]], case[[1]])
    for (other in list(map, fit_quietly(~., x), fit_quietly(as_test_parts(x)))) {
      expect_identical(other$recipe$left_out, reason)
    }
    expect_identical(get_trained_names(expect_silent(fit_small_map(x, vars = 1:4))), names(x))
  }
})

test_that("measurements with similar names or values are trained on silently", {
  cases <- list(
    age = 20:79, count = 1:60, years_employed = rep(1:20, 3), width = 1:60, depth = 1:60 * 2.5,
    hours_per_year = 1800 + 1:60, lines_of_code = 100 + 1:60, has_id = rep(0:1, 30), acid = 3:62,
    Id = 1:60 / 7, year = rep(1:4, 15), time = 33000 + 1:60, sales_to_date = 45000 + 1:60,
    V1 = rep(c(5, 3, 9), 20), X = (1:60 * 37) %% 61 * 50, NO = rep(c(12, 40, 7), 20),
    index = 100 + 1:60, atomic_number = 21:80
  )
  for (name in names(cases)) {
    map <- expect_silent(fit_small_map(add_column(name, cases[[name]])))
    expect_identical(get_trained_names(map), c(name, "a", "b", "c"))
  }
  for (names in list(c("V1", "V2"), c("X", "Y"))) {
    x <- stats::setNames(data.frame(1:60 * 3, generate_measurements()$a), names)
    expect_identical(get_trained_names(expect_silent(fit_small_map(x))), names)
  }
})

test_that("roles are found by names in other languages, or by the values alone", {
  withr::local_seed(1)
  days <- as.double(format(as.Date("2023-11-20") + sample(400, 60), "%Y%m%d"))
  cases <- list(
    identifier = list(
      Kundennummer = sample(9000, 60), num_client = sample(9000, 60), matricule = sample(9000, 60),
      Probe = 1:60, respondent = 101:160, ticket = sample(70001:70060),
      Konto = sample(1e9:9e9, 60), phone = sample(2e9:9e9, 60), user = sample(20, 60, TRUE)
    ),
    code = list(CAP = sample(1e4:9e4, 60), cod_municipio = sample(5000, 60)),
    year = list(built = sample(1950:2020, 60), cohorte = rep(2018:2023, 10)),
    date = list(
      giorno = days, Monat = days %/% 100, opened = 45000 + 7 * 1:60, logged = 1.7e9 + 600 * 1:60
    )
  )
  cases$identifier[["\u9867\u5ba2\u756a\u53f7"]] <- sample(9000, 60)
  cases$year[["Ann\u00e9e"]] <- sample(1800:1900, 60)
  for (role in names(cases)) {
    for (name in names(cases[[role]])) {
      x <- add_column(name, cases[[role]][[name]])
      for (data in list(x, as_test_parts(x))) {
        expect_identical(fit_quietly(data)$recipe$left_out, stats::setNames(role, name))
      }
    }
  }
})

test_that("measurements with misleading names or values are trained on silently", {
  withr::local_seed(1)
  cases <- list(
    phone = rpois(60, 2), customer = rpois(60, 40), student = round(rlnorm(60, 5)),
    zip = round(rlnorm(60, 8, 2)), id_mm = sample(10:40, 60, TRUE),
    date_sales = sample(2e3:9e3, 60), elevation = sample(1950:2020, 60),
    Gehalt = sample(34000:50000, 60), Einwohner = round(5e7 * 1.005^(1:60)),
    Umsatz = round(rlnorm(60, 18, 1)), nm = 400:459, cap = sample(450:1130, 60)
  )
  for (name in names(cases)) {
    map <- expect_silent(fit_small_map(add_column(name, cases[[name]])))
    expect_identical(get_trained_names(map), c(name, "a", "b", "c"))
  }
  channels <- matrix(sample(1990:2030, 240, TRUE), 60, dimnames = list(NULL, month.name[1:4]))
  expect_silent(fit_small_map(cbind(channels, generate_measurements())))
  expect_silent(fit_small_map(data.frame(generate_measurements(), index = sample(100, 60))))
})

test_that("a matrix has the same roles, and a formula term overrides them", {
  x <- cbind(ID = 1:50, USArrests)
  expect_same_map(fit_quietly(as.matrix(x)), fit_small_map(USArrests))
  expect_setequal(get_trained_names(expect_silent(som_fit(~ . + ID, x))), names(x))
  expect_identical(get_trained_names(fit_small_map(x, vars = names(x) < "N")), names(x)[1:3])
})

test_that("one message covers all decisions", {
  x <- data.frame(id = 1:60, year = 2001:2020, generate_measurements())
  messages <- capture_messages(fit_small_map(rbind(x, colSums(x))))
  expect_length(messages, 1)
  expect_match(messages, "\"id\".*\"year\".*`vars`.*row 61.*skip_totals")
})

test_that("codes and bands as text are annotations", {
  columns <- list(
    c("1", "2", "3+"), c("1", "4", ">= 5"), c("0", "1", "2 or more"), c("00601", "10001", "94110"),
    c("117", "1008", "c168", "1083", "C203"), c("1000025", "1002945"), c("4", "6", "8", "rotary"),
    c(".", "1", ".", "2")
  )
  for (column in c(columns, lapply(columns, factor))) {
    expect_same_map(fit_quietly(add_column("d", rep_len(column, 60))), fit_small_map())
  }
  expect_false("station" %in% get_trained_names(fit_quietly(attenu)))
})

test_that("a table of categories is trained on as categories", {
  x <- as.data.frame(Titanic)[1:4]
  expected <- fit_small_map(x, vars = 1:4)
  expect_message(map <- fit_small_map(x), "trained on categories", class = "somatlas_message")
  expect_same_map(map, expected)
  extended <- data.frame(x, id = 1:32, wave = 2, blank = NA, name = paste0("n", 1:32))
  expect_identical(predict(fit_quietly(extended)), predict(expected))
  expect_close_maps(fit_quietly(as_test_parts(x)), expected)
  expect_somatlas_error(som_fit(extended[c("id", "name")]), "\"id\" \\(identifier\\)")
})

test_that("a dot skips text that is unique per row, and missing values are counted per variable", {
  expect_false("country" %in% get_trained_names(fit_quietly(~., countries, id = "iso3")))
  x <- data.frame(a = 1:60, group = letters[1:10], name = paste0("n", 1:60))
  x$a[1:30] <- NA
  for (data in list(x, as_test_parts(x))) {
    map <- fit_quietly(~., data)
    expect_identical(get_trained_names(map), c("a", "group"))
    expect_match(capture_printed(map), "25% of values missing")
  }
})

test_that("a table of distances gets a message", {
  distances <- as.matrix(eurodist)
  triangle <- replace(distances, upper.tri(distances), NA)
  for (x in list(distances, triangle, data.frame(city = rownames(distances), distances))) {
    expect_message(fit_small_map(x), "as.dist(x)", fixed = TRUE, class = "somatlas_message")
  }
  expect_silent(fit_small_map(cor(mtcars)))
})

test_that("results keep a user's column of the same name", {
  skip_if_not_installed("generics")
  x <- cbind(generate_measurements(), .unit = "kg", .x = 1:60)
  map <- fit_quietly(x)
  for (rows in list(som_rows(map), generics::augment(map, x))) {
    expect_identical(rows$.unit.1, x$.unit)
    expect_identical(rows$.x.1, x$.x)
    expect_identical(rows$.unit, unname(predict(map)))
  }
})

# Totals rows --------------------------------------------------------------------------------------

expect_same_codes <- function(actual, expected) {
  expect_identical(som_codes(actual), som_codes(expected))
  expect_identical(actual$hits, expected$hits)
}

test_that("a totals row has no effect on the map and keeps its index", {
  x <- data.frame(name = paste0("n", 1:60), generate_measurements())
  expected <- fit_small_map(x)
  totals <- data.frame(name = "", as.list(colSums(x[-1])))
  labeled <- data.frame(name = "TOTAL", a = round(sum(x$a)), b = mean(x$b), c = NA)
  tables <- list(
    `61` = rbind(x, totals), `61` = rbind(x, labeled, NA, NA), `1` = rbind(totals, x),
    `61` = as.matrix(rbind(x, totals)[-1])
  )
  for (k in seq_along(tables)) {
    table <- tables[[k]]
    row <- as.integer(names(tables)[k])
    expect_message(map <- fit_small_map(table), paste("row", row), class = "somatlas_message")
    expect_same_codes(map, expected)
    expect_equal(map$quality, expected$quality)
    expect_identical(unname(predict(map))[-row][1:60], unname(predict(expected)))
    expect_identical(unname(predict(map, table))[row], NA_integer_)
    expect_identical(predict(round_trip_map(map), table), predict(map, table))
    expect_match(capture_printed(map), "1 row (totals)", fixed = TRUE)
    expect_close_maps(fit_quietly(as_test_parts(table)), expected)
    expect_false(is.na(predict(expect_silent(fit_small_map(table, skip_totals = FALSE)))[row]))
  }
})

test_that("totals are found in formulas, in each partition and in long tables", {
  x <- generate_sorted_table()
  add_totals <- function(x) rbind(x, data.frame(as.list(colSums(x[1:4])), kind = "Total"))
  formula <- ~ log(c) + a + kind
  expect_same_codes(fit_quietly(formula, add_totals(x)), fit_quietly(formula, x))
  files <- lapply(split(x, rep(1:3, each = 100)), add_totals)
  expect_close_maps(fit_quietly(som_parts(files)), fit_small_map(x))
  expect_identical(levels(predict(fit_quietly(add_totals(x), y = "kind"))), unique(x$kind))
  long <- generate_sorted_table(12000)
  expect_same_codes(fit_quietly(add_totals(long)), fit_small_map(long))
})

test_that("a row of means beside the totals, and totals that were sorted inward, are skipped", {
  x <- data.frame(Probe = 1:60, generate_measurements())
  tables <- list(
    rbind(x, colSums(x), colMeans(x)), rbind(x, colMeans(x), colSums(x)),
    rbind(x[1:15, ], colSums(x), x[16:60, ])
  )
  expected <- fit_small_map()
  for (table in tables) {
    expect_same_codes(fit_quietly(table), expected)
    expect_close_maps(fit_quietly(as_test_parts(table)), expected)
  }
})

test_that("a dot includes a category with as many levels as the limit allows", {
  x <- withr::with_seed(1, data.frame(a = rnorm(1500), b = paste0("k", sample(1000, 1500, TRUE))))
  map <- som_fit(~., x, c(2, 2), init = "sample", method = som_batch(0))
  expect_identical(get_trained_names(map), c("a", "b"))
})

test_that("further training skips a totals row", {
  x <- generate_measurements()
  map <- fit_small_map(x[1:30, ])
  expect_message(continued <- som_continue(map, rbind(x, colSums(x))), "row 61")
  expect_same_codes(continued, som_continue(map, x))
})

test_that("an outlier in the last row is no totals row", {
  x <- generate_measurements()
  expect_silent(fit_small_map(rbind(x, colSums(x) * c(1, 0.7, 1.2))))
  expect_silent(fit_small_map(data.frame(a = c(1, 2, 3), b = c(2, 2, 4))))
})

# Ordered factors ----------------------------------------------------------------------------------

test_that("ordered factors are trained on as ranks", {
  ranks <- as.data.frame(data.matrix(esoph))
  map <- expect_silent(fit_small_map(esoph))
  expect_same_map(map, fit_small_map(ranks))
  expect_match(capture_printed(map), "As ranks: agegp (25-34 < ... < 75+)", fixed = TRUE)
  expect_same_map(som_fit(~., esoph, c(4, 3)), map)
  expect_equivalent_fits(as_test_parts(esoph), esoph, c(4, 3))
  text <- transform(esoph, agegp = as.character(agegp), alcgp = factor(alcgp, rev(levels(alcgp))))
  for (x in list(text, ranks)) expect_identical(predict(map, x), predict(map))
  expect_identical(predict(round_trip_map(map), text), predict(map))
  expect_somatlas_error(predict(map, transform(esoph, agegp = 30)), "ranks from 1 to 6")
})

test_that("ranks follow the declared levels, and imputed values are levels", {
  levels <- c("never", "rarely", "often", "always")
  x <- data.frame(a = 1:60, answer = ordered(rep(levels[-2], each = 20), levels))
  map <- fit_small_map(x)
  expect_equal(range(predict(map, x, "code")[, "answer"]), c(1, 4), tolerance = 0.05)
  incomplete <- x
  incomplete$answer[c(2, 59)] <- NA
  expect_identical(som_impute(map, incomplete), x)
  expect_true(som_novelty(map, data.frame(a = 30, answer = "sometimes"))$novel)
  conflicting <- list(x, transform(x, answer = ordered(answer, rev(levels))))
  expect_somatlas_error(som_fit(som_parts(conflicting)), "\"answer\" has the levels")
})

test_that("an ordered outcome keeps the order of its levels", {
  map <- som_fit(tobgp ~ ., esoph, c(4, 3))
  expect_identical(levels(predict(map)), levels(esoph$tobgp))
})

test_that("an ordered factor that identifies groups is an annotation", {
  expect_identical(get_trained_names(fit_quietly(CO2)), c("conc", "uptake"))
  expect_identical(get_trained_names(fit_quietly(data.frame(Orange))), c("age", "circumference"))
})
