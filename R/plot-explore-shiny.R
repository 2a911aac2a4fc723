# Shiny bindings of the explorer.

#' Use the explorer in Shiny
#'
#' `somOutput()` places a [som_explore()] widget in the UI, and `renderSom()` creates it on the
#' server.
#'
#' @section Inputs:
#' For the `outputId` `"map"`, a selection sets two sorted integer vectors, which are empty if
#' nothing is selected:
#' * `input$map_units`: the numbers of the selected units;
#' * `input$map_rows`: the numbers of their rows in the training data, or in `newdata`. It includes
#'   the rows that the page does not list.
#'
#' To see an example, run `shiny::runApp(system.file("shiny", package = "somatlas"))`.
#'
#' @param outputId String: the name of the output.
#' @param width,height Numbers of pixels, or CSS strings. With `"auto"`, the height follows the
#'   content.
#' @param expr An expression that returns a widget from [som_explore()] or a map.
#' @param env The environment in which to evaluate `expr`.
#' @param quoted Logical: whether `expr` is already quoted.
#' @return `somOutput()` returns HTML for the UI, and `renderSom()` a function for `output`.
#' @examplesIf requireNamespace("shiny", quietly = TRUE) && requireNamespace("htmlwidgets")
#' map <- som_fit(iris, c(6, 4))
#' ui <- shiny::fluidPage(somOutput("map"), shiny::tableOutput("rows"))
#' server <- function(input, output) {
#'   output$map <- renderSom(som_explore(map))
#'   output$rows <- shiny::renderTable(iris[input$map_rows, ])
#' }
#' if (interactive()) shiny::shinyApp(ui, server)
#' @export
somOutput <- function(outputId, width = "100%", height = "auto") { # nolint: object_name_linter.
  check_installed("htmlwidgets", "somOutput()")
  htmlwidgets::shinyWidgetOutput(outputId, "somatlas", width, height, "somatlas", fill = FALSE)
}

#' @rdname somOutput
#' @export
renderSom <- function(expr, env = parent.frame(), quoted = FALSE) { # nolint: object_name_linter.
  check_installed("htmlwidgets", "renderSom()")
  check_installed("shiny", "renderSom()")
  if (!check_flag(quoted, "quoted")) expr <- substitute(expr)
  shiny::registerInputHandler("somatlas.selection", decode_selection, force = TRUE)
  expr <- as.call(list(register_widget, expr))
  htmlwidgets::shinyRenderWidget(expr, somOutput, env, quoted = TRUE)
}

# Keeps every row's unit in the session, for decode_selection(), and returns the widget.
register_widget <- function(widget) {
  if (inherits(widget, "som_map")) widget <- som_explore(widget)
  session <- shiny::getDefaultReactiveDomain()
  output_name <- shiny::getCurrentOutputInfo()$name
  session$userData$somatlas_row_units[[output_name]] <- attr(widget, "row_units")
  widget
}

# Converts a `value` from linkToShiny() in links.js to integers. It has either the `numbers`, or the
# `units` whose rows they are, with the output's `id` and the index of the map (`assignment`).
decode_selection <- function(value, session, name) {
  if (is.null(value$units)) {
    return(sort(as.integer(unlist(value$numbers))))
  }
  row_units <- session$userData$somatlas_row_units[[value$id]]
  which(unlist(row_units[value$assignment]) %in% unlist(value$units))
}
