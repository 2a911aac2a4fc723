# The learned relevance of each variable, on a map fitted with supervise = "metric".

# Returns a data frame of each trained `variable` and its `relevance`, highest first, or NULL. The
# relevances sum to 1.
get_variable_relevance <- function(map) {
  preprocessor <- map$recipe
  if (!has_learned_metric(preprocessor)) {
    return(NULL)
  }
  variable_indices <- get_variable_indices(preprocessor$variables)[preprocessor$status == "active"]
  relevance <- as.vector(rowsum(map$relevance, variable_indices))
  ranking <- order(-relevance)
  new_data_frame(list(
    variable = preprocessor$variables$name[sort(unique(variable_indices))][ranking],
    relevance = relevance[ranking]
  ))
}

# The line of print() that lists the `max_names` most relevant variables, or NULL.
format_relevance_line <- function(map, max_names) {
  relevance <- get_variable_relevance(map)
  if (!is.null(relevance)) {
    items <- paste(encodeString(relevance$variable), format_percent(relevance$relevance))
    format_list(items, max_names, quote = FALSE)
  }
}

# The cross-validated error of each local model, or NULL.
get_local_model_errors <- function(map) {
  unlist(lapply(map$local_models, `[[`, "error"))
}

# The line of print() with the cross-validated error of the local models, or NULL.
format_local_models_line <- function(map) {
  if (is.null(map$local_models)) {
    return(NULL)
  }
  errors <- get_local_model_errors(map)
  paste("by local models; in cross-validation,", if (is.factor(map$labels$label)) {
    paste(format_percent(errors), "of rows misclassified")
  } else {
    paste("root mean squared error", format_list(format_number(errors), quote = FALSE))
  })
}
