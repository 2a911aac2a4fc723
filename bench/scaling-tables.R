# The labelled tables of scaling-rule.R. Each is a list of a numeric matrix `x` and a factor `y`.

max_table_rows <- 3000

# Keeps the numeric columns of `data` and up to `max_table_rows` complete rows. Factors whose levels
# are numbers count as numeric.
new_labelled_table <- function(data, y, drop = NULL) {
  data <- as.data.frame(data)
  if (length(y) == 1) {
    drop <- c(drop, y)
    y <- data[[y]]
  }
  columns <- lapply(data[setdiff(names(data), drop)], function(values) {
    if (is.factor(values)) utils::type.convert(as.character(values), as.is = TRUE) else values
  })
  x <- do.call(cbind, Filter(function(values) is.numeric(values) || is.logical(values), columns))
  rows <- which(stats::complete.cases(x, y))
  set.seed(1)
  if (length(rows) > max_table_rows) rows <- sort(sample(rows, max_table_rows))
  list(x = x[rows, ] + 0, y = factor(y[rows], ordered = FALSE))
}

cut_tertiles <- function(x) {
  cut(rank(x, ties.method = "first"), 3)
}

load_package_data <- function(name, package, object = name) {
  environment <- new.env()
  utils::data(list = name, package = package, envir = environment)
  environment[[object]]
}

read_package_tables <- function() {
  from <- function(package) {
    function(name, ...) new_labelled_table(load_package_data(name, package), ...)
  }
  mlbench <- from("mlbench")
  modeldata <- from("modeldata")
  kernlab <- from("kernlab")
  nir <- load_package_data("nir", "kohonen")
  yeast <- load_package_data("yeast", "kohonen")
  meats <- load_package_data("meats", "modeldata")
  vintages <- load_package_data("wines", "kohonen", "vintages")
  list(
    iris = new_labelled_table(datasets::iris, "Species"),
    wines = new_labelled_table(load_package_data("wines", "kohonen"), vintages),
    glass = mlbench("Glass", "Type"),
    ionosphere = mlbench("Ionosphere", "Class"),
    sonar = mlbench("Sonar", "Class"),
    vehicle = mlbench("Vehicle", "Class"),
    vowel = mlbench("Vowel", "Class", "V1"),
    satellite = mlbench("Satellite", "classes"),
    shuttle = mlbench("Shuttle", "Class"),
    pima = mlbench("PimaIndiansDiabetes", "diabetes"),
    cancer = mlbench("BreastCancer", "Class", "Id"),
    zoo = mlbench("Zoo", "type"),
    letters = mlbench("LetterRecognition", "lettr"),
    dna = mlbench("DNA", "Class"),
    soybean = mlbench("Soybean", "Class"),
    crabs = new_labelled_table(MASS::crabs[4:8], paste(MASS::crabs$sp, MASS::crabs$sex)),
    boston = new_labelled_table(MASS::Boston, cut_tertiles(MASS::Boston$medv), "medv"),
    penguins = modeldata("penguins", "species"),
    segmentation = modeldata("cells", "class"),
    scat = modeldata("scat", "Species"),
    credit = modeldata("credit_data", "Status"),
    jobs = modeldata("hpc_data", "class"),
    churn = modeldata("mlc_churn", "churn"),
    alzheimer = modeldata("ad_data", "Class"),
    oils = modeldata("oils", "class"),
    spam = kernlab("spam", "type"),
    musk = kernlab("musk", "Class"),
    yeast = new_labelled_table(yeast$alpha, yeast$class),
    nir = new_labelled_table(nir$spectra, nir$temperature),
    meats = new_labelled_table(meats[1:100], cut_tertiles(meats$fat))
  )
}

