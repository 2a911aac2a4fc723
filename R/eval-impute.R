# Imputation of missing values from the codebook.

#' Impute missing values
#'
#' Imputes in two steps. First, the row's 16 nearest units are weighted by how well their codes
#' match its observed values, and the weighted mean of the codes is the initial estimate. Second, a
#' ridge regression corrects this estimate from the residuals in the observed columns. The
#' regression is fitted to the sample of training rows stored in the map or, if the map has none or
#' uses dimension reduction, to a sample of `newdata`.
#'
#' Only the `NA` values in the columns that the map was fitted to are imputed. Imputed values stay
#' within the range of that sample and the codes. Integers, logicals and dates are rounded, and a
#' categorical variable gets its most probable level. A column with only `NA`, which R reads as
#' logical, gets the type that it had in training. A row with no usable value is returned
#' unchanged.
#'
#' Maps fitted to a distance matrix do not support imputation, and terms computed by a formula, such
#' as `log(x)`, cannot be imputed.
#'
#' @inheritParams som_codes
#' @param newdata A data frame, matrix or vector with the map's columns, or [som_parts()].
#' @param each Function or `NULL`: for parts, a callback that receives each imputed part, as in
#'   [predict.som_map()]. Nothing is then returned, so the table need not fit in memory.
#' @inheritParams som_fit
#' @return `newdata` with its missing values imputed. Its other values, types and attributes are
#'   unchanged. Parts are concatenated into one data frame or matrix.
#' @examples
#' map <- som_fit(airquality)
#' head(som_impute(map, airquality))
#' @export
som_impute <- function(map, newdata, ..., each = NULL, threads = NULL) {
  check_dots(...)
  check_map(map)
  check_newdata(newdata, "impute")
  check_each_callback(each, newdata)
  preprocessor <- map$recipe
  encoder <- get_encoder(preprocessor)
  if (!is.null(encoder)) {
    abort("`map` is a map of ", describe_encoder(encoder)$noun, ", so it has no columns to fill.")
  }
  if (is_partitioned(newdata)) {
    return(impute_partitions(map, newdata, each, threads))
  }
  if (is_raster(newdata)) {
    impute_block <- new_block_imputer(map, newdata, threads)
    return(impute_raster(map, newdata, impute_block, threads))
  }
  if (is_experiment(newdata)) {
    table <- som_impute(map, convert_experiment_newdata(newdata, preprocessor), threads = threads)
    positions <- which(colnames(table) %in% preprocessor$variables$name)
    assay <- match_assay(newdata, preprocessor$assay, "newdata")
    return(replace_experiment_values(newdata, assay, table, positions))
  }
  impute_table(map, newdata, NULL, new_context(threads))
}

impute_partitions <- function(map, parts, each, threads) {
  if (is_spark(parts)) {
    abort("`newdata` cannot be a Spark table, whose values cannot be replaced. Use som_parts().")
  }
  impute_block <- new_block_imputer(map, parts, threads)
  impute_partition <- function(partition, job, context) impute_block(partition$data)
  if (!is.null(each)) {
    return(for_each_partition(map, parts, impute_partition, each, threads))
  }
  collect_tables(map, parts, impute_partition, threads)
}

# Returns a function that imputes a table with some rows of `newdata`. All tables share one model.
new_block_imputer <- function(map, newdata, threads) {
  context <- new_context(threads)
  sample <- get_imputation_sample(map) %||% sample_unreduced_partitions(map, newdata, threads)
  model <- if (NROW(sample) > 0) fit_imputation_model(map, sample, context)
  function(data) impute_table(map, data, model, context)
}

