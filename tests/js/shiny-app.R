# Serves the example app on a free loopback port, with a second explorer in a module. That one lists
# only a sample of its rows.

example <- new.env()
sys.source(system.file("shiny", "app.R", package = "somatlas"), example)

long_map <- somatlas::som_fit(cbind(a = sin(1:30000)), c(2, 1))
ui <- shiny::tagList(example$ui, somatlas::somOutput("long-map"), shiny::textOutput("long-check"))
server <- function(input, output) {
  example$server(input, output)
  shiny::moduleServer("long", function(input, output, session) {
    output$map <- somatlas::renderSom(long_map)
    output$check <- shiny::renderText({
      expected <- unname(which(stats::predict(long_map) == 2))
      paste("Complete:", identical(input$map_units, 2L) && identical(input$map_rows, expected))
    })
  })
}
shiny::runApp(shiny::shinyApp(ui, server), host = "127.0.0.1", launch.browser = FALSE)
