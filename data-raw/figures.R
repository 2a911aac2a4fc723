# Draws the plots in man/figures with the installed package. Run from the package root:
# Rscript data-raw/figures.R
library(somatlas)

map <- som_fit(countries, id = "iso3")
heights <- c(umatrix = 4.2, planes = 5, world = 5)
for (type in names(heights)) {
  png(file.path("man", "figures", paste0(type, ".png")), 7, heights[[type]], "in", res = 170)
  plot(map, type)
  dev.off()
}

# This plot is installed with the package, and a palette makes it a third of the size.
path <- file.path("man", "figures", "world.png")
magick::image_write(magick::image_quantize(magick::image_read(path), dither = FALSE), path, "png8")
