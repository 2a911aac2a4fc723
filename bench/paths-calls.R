# The calls that bench/paths.R times. bench/paths-inputs.R defines their variables.

# Calls that train. Their plain call is som_fit() of a matrix.
training_calls <- expression(
  fit(grid),
  som_continue(map, x),
  som_grow(map, x),
  som_lvq(map, x, label),
  som_compare(x, list(grid)),
  som_stability(map, x, times = 2)
)

# Options of the fit, whose cost depends little on the form of the data.
option_calls <- expression(
  fit(grid, method = som_batch(epochs = 3)),
  fit(grid, method = som_online(10000)),
  fit(grid, reduce = som_reduce("pca", 2)),
  fit(grid, transform = som_transform("asinh", cofactor = 2)),
  fit(som_grid(grid, "rect", wrap = TRUE)),
  som_fit(x, grid, label),
  som_fit(x, grid, label, supervise = "metric")
)

# Calls that map rows. Their plain call, like that of all below, is predict() of a matrix.
mapping_calls <- expression(
  predict(map, x),
  predict(map, x, "neighbors"),
  predict(map, x, "position"),
  predict(map, x, "embedding"),
  som_rows(map, x),
  som_impute(map, incomplete),
  som_novelty(map, x),
  som_drift(map, x, 100),
  som_quality(map, x),
  som_profile(map, x),
  som_counts(map, x),
  som_transitions(map, x),
  som_explain(map, x),
  som_search(map, 1, newdata = x),
  som_scene(map, "hits", newdata = x),
  som_scene(map, "values", label, newdata = x),
  som_scene(map, "embedding", newdata = x),
  som_scene(map, "tree", newdata = x),
  som_scene(map, "path", newdata = x),
  som_scene(map, "error", newdata = x)
)

# Calls on a fitted map, whose cost depends little on the form of its data.
map_calls <- expression(
  utils::capture.output(print(map), summary(map)),
  som_codes(map),
  som_units(map),
  som_umatrix(map),
  som_cluster(map),
  som_relabel(map, c("1" = "First")),
  som_orient(map, "x1"),
  som_quality(map, x, "all", sample = 200),
  som_profile(map, x, by = "unit", summary = stats::median),
  som_write(map, tempfile(fileext = ".cod")),
  as_kohonen(map, x),
  som_explore(map),
  draw_png(plot(map, "umatrix")),
  draw_png(print(ggplot2::autoplot(map, "umatrix"))),
  draw_png(plot(map, "planes")),
  draw_png(plot(map, "colors")),
  draw_png(plot(map, "clusters")),
  draw_png(plot(map, "classes", classes)),
  draw_png(plot(map, "hits", by = classes)),
  draw_png(plot(map, "codes")),
  draw_png(plot(map, "images", c(1, shape$columns))),
  draw_png(plot(map, "mesh")),
  draw_png(plot(map, "training")),
  draw_png(plot(map, "difference", halves, sample = samples))
)

# Calls with an input of their own, which grows with the shape.
application_calls <- expression(
  som_parts(seq_len(shape$parts)),
  som_fit(values[seq_len(shape$rows / 10), ], grid, distance = som_distance("dtw", window = 0.1)),
  as_som_map(kohonen_map),
  som_read(map_file),
  som_read_data(data_file),
  som_model("classification", shape$units),
  som_model_fit(group ~ ., frame, units = shape$units, supervise = 0),
  recipes::prep(step_som(recipes::recipe(frame), "x1", "x2", num_units = shape$units)),
  list(somOutput("map"), renderSom(som_explore(plain_map))),
  som_documents(texts, grid),
  som_keywords(text_map),
  som_images(images, grid),
  som_spectra(sound, 16000),
  som_separate(mixtures),
  som_transcribe(metric_map, values),
  draw_png(plot(text_map, "keywords")),
  draw_png(plot(image_map, "mosaic")),
  draw_png(plot(metric_map, "relevance")),
  draw_png(plot(country_map, "world")),
  draw_png(plot(field_map, "fields"))
)

# Stops unless every export and every view occurs in a call.
check_coverage <- function(calls) {
  builders <- grep("^build_.+_scene$", all.names(body(somatlas::som_scene)), value = TRUE)
  views <- sub("^build_(.+)_scene$", "\\1", builders)
  plots <- grep("plot\\(|som_scene\\(", vapply(calls, deparse1, ""), value = TRUE)
  uncovered <- c(
    setdiff(getNamespaceExports("somatlas"), all.names(calls)),
    setdiff(views, sub("^[^\"]*\"([a-z]+)\".*$", "\\1", plots))
  )
  if (length(views) == 0 || length(uncovered) > 0) {
    stop("Add a call to bench/paths-calls.R for: ", toString(uncovered), call. = FALSE)
  }
}
