# Run with shiny::runApp(system.file("shiny", package = "somatlas")).

library(shiny)
library(somatlas)

set.seed(1)
map <- som_fit(countries, id = "iso3")
indicators <- colnames(som_codes(map))

ui <- fluidPage(
  lang = "en",
  titlePanel("Countries of the world"),
  numericInput("cluster_count", "Clusters", 5, min = 2, max = 12),
  somOutput("map"),
  h3(textOutput("selection")),
  selectInput("indicator", "Indicator", indicators, selectize = FALSE),
  plotOutput("comparison", height = 240)
)

server <- function(input, output) {
  output$map <- renderSom({
    req(input$cluster_count %in% 2:12)
    som_explore(som_cluster(map, input$cluster_count), "clusters", columns = "region")
  })
  output$selection <- renderText({
    sprintf("Selected: %d units, %d countries", length(input$map_units), length(input$map_rows))
  })
  output$comparison <- renderPlot(alt = "The indicator in the selected countries and in all", {
    values <- countries[[input$indicator]]
    par(mar = c(4, 6, 1, 1))
    stripchart(
      list(All = values, Selected = values[input$map_rows]),
      pch = 16, col = c("#5C5C5C60", "#0072B2"), las = 1, xlab = input$indicator
    )
  })
}

shinyApp(ui, server)
