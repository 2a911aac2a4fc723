# Progress bars and interrupt checks.

# Returns TRUE to show a bar immediately, FALSE to show none, or NA to show one only if the job is
# projected to be slow.
check_progress <- function(progress) {
  if (!is.null(progress)) {
    return(check_flag(progress, "progress"))
  }
  if (interactive() && !isTRUE(getOption("knitr.in.progress"))) NA else FALSE
}

# Returns the functions advance(amount) and close() of a bar that ends at `total`. If `show` is NA,
# the bar appears once the projected duration exceeds `delay_seconds`.
new_progress <- function(show, total, delay_seconds = 2) {
  force(show)
  start_time <- proc.time()[["elapsed"]]
  completed <- 0
  bar <- NULL
  is_slow <- function() {
    elapsed <- proc.time()[["elapsed"]] - start_time
    elapsed > delay_seconds / 4 && elapsed * total / completed > delay_seconds
  }
  list(
    advance = function(amount) {
      completed <<- completed + amount
      if (is.null(bar) && (isTRUE(show) || (is.na(show) && is_slow()))) {
        bar <<- utils::txtProgressBar(0, total, style = 3, file = stderr())
      }
      if (!is.null(bar)) utils::setTxtProgressBar(bar, completed)
    },
    close = function() if (!is.null(bar)) close(bar)
  )
}

# Evaluates `value`, calls R_CheckUserInterrupt() and returns `value`. R itself checks only once per
# 1,000 evaluations, however long each takes.
check_interrupt <- function(value) {
  force(value)
  .Call(ffi_check_interrupt)
  value
}
