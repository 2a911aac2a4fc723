# The labeled tables of supervised.R, from the packages that distribute them. Each is a function
# that returns a data frame whose outcome is the column `y`.

# Loads the data set `name` without the columns in `excluded`, and samples up to `max_rows` rows.
define_table <- function(package, name, outcome, excluded = NULL, prepare = identity,
                         max_rows = 3000) {
  function() {
    objects <- new.env()
    utils::data(list = name, package = package, envir = objects)
    rows <- as.data.frame(prepare(objects[[ls(objects)[1]]]))
    rows <- rows[!is.na(rows[[outcome]]), ]
    set.seed(1)
    rows <- rows[sample.int(nrow(rows), min(nrow(rows), max_rows)), ]
    columns <- rows[setdiff(names(rows), c(outcome, excluded))]
    names(columns)[names(columns) == "y"] <- "y_column"
    droplevels(data.frame(columns, y = rows[[outcome]], row.names = NULL))
  }
}

convert_to_numbers <- function(rows) {
  rows[2:10] <- lapply(rows[2:10], function(x) as.numeric(as.character(x)))
  rows
}

tuning_tables <- list(
  glass = define_table("mlbench", "Glass", "Type"),
  sonar = define_table("mlbench", "Sonar", "Class"),
  vowel = define_table("mlbench", "Vowel", "Class", "V1"),
  pima = define_table("mlbench", "PimaIndiansDiabetes2", "diabetes"),
  spam = define_table("kernlab", "spam", "type"),
  churn = define_table("modeldata", "mlc_churn", "churn"),
  hpc = define_table("modeldata", "hpc_data", "class"),
  promoters = define_table("kernlab", "promotergene", "Class"),
  scat = define_table("modeldata", "scat", "Species"),
  boston = define_table("MASS", "Boston", "medv"),
  servo = define_table("mlbench", "Servo", "Class"),
  cars = define_table("modeldata", "car_prices", "Price"),
  air = define_table("datasets", "airquality", "Ozone"),
  quakes = define_table("datasets", "quakes", "depth")
)

held_out_tables <- list(
  iris = define_table("datasets", "iris", "Species"),
  ionosphere = define_table("mlbench", "Ionosphere", "Class"),
  vehicle = define_table("mlbench", "Vehicle", "Class"),
  satellite = define_table("mlbench", "Satellite", "classes"),
  cancer = define_table("mlbench", "BreastCancer", "Class", "Id", convert_to_numbers),
  zoo = define_table("mlbench", "Zoo", "type"),
  letters = define_table("mlbench", "LetterRecognition", "lettr"),
  dna = define_table("mlbench", "DNA", "Class", prepare = function(rows) {
    data.frame(lapply(rows[1:180], function(x) x == "1"), rows[181])
  }),
  soybean = define_table("mlbench", "Soybean", "Class"),
  votes = define_table("mlbench", "HouseVotes84", "Class"),
  penguins = define_table("modeldata", "penguins", "species"),
  cells = define_table("modeldata", "cells", "class", "case"),
  attrition = define_table("modeldata", "attrition", "Attrition"),
  alzheimer = define_table("modeldata", "ad_data", "Class"),
  credit = define_table("modeldata", "credit_data", "Status", max_rows = Inf),
  concrete = define_table("modeldata", "concrete", "compressive_strength"),
  sacramento = define_table("modeldata", "Sacramento", "price", c("city", "zip")),
  biomass = define_table("modeldata", "biomass", "HHV", c("sample", "dataset")),
  ozone = define_table("mlbench", "Ozone", "V4"),
  diamonds = define_table("ggplot2", "diamonds", "price"),
  ames = define_table("modeldata", "ames", "Sale_Price")
)
