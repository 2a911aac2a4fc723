# The default colors of categories, for plots and for the color tables of rasters.

# Paul Tol's light and muted schemes for areas, and Okabe and Ito's for points and lines. All three
# are designed for color-blind readers.
area_colors <- c(
  "#77AADD", "#EE8866", "#EEDD88", "#44BB99", "#FFAABB", "#99DDFF", "#AAAA00", "#AA4499",
  "#332288", "#117733", "#882255", "#BBCC33"
)
symbol_colors <- c(
  "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#332288", "#882255",
  "#999933", "#1A1A1A"
)

# Returns the first `count` of `colors`, followed by generated ones if there are too few.
extend_colors <- function(colors, count) {
  # Additional hues are a golden angle apart, which keeps them distinct for any `count`.
  extra <- seq_len(max(count - length(colors), 0))
  c(colors, grDevices::hcl(137.5 * extra, 50, c(80, 50, 65)[extra %% 3 + 1]))[seq_len(count)]
}
