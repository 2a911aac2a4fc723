# Remote calls of this package's functions, on a cluster worker or a Spark executor.

# Describes the call fun(...). The other process evaluates `fun(payload, library)` with the fields
# of the result, and gets the reply of evaluate_remote_call(). The function is sent by name and the
# entry point without byte code, because a socket delays a message over 4 kB by about 40 ms.
new_remote_call <- function(fun, ...) {
  environment(receive_remote_call) <- baseenv()
  request <- list(name = deparse1(substitute(fun)), arguments = list(...))
  list(
    fun = utils::removeSource(receive_remote_call),
    payload = serialize(request, NULL),
    library = dirname(getNamespaceInfo("somatlas", "path"))
  )
}

# The entry point runs before somatlas is loaded, so it must not depend on the namespace. `library`
# is a fallback for processes on the caller's machine.
receive_remote_call <- function(payload, library, ...) {
  if (!requireNamespace("somatlas", lib.loc = c(.libPaths(), library), quietly = TRUE)) {
    error <- paste0("Install somatlas for the workers on ", Sys.info()[["nodename"]], ".")
    return(list(not_installed = TRUE, error = error))
  }
  asNamespace("somatlas")$evaluate_remote_call(unserialize(payload), ...)
}

# Calls the function with `...` before the arguments of `request`. Returns a reply with its `value`
# or `error` message, and the messages of any `warnings`.
evaluate_remote_call <- function(request, ...) {
  warnings <- character()
  record_warning <- function(warning) {
    warnings <<- c(warnings, conditionMessage(warning))
    invokeRestart("muffleWarning")
  }
  arguments <- c(list(...), request$arguments)
  reply <- tryCatch(
    withCallingHandlers(
      list(value = do.call(request$name, arguments, quote = TRUE)),
      warning = record_warning
    ),
    error = function(error) list(error = conditionMessage(error))
  )
  c(reply, list(warnings = warnings))
}

# Raises the warnings and the error of `reply` in this process, and returns its value.
unwrap_reply <- function(reply) {
  for (warning in reply$warnings) warn(warning)
  if (!is.null(reply$error)) abort(reply$error)
  reply$value
}
