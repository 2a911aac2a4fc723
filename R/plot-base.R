# The plot() method for maps.

#' Draw a map
#'
#' Draws a view of a map with base graphics. The plot fills the current figure region, so it works
#' with `par(mfrow = )`, and it is laid out again when the window is resized. For a ggplot of the
#' same view, see [autoplot.som_map()].
#'
#' @section Views:
#' A view's first argument may be unnamed, as in `plot(map, "values", "region")`, unless it is
#' `full`, `rgb` or `palette`, or belongs to `"hits"`.
#'
#' | `type` | shows | arguments |
#' |---|---|---|
#' | `"umatrix"` | each unit's mean distance to its neighbors | `full`, `palette` |
#' | `"planes"` | a heatmap per column, on its original scale | `vars`, `summary`, `palette` |
#' | `"hits"` | the number of rows in each unit | `by`, `shares`, `palette` |
#' | `"colors"` | similar units in similar colors | `rgb` |
#' | `"clusters"` | the groups from [som_cluster()] | `palette` |
#' | `"classes"` | each unit's class, or class proportions | `classes`, `shares`, `per`, `palette` |
#' | `"values"` | any variable | `values`, `summary`, `per`, `by`, `palette` |
#' | `"difference"` | two groups compared | `values`, `sample`, `pair`, `reference`, `level` |
#' | `"error"` | the mean distance from a unit's rows to its code | `palette` |
#' | `"codes"` | each code as a small chart | `style`, `vars`, `shared`, `band`, `palette` |
#' | `"images"` | each code as an image | `dim`, `byrow`, `palette` |
#' | `"path"` | the trajectory of ordered rows over the grid | `group`, `order`, `palette` |
#' | `"tree"` | the minimum spanning tree of the codes | `values`, `vars`, `palette` |
#' | `"embedding"` | the rows, at smooth positions | `values`, `by`, `palette` |
#' | `"fields"` | each code of [raster layers][rasters] as a geographic map | `values`, `anomaly` |
#' | `"mesh"` | the codes and their grid edges in data space | `vars` |
#' | `"relevance"` | how much each column affects the predictions of `supervise = "metric"` | |
#' | `"training"` | the error and the schedule during training | |
#' | `"world"` | countries or regions | `fill`, `by`, `regions`, `key`, `per`, `palette` |
#' | `"keywords"` | the named regions of [som_documents()] | `query` |
#' | `"mosaic"` | each unit's nearest image in [som_images()] | `relevant`, `irrelevant` |
#'
#' A three-dimensional grid is drawn as one panel per slice, and a one-dimensional grid of over 30
#' units on several lines. A wrapped grid is drawn flat, with dashed lines at the edges that join.
#' On a large grid, `"codes"` and `"images"` show evenly spaced units, and say so. The names from
#' [som_relabel()] are drawn wherever cluster borders are; of over six panels, only on the first.
#'
#' `"hits"`, `"values"`, `"planes"` and `"difference"` accept [som_parts()] and Spark tables as
#' `newdata`, and read them once. Variables must then be column names, and `"part"` names each part.
#'
#' @section Colors:
#' * `palette`: a string from [grDevices::hcl.pals()], or a character vector of colors, either from
#'   low to high or one per category. Names on the vector are matched with the categories.
#' * `limits`: two numbers or dates, the ends of the scale, with `NA` for an automatic end. Every
#'   view that colors by numbers takes it. For `"planes"` it can also be a list named by column. For
#'   `"codes"` it is the range of the shared axis.
#'
#' By default, a scale excludes isolated outliers, and its legend then ends in an arrow. A diverging
#' palette is centered on zero, and values of one sign use only that half of it. `limits` that
#' exclude zero center it between them instead. A factor's colors follow its levels, including those
#' that do not occur, and an ordered factor gets a sequential palette.
#'
#' @section Comparing groups:
#' `by` draws `"hits"` or `"values"` once per group, on one scale, for up to 100 groups. These
#' views, `"classes"` and untrained planes respect the fit's row weights, with or without `by`.
#'
#' `"difference"` colors each unit by its mean share of the rows in one group's samples minus that
#' in the other's. It tests the shares of the samples with Welch's t-test or the paired t-test, and
#' corrects for the number of units by Benjamini and Hochberg's method. Without row weights, the
#' variance is at least that of binomial counts. [som_scene()] returns the results as `tests`.
#'
#' * `values`: a variable with two distinct values, the groups.
#' * `reference`: the group to subtract. The default is the first level.
#' * `sample`: a variable that identifies the replicates in each group. Without it or `pair`,
#'   nothing is tested.
#' * `pair`: a variable, such as the patient, that links samples of the two groups. Samples of one
#'   pair and group are averaged, and a pair that lacks a group is left out with a message.
#' * `level`: a number, the false discovery rate at which units are marked.
#' * `palette`, `limits`: as for the other views. The default palette is diverging.
#'
#' @section Variables:
#' An argument that takes a *variable* accepts a vector with one value per row, a vector with one
#' value per unit, or a string. The string names a column of the data, the outcome, or `"cluster"`,
#' `"class"`, `"hits"` or `"umatrix"`. Vectors are not recycled. A trained column gives the rows'
#' values if there is `newdata` or the map has stored all its rows (up to 2,000), and otherwise the
#' codes' values.
#'
#' @section Arguments of the views:
#' * `full`: logical, whether to add the cells between units; see [som_umatrix()].
#' * `vars`: a character vector of trained columns, or a numeric vector of their positions. By
#'   default, `"planes"` shows the first 60 and `"codes"` all. `"mesh"` takes two, and by default
#'   uses the first two principal components if the map has more columns. `"planes"` also takes
#'   untrained columns, and shows the `summary` of each unit's rows. A categorical variable gives
#'   the share of each level, or of the second if it has two. Names, as in `c(Income = "gdp")`, are
#'   display names; the default is the column's `attr(x, "label")`.
#' * `rgb`: `TRUE` to use a map's three columns as red, green and blue, or the names or positions of
#'   three columns. Values from 0 to 1 or from 0 to 255 are used as they are; others are rescaled.
#' * `classes`, `values`: a variable. The default is the outcome, or else the data's only
#'   categorical column.
#' * `shares`: logical, whether to draw a pie chart of the classes in each unit. For `"hits"`,
#'   whether to show percentages of each panel's rows.
#' * `summary`: a function that reduces the numeric values in a unit to one number. The default is
#'   [mean()]. For a categorical variable, the most frequent value is shown.
#' * `per`: `"row"` or `"unit"`, what a vector's values belong to. It is needed only if there are as
#'   many rows as units.
#' * `style`: `"bars"`, `"stars"` or `"lines"`. The default is bars for up to 6 columns, stars for
#'   up to 16, and otherwise lines. A series of over 6 steps, such as `Jan` to `Dec` or `day1` to
#'   `day7`, also gets lines.
#' * `shared`: logical, whether all columns have one axis. By default lines do, unless the columns
#'   differ greatly in magnitude.
#' * `band`: logical, whether lines on a shared axis lie over the middle 80% of each unit's rows.
#'   The rows are the map's stored sample, or a sample of `newdata`.
#' * `dim`: whole numbers, an image's height and width, followed by 3 if the columns hold all red
#'   values, then green, then blue. By default, images are square.
#' * `byrow`: logical, whether pixels are stored row by row (the default) or column by column.
#' * `group`, `order`: variables that split the rows into paths and order each path. Steps to and
#'   from a row with under half of its values are dashed. With over 120 distinct transitions, arrows
#'   join the typical units of consecutive windows of rows, over the transitions in gray. On a
#'   one-dimensional grid, the unit is plotted against the step. Without `group`, the path is
#'   colored by its order, over the map's classes.
#' * `query`, `relevant`, `irrelevant`: as in [som_search()]. Units are then colored by the mean
#'   score of their documents or images.
#' * `fill`: `"similarity"` (the default), `"cluster"` or a variable.
#' * `by`: for `"hits"`, `"values"` and `"embedding"`, a variable or several column names. For
#'   `"world"`, a string
#'   naming the column that identifies countries or regions, or a vector with one value per row.
#'   The default there is the id or untrained column with the most matches.
#' * `regions`: an sf layer of polygons to draw instead of the countries.
#' * `key`: a string naming the column of `regions` to match with `by`. The default is the column
#'   with the most matches.
#'
#' @section Tree and embedding:
#' `"tree"` joins up to 2,500 units by the shortest edges between their codes. Nodes are sized by
#' their rows and have a rim in their cluster's color. Each holds a star of the columns `vars` (by
#' default the 16 that vary most), each on its own scale after any transform, or a pie of the
#' variable `values`. The drawn length of an edge has no meaning.
#'
#' `"embedding"` draws the rows where [predict.som_map()] places them. `values` is a variable or
#' `"density"`; the default is `"cluster"`, or `"density"` for a map without clusters. Over 5,000
#' rows, and all rows in parts, are drawn as pixels with the mean or the most frequent value of
#' their rows. Numbers with a long upper tail get an asinh scale, unless you give `limits` or
#' `palette`. Both views name up to 60 clusters, unless `labels` is `FALSE`.
#'
#' @section Fields:
#' `"fields"` draws a map of raster layers with one panel per unit, in the rows and columns of the
#' grid; of over 64 units, evenly spaced ones. The shading is each code's difference from the mean
#' of the training layers, on one scale. Contours show the code itself, dashed where negative, and
#' the title has the unit's share of the rows or of `newdata`. Values are interpolated between the
#' centers of the cells. A field that surrounds a pole is drawn in the stereographic projection.
#'
#' * `values`: a raster on any grid. Each panel then shows its composite, the mean over the times of
#'   the unit's rows. Times are matched by the coarser of the two steps, such as by day. Without
#'   times, layers are matched by position.
#' * `anomaly`: `TRUE`, or `FALSE` to shade the values themselves. For composites, `"month"` and
#'   `"season"` subtract the mean of each calendar month or season, and so remove the annual cycle.
#' * `contours`: logical, or the numbers at which to draw them. `labels = FALSE` omits their labels.
#' * `coastlines`: logical, or an sf layer or `SpatVector` of lines or polygons. The default is
#'   those of the maps package, unless the field is too small for their accuracy.
#' * `palette`, `limits`: as for the other views.
#'
#' @section The world map:
#' Countries are matched by ISO 3166 two- or three-letter code or by English name, ignoring case,
#' accents and punctuation. The World Bank's codes and spellings work too. If the countrycode
#' package is installed, other spellings are matched approximately, and a message lists those
#' matches. A single missing value among two-letter codes is read as Namibia's `"NA"`. The message
#' also names the rows that match no country. A country with more than one row is an error.
#'
#' A country with under half of its values observed is hatched. Small countries are drawn as dots,
#' moved apart where they would overlap. The outlines are from Natural Earth, in the equal-area
#' Equal Earth projection, with Crimea in Ukraine, Somaliland in Somalia and Cyprus undivided. Each
#' cell of the grid is labeled with its most populous country. `regions` in longitude and latitude
#' also get an equal-area projection.
#'
#' @param x A map from [som_fit()].
#' @param type A string naming the view, or `NULL` for the default: `"umatrix"`, or `"keywords"` for
#'   documents, `"mosaic"` for images and `"fields"` for raster layers.
#' @param ... Arguments of the view, described below.
#' @inheritParams som_scene
#' @return The map, invisibly.
#' @seealso [som_explore()] for a widget, and [som_scene()] for the data behind a plot.
#' @examples
#' map <- som_cluster(som_fit(countries, id = "iso3"), k = 5)
#' plot(map)
#' plot(map, "planes", vars = c("life_expectancy", "literacy"))
#' plot(map, "values", "region")
#' plot(map, "world", fill = "cluster", main = "Quality of life")
#'
#' flowers <- som_fit(Species ~ ., iris)
#' plot(flowers, full = TRUE, points = "Species")
#' plot(flowers, "classes", shares = TRUE)
#' plot(flowers, "codes")
#' plot(flowers, "hits", by = "Species")
#' plot(flowers, "mesh", points = "Species")
#'
#' plants <- som_fit(CO2, c(4, 3), vars = c("conc", "uptake"))
#' plot(plants, "difference", "Treatment", sample = "Plant")
#'
#' stocks <- som_fit(as.data.frame(EuStockMarkets), c(10, 6))
#' plot(stocks, "path", group = floor(time(EuStockMarkets)))
#' @export
plot.som_map <- function(x, type = NULL, ..., newdata = NULL, labels = NULL, points = NULL,
                         borders = NULL, main = NULL, subtitle = NULL, legend = NULL) {
  render_base(som_scene(
    x, type, ...,
    newdata = newdata, labels = labels, points = points, borders = borders, main = main,
    subtitle = subtitle, legend = legend
  ))
  invisible(x)
}