# Returns a copy of `data`, a table in memory, with imputed values. `model` is from
# fit_imputation_model(), or NULL to fit one if a value is missing.
impute_table <- function(map, data, model, context) {
  rows <- prepare_newdata(map$recipe, data, context)
  view <- get_unreduced_data(map, rows)$view
  check_row_values(map$recipe, rows, view, context)
  cells <- find_missing_cells(rows$raw)
  if (length(cells$row) == 0) {
    return(copy_table(data))
  }
  check_not_derived(map$recipe, rows, unique(cells$column))
  model <- model %||% fit_imputation_model(
    map,
    get_imputation_sample(map) %||%
      get_values(sample_rows(view, get_stored_sample_size(count_columns(view)))),
    context
  )
  cells$value <- estimate_missing_cells(map, rows, view, cells, model, context)
  imputations <- group_by_variable(map$recipe$variables, rows, cells, model$types)
  copy_table(write_imputations(data, rows$input, imputations))
}

# Returns the `row` and `column` of each missing value of `view`, which selects all of its rows. The
# cells are ordered by row.
find_missing_cells <- function(view) {
  if (!is.null(view$sparse)) {
    entries <- which(is.na(view$sparse@x))
    return(list(
      row = findInterval(entries - 1L, view$sparse@p), column = view$sparse@i[entries] + 1L
    ))
  }
  rows <- lapply(seq_len(count_columns(view)), function(column) {
    which(is.na(get_values(select_columns(view, column))))
  })
  row <- unlist(rows)
  order <- check_interrupt(order(row))
  list(row = row[order], column = rep(seq_along(rows), lengths(rows))[order])
}

# Raises an error if the formula computes one of the map's `columns`, which have missing values.
check_not_derived <- function(preprocessor, rows, columns) {
  variables <- get_variable_indices(preprocessor$variables)[sort(columns)]
  derived <- intersect(rows$input$origin[rows$positions[variables]], names(preprocessor$derived))
  if (length(derived) > 0) {
    abort(
      "The missing values in ", format_list(derived), " cannot be imputed, because the formula ",
      "computes that term. Add it to the data as a column, and refit the map."
    )
  }
}

# Returns a value in original units for each of `cells`. `view` is from get_unreduced_data(). A
# column that is not searched gets the value of the BMU's code.
estimate_missing_cells <- function(map, rows, view, cells, model, context) {
  is_active <- map$recipe$status == "active"
  in_active <- is_active[cells$column]
  values <- numeric(length(in_active))
  row <- cells$row[in_active]
  column <- cumsum(is_active)[cells$column[in_active]]
  estimates <- estimate_scaled_cells(view, row, column, model, context)
  values[in_active] <- undo_scaling(map$recipe$scaling, cbind(estimates), column)

  transforms <- map$recipe$scaling$transforms
  if (any(is_row_transformed(transforms))) {
    # Under a row transform, undo_scaling() gives the counts of a row with the mean total.
    sizes <- compute_row_sizes(transforms, select_columns(rows$raw, is_active))[row]
    factors <- ifelse(is_row_transformed(transforms)[column], replace(sizes, is.na(sizes), 0), 1)
    values[in_active] <- values[in_active] * factors
  }
  if (!all(in_active)) {
    unit <- find_bmus(select_rows(rows$view, cells$row[!in_active]), map$codes, context)$unit
    values[!in_active] <- get_codes(map)[cbind(unit, cells$column[!in_active])]
  }
  values
}

# Converts `cells`, with their `value`s, to the `imputations` of write_imputations(). `types` has
# one value per map column.
group_by_variable <- function(variables, rows, cells, types) {
  variable_indices <- get_variable_indices(variables)
  indices <- split(seq_along(cells$row), variable_indices[cells$column])
  incomplete <- as.integer(names(indices))
  Map(function(variable, indices, type) {
    position <- rows$positions[variable]
    row <- cells$row[indices]
    value <- cells$value[indices]
    levels <- variables$levels[[variable]]
    if (!is.null(levels)) {
      # All indicator columns of a variable are missing together.
      row <- unique(row)
      value <- levels[max.col(matrix(value, length(row), byrow = TRUE), "first")]
    } else if (!is.null(variables$rank_levels[[variable]])) {
      original <- get_input_column(rows$input, position)
      value <- restore_rank_values(value, variables$rank_levels[[variable]], original)
    }
    list(position = position, row = row, value = value, type = type)
  }, incomplete, indices, types[match(incomplete, variable_indices)])
}
