# The maps saved by data-raw/saved-maps.R, and the results that every later release must reproduce.

list_saved_map_files <- function(format = "*") {
  Sys.glob(test_path("fixtures", paste0("format-", format), "*.rds"))
}

# Colors are excluded, because a release may change them.
get_map_results <- function(map, newdata) {
  drop_colors <- function(table) table[!names(table) %in% c("color", ".color")]
  units <- drop_colors(som_units(map))
  types <- c(
    "unit", "distance", "position",
    if (any(c("class", "label") %in% names(units))) "class",
    if ("class" %in% names(units)) "prob",
    intersect(c("value", "cluster"), names(units))
  )
  is_trained <- any(units$hits > 0)
  list(
    codes = som_codes(map),
    units = units,
    predictions = sapply(types, predict, object = map, newdata = newdata, simplify = FALSE),
    new_rows = drop_colors(som_rows(map, newdata)),
    training_rows = if (!is.null(map$rows)) drop_colors(som_rows(map)),
    quality = if (is_trained) som_quality(map),
    novelty = if (is_trained) som_novelty(map, newdata)$p,
    like_text = if (is.character(newdata)) som_search(map, newdata[1], n = 3),
    like_image = if (inherits(map, "som_images")) som_search(map, 1)
  )
}
