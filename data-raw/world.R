# Builds `world` in R/sysdata.rda. Run from the package root: Rscript data-raw/world.R
#
# Coordinates are whole kilometers in the Equal Earth projection, with y growing southward.
#   places      one row per country or territory: iso3, name, population, a point, part_of, and
#               whether it is so small that it needs a dot
#   dot_radius  the largest radius at which no two dots overlap
#   rings       iso3 of each outline, largest first, so that enclaves are drawn on top
#   outlines    x and y of the vertices, each outline followed by NA
#   graticule   x and y of every thirtieth meridian and parallel, likewise
#   names       iso3 by code or name, in the form that normalize_country_names() gives
library(sf)
source("data-raw/sources.R")
source("R/utils-format.R")
source("R/view-world-join.R")
sf_use_s2(FALSE)

dot_radius <- 125

# The map is cut at the Bering Strait, which keeps Russia and Fiji whole and Samoa beside them.
meridian <- 11
project_geometry <- function(geometry) {
  st_transform(geometry, paste0("+proj=eqearth +datum=WGS84 +units=km +lon_0=", meridian))
}
as_kilometers <- function(xy) list(x = as.integer(round(xy[, 1])), y = -as.integer(round(xy[, 2])))

# Territories ---------------------------------------------------------------------------------

states <- read_natural_earth("countries50")
units <- read_natural_earth("map_units50")
columns <- c(
  "iso3", "iso_a2_eh", "adm0_a3", "pop_est", "label_x", "label_y", "name", "name_long", "name_en",
  "name_sort", "name_ciawf", "name_alt", "formal_en", "geounit"
)
known <- rbind(
  st_drop_geometry(states[order(-states$pop_est), columns]), st_drop_geometry(units[columns])
)
known <- known[!duplicated(known$iso3), ]
territories <- with(known, data.frame(
  iso3, name = name_en, population = pop_est, x = label_x, y = label_y
))
territories <- rbind(territories, data.frame(
  iso3 = c("GIB", "CHI"), name = c("Gibraltar", "Channel Islands"), population = c(33e3, 170e3),
  x = c(-5.35, -2.35), y = c(36.14, 49.35)
))

territories$name[match(c("CHN", "USA"), territories$iso3)] <- c("China", "United States")

# Kiribati spans the cut. Its dot goes to Tarawa, where most of its people live.
territories[territories$iso3 == "KIR", c("x", "y")] <- c(173, 1.4)

# Most statistics count French Guiana with France and Svalbard with Norway.
territories$part_of <- unname(c(GUF = "FRA", SJM = "NOR")[territories$iso3])

# Outlines ------------------------------------------------------------------------------------

polygons <- read_natural_earth("map_units110")["iso3"]
polygons <- suppressWarnings(st_cast(st_cast(polygons, "MULTIPOLYGON"), "POLYGON"))

# Natural Earth shows de facto control. The World Bank's data counts Crimea in Ukraine.
simferopol <- st_sfc(st_point(c(34.1, 45)), crs = st_crs(polygons))
polygons$iso3[st_intersects(simferopol, polygons)[[1]]] <- "UKR"

# St. Lawrence Island lies across the cut, and would be drawn as a line across the map.
crosses_cut <- function(polygon) prod(range(polygon[[1]][, 1]) - (meridian - 180)) < 0
polygons <- polygons[!vapply(st_geometry(polygons), crosses_cut, logical(1)), ]

polygons <- st_make_valid(st_set_precision(project_geometry(polygons), 1))
polygons <- aggregate(polygons[0], list(iso3 = polygons$iso3), identity)
polygons <- suppressWarnings(st_cast(st_collection_extract(polygons, "POLYGON"), "MULTIPOLYGON"))
polygons <- suppressWarnings(st_cast(polygons, "POLYGON"))
polygons$area <- as.numeric(st_area(polygons))
polygons <- polygons[order(-polygons$area), ]
vertices <- do.call(rbind, lapply(st_geometry(polygons), function(p) rbind(p[[1]][-1, ], NA)))

# Dots ----------------------------------------------------------------------------------------

# Moves `points` until all are `min_distance` apart, as the Lesser Antilles require. In each pair,
# the point with the smaller `population` moves farther.
separate_points <- function(points, min_distance, population) {
  mobility <- outer(sqrt(population + 1), sqrt(population + 1), function(own, other) {
    other / (own + other)
  })
  for (step in 1:2000) {
    distance <- as.matrix(dist(points)) + diag(min_distance, nrow(points))
    push <- pmax(min_distance - distance, 0) / distance * mobility / 2
    points <- points + rowSums(push) * points - push %*% points
  }
  points
}

# A lone island is easier to miss than a country of the same size among its neighbors.
island <- lengths(st_is_within_distance(polygons, dist = 5)) == 1
is_large <- polygons$area > ifelse(island, 25000, 9000)
territories$small <- !territories$iso3 %in% polygons$iso3[is_large]
points <- st_coordinates(project_geometry(st_as_sf(territories, coords = c("x", "y"), crs = 4326)))
small <- territories$small
points[small, ] <- separate_points(
  points[small, ], 2 * dot_radius + 2, territories$population[small]
)
territories[c("x", "y")] <- as_kilometers(points)
rownames(territories) <- NULL

# Names ---------------------------------------------------------------------------------------

bank <- read_cran_data("Lock5Data", "AllCountries")
older <- read_cran_data("ExPanDaR", "worldbank")
others <- utils::read.csv("data-raw/country-names.csv", na.strings = "")
name_columns <- c("iso_a2_eh", grep("name|formal|geounit", columns, value = TRUE))

# If two sources have the same name, the first takes precedence.
names <- rbind(
  data.frame(iso3 = territories$iso3, name = territories$iso3),
  others,
  data.frame(iso3 = bank$Code, name = bank$Country),
  data.frame(iso3 = as.character(older$iso3c), name = as.character(older$country)),
  data.frame(iso3 = known$iso3, name = unlist(known[name_columns], use.names = FALSE))
)
names$key <- normalize_country_names(names$name)
names <- names[!is.na(names$key) & nzchar(names$key) & !duplicated(names$key), ]
stopifnot(names$iso3 %in% territories$iso3, polygons$iso3 %in% territories$iso3)

# Graticule -----------------------------------------------------------------------------------

edges <- meridian - 180 + c(0.001, -0.001)
lines <- c(
  lapply(c(edges, seq(-150, 180, 30)), function(east) cbind(east, seq(-60, 90, 3))),
  lapply(seq(-60, 90, 30), function(north) cbind(edges, north))
)
lines <- project_geometry(st_sfc(lapply(lines, st_linestring), crs = 4326))
graticule <- do.call(rbind, lapply(lines, function(line) rbind(unclass(line), NA)))

world <- list(
  places = territories,
  dot_radius = dot_radius,
  rings = polygons$iso3,
  outlines = as_kilometers(vertices),
  graticule = as_kilometers(graticule),
  names = stats::setNames(names$iso3, names$key)
)
save(world, file = "R/sysdata.rda", compress = "xz", version = 2)
