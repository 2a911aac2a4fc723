# Readers for the benchmark data. bench/README.md gives the layout of `data_directory`.

read_cells <- function(data_directory) {
  counts <- utils::read.csv(file.path(data_directory, "cytometry", "bodenmiller_bcr_xl.csv.gz"))
  asinh(as.matrix(counts[1:24]) / 5)
}

read_gvhd <- function(data_directory) {
  as.matrix(utils::read.csv(file.path(data_directory, "cytometry", "flowcap_gvhd.csv.gz"))[1:6])
}

read_idx <- function(data_directory, name) {
  file <- gzfile(file.path(data_directory, "mnist", name), "rb")
  on.exit(close(file))
  axes <- as.integer(readBin(file, "raw", 4)[4])
  size <- readBin(file, "integer", axes, endian = "big")
  matrix(as.integer(readBin(file, "raw", prod(size))), size[1], byrow = TRUE)
}

read_digits <- function(data_directory, split = "train") {
  read_idx(data_directory, paste0(split, "-images-idx3-ubyte.gz")) / 255
}

read_digit_labels <- function(data_directory, split = "train") {
  factor(read_idx(data_directory, paste0(split, "-labels-idx1-ubyte.gz")))
}

# "#" is a phoneme, and starts a comment only at the start of a line.
read_phonemes <- function(data_directory, name = "ex1.dat") {
  lines <- readLines(file.path(data_directory, "phonemes_lvq_pak", name))[-1]
  utils::read.table(text = lines[!startsWith(lines, "#")], comment.char = "", quote = "")
}

# The `images`, as an array of (image, height, width, channel), and the `class` of each.
read_cifar <- function(data_directory) {
  file <- gzfile(file.path(data_directory, "cifar10_subset", "cifar10_first3000.bin.gz"), "rb")
  on.exit(close(file))
  records <- matrix(as.integer(readBin(file, "raw", 3073 * 3000)), 3073)
  pixels <- array(records[-1, ], c(32, 32, 3, 3000))
  list(images = aperm(pixels, c(4, 2, 1, 3)), class = records[1, ])
}

read_vowels <- function(data_directory, name, columns) {
  as.matrix(stats::na.omit(utils::read.csv(file.path(data_directory, "vowels", name))[columns]))
}

# Each country's latest value since 2015 of 39 indicators, for countries with at most 11 missing,
# and its latest Human Development Index.
read_indicators <- function(data_directory) {
  long <- utils::read.csv(file.path(data_directory, "countries", "indicators_long.csv.gz"))
  long <- long[long$year >= 2015 & long$indicator != "population", ]
  get_last <- function(values) values[length(values)]
  long <- long[order(long$year), ]
  x <- tapply(long$value, long[c("iso3", "indicator")], get_last)
  x <- x[rowSums(is.na(x)) <= 11, ]
  hdi <- utils::read.csv(file.path(data_directory, "countries", "hdi.csv"))
  hdi <- hdi[order(hdi$year), ]
  list(x = x, hdi = as.vector(tapply(hdi$hdi, hdi$iso3, get_last)[rownames(x)]))
}

# Real tables from 150 to 207,171 rows, without missing values.
read_real_tables <- function(data_directory) {
  list(
    iris = as.matrix(datasets::iris[1:4]),
    boston = as.matrix(MASS::Boston),
    quakes = as.matrix(datasets::quakes),
    formants = read_vowels(data_directory, "peterson_barney_1952.csv", 6:9),
    vowels = read_vowels(data_directory, "hillenbrand_1995.csv", 6:34),
    phonemes = as.matrix(read_phonemes(data_directory)[1:20]),
    cells = read_cells(data_directory),
    gvhd = read_gvhd(data_directory)
  )
}
