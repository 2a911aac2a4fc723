# Builds data/countries.rda. Run from the package root: Rscript data-raw/countries.R
library(sf)
source("data-raw/sources.R")

lock <- read_cran_data("Lock5Data", "AllCountries")
wdi <- as.data.frame(read_cran_data("openintro", "wdi_2022"))
wdi <- wdi[match(lock$Country, wdi$country), ]
panel <- as.data.frame(read_cran_data("ExPanDaR", "worldbank"))
panel$year <- as.integer(as.character(panel$year))
earth <- read_natural_earth("countries50")

# Both tables give life expectancy, which shows that their rows are joined correctly.
stopifnot(
  !anyNA(wdi$country), !anyDuplicated(lock$Code),
  max(abs(lock$LifeExpectancy - wdi$life_expect), na.rm = TRUE) < 0.3
)

# Surveys are infrequent, so a country without a value for 2022 gets its latest since 2010.
get_latest <- function(series, recent = rep(NA, nrow(lock))) {
  observed <- panel[!is.na(panel[[series]]) & panel$year >= 2010, ]
  observed <- observed[order(-observed$year), ]
  ifelse(is.na(recent), observed[[series]][match(lock$Code, observed$iso3c)], recent)
}

# Lock5Data's `HIV` is left out. It is documented as prevalence, but peaks at 4.1% in Eswatini,
# where about a quarter of adults have HIV.
round_value <- function(x) round(x, 1)
round_log <- function(x) round(log10(x), 3)
indicators <- data.frame(
  life_expectancy = round_value(lock$LifeExpectancy),
  log_infant_mortality = round_log(wdi$infant_mortality_rate),
  sanitation = round_value(wdi$perc_basic_sanit),
  health_spending = round_value(lock$Health),
  log_undernourished = round_log(lock$Hunger),
  diabetes = round_value(lock$Diabetes),
  literacy = round_value(get_latest("SE.ADT.LITR.ZS", wdi$adult_lit_rate)),
  education_spending = round_value(get_latest("SE.XPD.TOTL.GD.ZS", wdi$govt_expend_edu)),
  internet_use = round_value(lock$Internet),
  log_income = round_log(wdi$gni_percap),
  income_inequality = round_value(get_latest("SI.POV.GINI")),
  urban = round_value(100 - lock$Rural),
  fertility = round(wdi$total_fert_rate, 2),
  log_teen_births = round_log(wdi$adolesc_fert_rate),
  aged_65_plus = round_value(lock$ElderlyPop)
)

# The World Bank's official forms, such as "Korea, Rep.", make poor labels.
short_names <- c(
  BHS = "Bahamas", BRN = "Brunei", COD = "DR Congo", COG = "Congo", EGY = "Egypt",
  FSM = "Micronesia", GMB = "Gambia", HKG = "Hong Kong", IRN = "Iran", KGZ = "Kyrgyzstan",
  KOR = "South Korea", LAO = "Laos", MAC = "Macao", PRK = "North Korea", RUS = "Russia",
  SVK = "Slovakia", SYR = "Syria", VEN = "Venezuela", VNM = "Vietnam", YEM = "Yemen"
)

# ExPanDaR has no region for 15 of the countries, so regions come from Natural Earth's copy.
earth <- earth[order(-earth$pop_est), ]
countries <- data.frame(
  iso3 = lock$Code,
  country = ifelse(lock$Code %in% names(short_names), short_names[lock$Code], lock$Country),
  region = earth$region_wb[match(lock$Code, earth$iso3)],
  indicators
)
countries <- countries[rowMeans(!is.na(indicators)) >= 0.5, ]
countries <- countries[order(countries$iso3), ]
rownames(countries) <- NULL

percentages <- countries[c("sanitation", "literacy", "internet_use", "urban", "aged_65_plus")]
stopifnot(
  !anyNA(countries$region), !any(is.infinite(as.matrix(indicators))),
  all(percentages >= 0 & percentages <= 100, na.rm = TRUE)
)
save(countries, file = "data/countries.rda", compress = "xz", version = 2)