read_file_tables <- function(data_directory) {
  read <- function(...) utils::read.csv(file.path(data_directory, ...))
  read_gated <- function(name, cofactor = NULL) {
    table <- new_labelled_table(read("gated_cytometry", paste0(name, ".csv.gz")), "population")
    if (!is.null(cofactor)) table$x <- sinh(table$x) * cofactor
    table
  }
  read_series <- function(name) {
    files <- paste0(name, c("_TRAIN.csv", "_TEST.csv"))
    new_labelled_table(rbind(read("time_series", files[1]), read("time_series", files[2])), "class")
  }
  peterson <- read("vowels", "peterson_barney_1952.csv")
  hillenbrand <- read("vowels", "hillenbrand_1995.csv")
  ndvi <- read("rasters", "samples_modis_ndvi.csv")
  indicators <- read_raw_indicators(data_directory)
  list(
    phonemes = new_labelled_table(read_phonemes(data_directory), "V21"),
    peterson = new_labelled_table(peterson[6:9], peterson$vowel),
    hillenbrand = new_labelled_table(hillenbrand[6:34], hillenbrand$vowel),
    levine13 = read_gated("levine13"),
    samusik = read_gated("samusik01_10k"),
    levine32 = read_gated("levine32_balanced"),
    flowsom = read_gated("flowsom_68983"),
    multicenter = read_gated("multicenter_1"),
    levine13_counts = read_gated("levine13", 5),
    samusik_counts = read_gated("samusik01_10k", 5),
    levine32_counts = read_gated("levine32_balanced", 5),
    bodenmiller_counts = new_labelled_table(
      read("cytometry", "bodenmiller_bcr_xl.csv.gz"), "condition", "patient"
    ),
    gvhd = new_labelled_table(read("cytometry", "flowcap_gvhd.csv.gz"), "gate", "sample"),
    mnist = new_labelled_table(
      read_digits(data_directory, "t10k")[1:1500, ],
      read_digit_labels(data_directory, "t10k")[1:1500]
    ),
    ndvi = new_labelled_table(ndvi[-(1:3)], "label"),
    cbf = read_series("CBF"),
    ecg = read_series("ECG200"),
    gun_point = read_series("GunPoint"),
    power_demand = read_series("ItalyPowerDemand"),
    trace = read_series("Trace"),
    countries = list(x = indicators$x, y = factor(indicators$region))
  )
}

# The indicators of read_indicators() with each country's latest population, and its `region`.
read_raw_indicators <- function(data_directory) {
  x <- read_indicators(data_directory)$x
  long <- utils::read.csv(file.path(data_directory, "countries", "indicators_long.csv.gz"))
  long <- long[long$indicator == "population", ]
  long <- long[order(-long$year), ]
  regions <- utils::read.csv(file.path(data_directory, "countries", "countries.csv"))
  list(
    x = cbind(x, population = long$value[match(rownames(x), long$iso3)]),
    region = regions$region[match(rownames(x), regions$iso3)]
  )
}

# The remaining tables of these packages with a class of interest, 4 numeric columns and 90 rows.
# The list was fixed before any of them was fitted.
read_confirmation_tables <- function(data_directory) {
  read <- function(package, name, ..., file = name) {
    new_labelled_table(load_package_data(file, package, name), ...)
  }
  ames <- load_package_data("ames", "modeldata")
  cifar <- read_cifar(data_directory)
  list(
    cars = read("MASS", "Cars93", "Type", c("Rear.seat.room", "Luggage.room")),
    students = read("MASS", "survey", "Sex"),
    cirrhosis = read("survival", "pbc", "status", c("id", "time")),
    light_chains = read("survival", "flchain", "death", c("futime", "sample.yr")),
    attrition = read("modeldata", "attrition", "Attrition"),
    loans = read("modeldata", "lending_club", "Class"),
    parkinson = read("modeldata", "pd_speech", "class"),
    developers = read("modeldata", "stackoverflow", "Country"),
    telephony = read("modeldata", "wa_churn", "churn"),
    houses = new_labelled_table(ames, cut_tertiles(ames$Sale_Price), "Sale_Price"),
    sacramento = read("modeldata", "Sacramento", "type"),
    elections = read("carData", "BEPS", "vote"),
    plebiscite = read("carData", "Chile", "vote"),
    labor = read("carData", "Mroz", "lfp"),
    occupations = read("carData", "Prestige", "type", "census"),
    nations = read("carData", "UN", "group"),
    prostate = read("rpart", "stagec", "ploidy"),
    dystrophy = read("ipred", "dystrophy", "Class", c("OBS", "HospID")),
    glaucoma = read("ipred", "GlaucomaMVF", "Class"),
    diamonds = read("ggplot2", "diamonds", "cut"),
    counties = read("ggplot2", "midwest", "inmetro", "PID"),
    fuel = read("ggplot2", "mpg", "class"),
    cifar = new_labelled_table(matrix(cifar$images[1:1000, , , 2], 1000), cifar$class[1:1000])
  )
}

# Each table has a `role`. The rule was tuned on "tuning" only. "held_out" is every third table of
# the first list, and "confirmation" is the second list.
read_labelled_tables <- function(data_directory) {
  tables <- c(read_package_tables(), read_file_tables(data_directory))
  c(
    Map(c, tables, role = ifelse(seq_along(tables) %% 3 == 0, "held_out", "tuning")),
    Map(c, read_confirmation_tables(data_directory), role = "confirmation")
  )
}
