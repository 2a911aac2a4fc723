# The explorer's map of countries or regions.

# Returns NULL if the page has no world map. Otherwise returns its `panel`, whose shapes have their
# location's name as `id`, its legend `keys`, the name of the `column` that the rows are joined on,
# and `rows`: the `location` and `aliases` of every row.
build_explorer_basemap <- function(plot_context, is_shown, by, regions, key) {
  is_shown <- is_shown %||% (!is.null(regions) || has_country_rows(plot_context, by))
  if (!check_flag(is_shown, "world")) {
    return(NULL)
  }
  check_stored_rows(plot_context, "a world map")
  unit <- plot_context$rows$unit
  fill <- ifelse(is.na(unit), NA, scene_colors$faint)
  panel <- build_basemap(plot_context, by, regions, key)$panel(
    list(fill = fill), is_mostly_missing(plot_context)
  )
  has_rows <- vapply(panel$layers, function(layer) !is.null(layer[["row"]]), NA)
  collect_field <- function(field) unlist(lapply(panel$layers[has_rows], `[[`, field))
  # A territory can take the row of its country, so a row's location is its first, largest shape.
  locations <- collect_field("id")[match(seq_along(unit), collect_field("row"))]
  keys <- rbind(
    new_legend_key("No data", scene_colors$absent),
    if (any(collect_field("hatched"))) {
      new_legend_key("Uncertain: most values missing", scene_colors$muted, "hatched")
    }
  )
  if (!is.null(regions)) {
    region_keys <- normalize_region_names(locations)
    match_keys <- function(text) intersect(normalize_region_names(text), region_keys)
    column <- find_join_column(plot_context, by, match_keys)
    return(list(panel = panel, keys = keys, column = column, rows = list(location = locations)))
  }
  get_country_names <- function(iso_codes) world$places$name[match(iso_codes, world$places$iso3)]
  panel$layers[has_rows] <- lapply(panel$layers[has_rows], function(layer) {
    utils::modifyList(layer, list(id = get_country_names(layer$id)))
  })
  aliases <- unname(split(names(world$names), world$names)[locations])
  rows <- list(
    location = get_country_names(locations),
    aliases = lapply(aliases, function(names) as_json_array(as.character(names)))
  )
  column <- find_join_column(plot_context, by, find_country_codes)
  list(panel = panel, keys = keys, column = column, rows = rows)
}

# Returns the name of the annotation that the rows are joined on, or NULL if they are joined on
# their ids or on a vector. `match_keys` is as in choose_join_column().
find_join_column <- function(plot_context, by, match_keys) {
  text <- choose_join_column(get_location_columns(plot_context, by), match_keys)
  annotations <- Filter(is.atomic, as.list(plot_context$rows$annotations))
  if (!identical(text, plot_context$rows$id)) {
    Find(function(name) identical(as_text(annotations[[name]]), text), names(annotations))
  }
}

has_country_rows <- function(plot_context, by) {
  if (!is.null(by)) {
    return(TRUE)
  }
  if (!length(plot_context$rows$unit) %in% 2:1000) {
    return(FALSE)
  }
  column <- choose_join_column(get_location_columns(plot_context, NULL), find_country_codes)
  codes <- find_country_codes(column)
  mean(!is.na(codes)) >= 0.7 && !anyDuplicated(codes, incomparables = NA)
}
