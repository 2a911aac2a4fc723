
test_that("rows without the id column are identified by their numbers", {
  map <- som_fit(cbind(USArrests, state = state.abb), c(3, 2), id = "state")
  continued <- som_continue(map, unname(as.matrix(USArrests[1:3, ])))
  expect_identical(names(predict(continued)), c("1", "2", "3"))
})
