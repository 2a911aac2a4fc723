# The roles that column names suggest, in English and in other common languages of data files.

# The names of the columns that som_rows() and augment() add, also after name repair.
result_name_pattern <- paste0(
  "^(\\.(unit|[xyz]|axis\\d+|distance|color|observed|cluster|pred|id|rownames)|",
  "som_(unit|[xyz]|distance|color|observed|cluster|pred))([._]+\\d+)?$"
)

# The names that file readers give a column without a header.
blank_header_pattern <- "^(X|X\\.\\d*|V1|\\.{3}\\d+|Unnamed[:.][ .]\\d+|Column1)$"

# Patterns for the result of split_name_words(). A "person" column can be an identifier or a count.
role_name_patterns <- local({
  person <- paste0(
    "subject|subj|patient|participant|respondent|customer|client|employee|student|user|proband|",
    "teilnehmer|kunde|cliente|paciente|paziente|sujeto|sujet|participante"
  )
  entity <- paste0(
    person, "|cust|emp|member|person|passenger|household|hh|account|acct|order|invoice|ticket|",
    "transaction|policy|loan|case|record|row|sample|serial|part|item|product|store|station|site|",
    "school|session|device|sensor|phone|card|flight|lot|batch|geo|badge|claim|contract|tracking|",
    "reference|ref|registration|license|model|vendor|supplier|player|movie|animal|plot|tag"
  )
  c(
    counter = paste0(
      "^(row ?(num|number|no|names?)?|index|idx|n[or]|num|number|obs|case|seq ?(no?)?|nummer|",
      "numero|lfd ?nr|zeile|fila|ligne|lp)$"
    ),
    identifier = paste0(
      "(^| )(id|[peu]id|uuid|guid|ssn|isbn|sku|ean|upc|gtin|seqn|mrn|npi|imei|pk|dni|nif|cpf|cnpj|",
      "siren|siret|folio|matricul[ae]|matricola|kennung|identifi(er|ant|cador|cativo|kator))$|",
      "^id [a-z]|(^| )(", entity, ") ?(id|key|no|nr|nbr|num|number|ref)$|[a-z] ?(nummer|nr)$|",
      "^(no?|nr|nro|num|numero) (de |do |di |du )?(", person, "|dossier|compte|pedido|factura)$|",
      "\u7f16\u53f7|\u5e8f\u53f7|\u756a\u53f7|\ubc88\ud638|\u043d\u043e\u043c\u0435\u0440"
    ),
    person = paste0("^(", person, ")$"),
    phone = "(^| )(phone|telephone|tel|mobile|fax|telefon[eo]?)$",
    postal = paste0(
      "(^| )(zip ?5?|postal|plz|postleitzahl|cep)$|^(cp|cap|npa)$|",
      "\u90ae\u7f16|\u0438\u043d\u0434\u0435\u043a\u0441"
    ),
    code = paste0(
      "(^| )((zip|post|postal|bar|pin)?code|fips(no)?|naics|sic|nace|isic|isco|cbsa|insee|ibge|",
      "tract|[a-z]*schlue?ssel|[a-z]*kode?|codigo|codice)$|^(cod|code|codigo|codice|kod) |",
      "\u4ee3\u7801|\u30b3\u30fc\u30c9|(^| )\u043a\u043e\u0434( |$)"
    ),
    year = paste0(
      "(year|yr|jahr|jaar|annee|(^| )(ano|anno|anio|fy|rok|ar|vuosi|yil|tahun))( |$)|",
      "\u5e74|\uc5f0\ub3c4|\u0433\u043e\u0434"
    ),
    date = paste0(
      "(^| )(date|[a-z]*datum|fecha|dob|datetime|timestamp|tarih|tanggal)( |$)|",
      "(birth|start|end|order)date$|\u65e5\u671f|\u65e5\u4ed8|\u0434\u0430\u0442\u0430"
    ),
    time = paste0(
      "(^| )(time|day|week|month|period|created|updated|ts|dt|data|dato|zeit|tag|jour|dia)",
      "( at| on)?$"
    )
  )
})

# Words that make a name a quantity, as in `hours_per_year` or `lines_of_code`.
quantity_name_pattern <- paste0(
  "(^| )(per|by|to|since|count|total|sum|mean|avg|rate|amount|days|hours|last|this|pro|par|por|",
  "anzahl|nb|cantidad) |^(n|num|number of|lines of) (?!(de |do )?(client|dossier|compte))|",
  " (count|total|sum|mean|avg|rate|amount|score|size|length|weight|cost|price|minutes|calls|",
  "sales|income|salary|[mck]?m|[mk]?g|ml|kwh?|kcal|usd|eur|pct)$"
)

# Words that name a measurement, even if its values count up or look like years.
measurement_name_pattern <- paste0(
  "(^| )(age|count|size|width|height|length|depth|weight|mass|dose|distance|duration|speed|score|",
  "level|price|cost|income|salary|sales|amount|value|elevation|altitude|calories|rpm|pop|",
  "population|temp|temperature|pressure|frequency|wavelength|time|hour|minute|step|dim|red|",
  "green|blue)s?( |$)"
)

# Converts names such as "customerID" and "Customer.Id" to "customer id", and removes accents.
split_name_words <- function(names) {
  words <- gsub("([a-z])([A-Z])", "\\1 \\2", clean_text(names), perl = TRUE)
  words <- to_lower_case(trimws(gsub("[^\\p{L}\\p{N}]+|\u00ba", " ", words, perl = TRUE)))
  chartr(
    "\u00e0\u00e1\u00e2\u00e3\u00e4\u00e5\u00e7\u00e8\u00e9\u00ea\u00ed\u0131\u00f1",
    "aaaaaaceeeiin",
    chartr("\u00f3\u00f4\u00f5\u00f6\u00fa\u00fc", "oooouu", words)
  )
}

# Returns a logical matrix of `names` by the roles that they suggest.
match_role_names <- function(names) {
  words <- split_name_words(names)
  matches <- do.call(cbind, lapply(role_name_patterns, grepl, words, perl = TRUE))
  is_quantity <- grepl(quantity_name_pattern, words, perl = TRUE)
  matches & !(is_quantity & !grepl("^last .*date$", words))
}

# For each column, whether its name suggests a role. The middle of a wide table is not examined.
# choose_roles() caches the result in `input`.
has_role_name <- function(input, max_edge_columns = 250) {
  if (!is.null(input$has_role_name)) {
    return(input$has_role_name)
  }
  result <- has_blank_header(input)
  examined <- find_edge_columns(input, max_edge_columns)
  result[examined] <- result[examined] | rowSums(match_role_names(input$name[examined])) > 0
  result
}

# Returns the positions of the first and the last `count` columns, if they have names.
find_edge_columns <- function(input, count) {
  positions <- seq_along(input$name)
  which(input$named & pmin(positions, rev(positions)) <= count)
}

has_blank_header <- function(input) {
  !is.null(input$data) & grepl(blank_header_pattern, input$name, useBytes = TRUE)
}

is_result_name <- function(names) {
  grepl(result_name_pattern, names, useBytes = TRUE)
}

# Whether `names` say that their columns are measured, or are placeholders such as x, V2 or ch10.
is_measurement_name <- function(names) {
  pattern <- paste(measurement_name_pattern, quantity_name_pattern, "^[a-z]$|\\d$", sep = "|")
  grepl(pattern, split_name_words(names), perl = TRUE)
}
