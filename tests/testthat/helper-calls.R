# One call of each public function that takes a map. `data` has the form of the map's training data.
map_calls <- list(
  print = function(map, data) capture_printed(map),
  summary = function(map, data) capture_printed(summary(map)),
  predict = function(map, data) predict(map, data),
  `predict kept rows` = function(map, data) predict(map, type = "code"),
  `predict embedding` = function(map, data) predict(map, type = "embedding"),
  `tree view` = function(map, data) som_scene(map, "tree"),
  `predict positions` = function(map, data) predict(map, type = "position"),
  as_kohonen = function(map, data) as_kohonen(map),
  som_cluster = function(map, data) som_cluster(map, 2),
  som_codes = function(map, data) som_codes(map),
  som_continue = function(map, data) som_continue(map, data, som_batch(1)),
  som_counts = function(map, data) som_counts(map, of = "unit"),
  som_explain = function(map, data) som_explain(map, data),
  som_drift = function(map, data) som_drift(map, data, 50),
  som_explore = function(map, data) som_explore(map, world = FALSE),
  som_fit = function(map, data) som_fit(data, c(3, 2), init = map, method = som_online(20)),
  som_grow = function(map, data) som_grow(map, data),
  som_impute = function(map, data) som_impute(map, data),
  som_keywords = function(map, data) som_keywords(map),
  som_lvq = function(map, data) {
    som_lvq(map, data, gl(2, 1, length(predict(map, data))), epochs = 1)
  },
  som_novelty = function(map, data) som_novelty(map, data),
  som_profile = function(map, data) som_profile(map, by = "unit"),
  `som_profile of medians` = function(map, data) som_profile(map, data, NULL, "unit", median),
  som_orient = function(map, data) som_orient(map, map$recipe$columns[1]),
  som_quality = function(map, data) som_quality(map, measures = "all", sample = 20),
  som_relabel = function(map, data) som_relabel(map, c("1" = "First")),
  som_rows = function(map, data) som_rows(map),
  som_scene = function(map, data) som_scene(map, "training"),
  som_search = function(map, data) som_search(map, if (is.character(data)) "soup" else 1),
  som_stability = function(map, data) withr::with_seed(1, som_stability(map, data, 2, times = 1)),
  som_transcribe = function(map, data) som_transcribe(map),
  som_transitions = function(map, data) som_transitions(map, of = "unit"),
  som_umatrix = function(map, data) som_umatrix(map),
  som_units = function(map, data) som_units(map),
  som_write = function(map, data) get_written_lines(map),
  tidy = function(map, data) generics::tidy(map),
  augment = function(map, data) generics::augment(map),
  glance = function(map, data) generics::glance(map),
  plot = function(map, data) with_test_device(plot(map))
)

skip_without_call_packages <- function() {
  for (package in c("generics", "htmlwidgets", "jpeg", "kohonen", "Matrix")) {
    skip_if_not_installed(package)
  }
}

# The cases of fit_map_variants(), plus maps that have the remaining optional fields.
fit_all_map_layouts <- cache_result(function() {
  skip_without_call_packages()
  variants <- fit_map_variants()
  withr::local_seed(1)
  measurements <- add_missing_values(as.matrix(iris[1:4]), 0.05)
  incomplete <- data.frame(measurements, iris[5], w = 1:3, id = 150:1)
  new_case <- function(data, map) list(data = data, map = map)
  fit_reduced <- function(method) {
    map <- som_fit(incomplete, c(4, 3), "Species", vars = 1:4, reduce = som_reduce(method, 2))
    new_case(incomplete, map)
  }
  c(variants, list(
    lda = fit_reduced("lda"),
    kernel = fit_reduced("kernel"),
    random = fit_reduced("random"),
    relational = new_case(eurodist, som_fit(eurodist, c(4, 3))),
    dtw = new_case(measurements[1:30, ], som_fit(measurements[1:30, ], c(4, 3), distance = "dtw")),
    metric = new_case(incomplete, som_fit(incomplete, c(4, 3), "Species", supervise = "metric")),
    outcomes = new_case(
      iris, som_fit(iris, c(4, 3), c("Petal.Length", "Petal.Width"), supervise = "metric")
    ),
    named = new_case(incomplete, som_fit(incomplete, c(4, 3), id = "id", weights = "w")),
    formula = new_case(
      iris, som_fit(log(Sepal.Length) ~ sqrt(Petal.Width) + Species, iris, c(4, 3))
    ),
    clustered = new_case(iris, som_cluster(variants$plain$map, 3)),
    tuned = new_case(iris, som_lvq(variants$plain$map, iris, iris$Species, epochs = 1)),
    read = new_case(cbind(1:3, 15), read_map_lines(cod_lines)),
    file = new_case(iris, round_trip_map(som_cluster(variants$rank$map, 3))),
    parts = new_case(iris, som_fit(as_test_parts(iris), c(4, 3), y = "Species")),
    documents = new_case(unname(generate_documents()), fit_document_map()),
    images = new_case(generate_images(), som_images(generate_images(), c(4, 3)))
  ))
})

# Returns "returned", "rejected" for a somatlas_error, or the message of any other error.
get_call_status <- function(call, map, data) {
  tryCatch(
    {
      suppressMessages(suppressWarnings(call(map, data)))
      "returned"
    },
    somatlas_error = function(error) "rejected",
    error = conditionMessage
  )
}

# The factor by which randomized tests multiply their number of cases.
get_iteration_multiplier <- function() {
  as.numeric(Sys.getenv("SOMATLAS_ITERATIONS", "1"))
}

sample_cases <- function(cases, count) {
  sample_size <- min(count * get_iteration_multiplier(), length(cases))
  withr::with_seed(1, cases[sample.int(length(cases), sample_size)])
}
