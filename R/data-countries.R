#' Quality of life in 202 countries
#'
#' Indicators of health, nutrition, education and income from the World Bank, mostly for 2022 or
#' 2023. About 8% of the values are missing, as they are in the sources: rich countries seldom
#' survey literacy, for example. Countries and territories with fewer than half of the indicators
#' are excluded.
#'
#' Four indicators span orders of magnitude and would let a few countries dominate a map. They are
#' stored as base-10 logarithms: a `log_income` of 4 is 10,000 dollars, and `10^log_income` gives
#' the original values.
#'
#' @format A data frame with 202 rows, three character columns and 15 numeric ones. "Latest" is
#' 2023 or the most recent year that the World Bank had in January 2025.
#'
#' | column | meaning | year |
#' |---|---|---|
#' | `iso3` | ISO 3166 three-letter code, or the World Bank's `XKX` for Kosovo | |
#' | `country` | common English name, without accents | |
#' | `region` | one of the World Bank's seven regions | |
#' | `life_expectancy` | years at birth | 2022 |
#' | `log_infant_mortality` | log of infant deaths per 1,000 live births | 2022 |
#' | `sanitation` | percent of people with basic sanitation | 2022 |
#' | `health_spending` | percent of government spending | latest |
#' | `log_undernourished` | log of the percent of people undernourished, at least 2.5 | latest |
#' | `diabetes` | percent of adults | latest |
#' | `literacy` | percent of adults | 2022, else 2010-2019 |
#' | `education_spending` | government spending, as a percent of GDP | 2022, else 2010-2019 |
#' | `internet_use` | percent of people | latest |
#' | `log_income` | log of gross national income per person, in international dollars | 2022 |
#' | `income_inequality` | Gini index, from 0 (equal) to 100 | 2010-2018 |
#' | `urban` | percent of people in towns and cities | latest |
#' | `fertility` | births per woman | 2022 |
#' | `log_teen_births` | log of births per 1,000 women aged 15 to 19 | 2022 |
#' | `aged_65_plus` | percent of people | latest |
#' @source World Bank, World Development Indicators (CC BY 4.0), <https://data.worldbank.org/>, as
#' collected in three R packages: `AllCountries` in Lock5Data 4.0.1, `wdi_2022` in openintro 2.5.1
#' and `worldbank` in ExPanDaR 0.5.3. The values were selected, rounded and transformed. Regions are
#' from Natural Earth (public domain), by way of rnaturalearthdata 1.0.0.
#' @examples
#' map <- som_fit(countries, id = "iso3")
#' plot(map, "world")
"countries"
