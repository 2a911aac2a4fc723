library(testthat)
library(somatlas)

test_check("somatlas")
