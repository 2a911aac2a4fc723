# The executor backend for clusters from the parallel and mirai packages.
#
# Each range of partitions stays in the process that opened it. mirai dispatches a call to any idle
# process, so all workers get the same call and each reply identifies its range. Calls return after
# a short time, so that an interrupt does not have to wait for a whole pass.

new_cluster_backend <- function(x, cluster, threads) {
  if (!inherits(cluster, "cluster") || length(cluster) == 0) {
    abort("`cluster` must come from parallel::makeCluster() or mirai::make_cluster().")
  }
  hosts <- reset_workers(cluster)
  dead <- c(which(is.na(hosts)), seq_along(hosts)[-seq_len(count_connected_workers(cluster))])
  if (length(dead) > 0) abort_dead_worker(dead[1])

  partition_count <- length(x$parts)
  ranges <- parallel::splitIndices(partition_count, min(partition_count, length(cluster)))
  labels <- format_partition_labels(x$parts)
  calls <- lapply(seq_along(ranges), function(i) {
    spec <- select_partitions(x, ranges[[i]], labels, x$budget)
    new_remote_call(open_worker_range, i, spec, threads, hosts)
  })
  processes <- NULL
  on.exit(if (is.null(processes)) reset_workers(cluster))
  processes <- unlist(call_workers(cluster, calls, hosts))
  pass_count <- 0
  run <- function(task, advance) {
    pass_count <<- pass_count + 1
    task$id <- pass_count
    run_on_workers(cluster, task, lengths(ranges), processes, hosts, advance)
  }
  list(run = run, close = function() reset_workers(cluster))
}

# Polls the workers until `task` is finished, and returns its value. `range_sizes` and `processes`
# have one element per range, and `hosts` is from reset_workers().
run_on_workers <- function(cluster, task, range_sizes, processes, hosts, advance) {
  # -1 marks a range that has not received the task.
  done_counts <- rep(-1, length(range_sizes))
  values <- vector("list", length(range_sizes))
  missed_polls <- numeric(length(range_sizes))
  while (any(done_counts < range_sizes)) {
    call <- new_remote_call(advance_worker, if (any(done_counts < 0)) task)
    previous_count <- sum(pmax(done_counts, 0))
    missed_polls <- missed_polls + 1
    for (status in do.call(c, call_workers(cluster, rep(list(call), length(cluster)), hosts))) {
      missed_polls[status$range_index] <- 0
      done_counts[status$range_index] <- status$done_count
      if (!is.null(status$value)) values[[status$range_index]] <- status$value
    }
    if (max(missed_polls) > 100) {
      abort("Lost the parts that ", processes[which.max(missed_polls)], " held.")
    }
    advance((sum(pmax(done_counts, 0)) - previous_count) / sum(range_sizes))
  }
  reduce_values(task$reducer, values)
}

# Sends each of the remote `calls` to one worker and returns their values.
call_workers <- function(cluster, calls, hosts) {
  replies <- tryCatch(send_calls(cluster, calls), error = function(error) {
    dead <- which(!names(hosts) %in% names(reset_workers(cluster)))[1]
    if (!is.na(dead)) abort_dead_worker(dead, names(hosts)[dead])
    abort("The cluster failed: ", conditionMessage(error))
  })
  lapply(replies, unwrap_reply)
}

send_calls <- function(cluster, calls) {
  if (inherits(cluster, "miraiCluster")) {
    return(send_mirai_calls(cluster, calls))
  }
  payloads <- lapply(calls, `[[`, "payload")
  parallel::clusterApply(cluster, payloads, calls[[1]]$fun, calls[[1]]$library)
}

# clusterApply() would block forever if the last worker died while a call was queued.
send_mirai_calls <- function(cluster, calls) {
  expression <- quote(fun(payload, library))
  pending <- lapply(calls, function(call) {
    do.call(mirai::mirai, list(expression, .args = call, .compute = attr(cluster, "id")))
  })
  while (any(vapply(pending, mirai::unresolved, NA))) {
    if (count_connected_workers(cluster) == 0) stop("no worker is connected")
    Sys.sleep(0.005)
  }
  replies <- lapply(pending, `[[`, "data")
  for (failure in Filter(mirai::is_error_value, replies)) stop("a call ended with ", failure)
  replies
}

# A socket to a dead worker fails when it is used. mirai instead uses another worker, or blocks.
count_connected_workers <- function(cluster) {
  if (inherits(cluster, "miraiCluster")) mirai::status(cluster)$connections else length(cluster)
}

abort_dead_worker <- function(index, process = NULL) {
  abort(
    "Worker ", index, if (!is.null(process)) paste0(" (", process, ")"),
    " of the cluster has died or lost its connection. Create a new cluster."
  )
}

# Clears the state of all workers. Returns each worker's host name, named by its process, or NA for
# a dead worker. Workers are called one at a time, so that a dead one does not block the others.
reset_workers <- function(cluster) {
  hosts <- lapply(seq_along(cluster), function(i) {
    subcluster <- unclass(cluster)[i]
    attributes(subcluster) <- attributes(unname(cluster))
    reply <- tryCatch(reset_worker(subcluster), error = function(error) {
      list(value = list(host = NA))
    })
    unwrap_reply(reply)$host
  })
  unlist(hosts)
}

# `subcluster` is a cluster of one node. A failed or interrupted call leaves its reply unread, so
# replies are discarded until one has the token of this call.
reset_worker <- function(subcluster) {
  token <- basename(tempfile())
  is_current <- function(reply) {
    is.list(reply) && (isTRUE(reply$not_installed) || identical(attr(reply$value, "token"), token))
  }
  reply <- send_calls(subcluster, list(new_remote_call(clear_worker_state, token)))[[1]]
  while (!is_current(reply)) reply <- receive_message(subcluster[[1]])$value
  reply
}

# parallel exports recvData() from R 4.4. Its earlier node types all read from a socket connection.
receive_message <- function(node) {
  if (!"recvData" %in% getNamespaceExports("parallel")) {
    return(unserialize(node$con))
  }
  getExportedValue("parallel", "recvData")(node)
}

# Functions that run on the workers ----------------------------------------------------------------

# `states` lists the worker states of the ranges that this process holds.
worker_registry <- new.env()

describe_process <- function() {
  paste("process", Sys.getpid(), "on", Sys.info()[["nodename"]])
}

open_worker_range <- function(range_index, spec, threads, hosts) {
  local_worker_count <- max(sum(hosts == Sys.info()[["nodename"]]), 1)
  threads <- threads %||% max(choose_thread_count(NULL) %/% local_worker_count, 1)
  read_hint <- paste(
    "\nIt ran on a worker, which has its own packages, variables and working directory. Name",
    "packages with `::`, and send global variables with parallel::clusterExport()."
  )
  state <- new_worker_state(spec, threads, range_index, read_hint)
  worker_registry$states <- c(worker_registry$states, state)
  describe_process()
}

# Starts `task` unless it is NULL or already started, and advances it. Returns the status of each
# range. A range's `value` is sent only once, when it finishes.
advance_worker <- function(task) {
  lapply(worker_registry$states, function(state) {
    if (!is.null(task) && !identical(task$id, state$task$id)) begin_task(state, task)
    advance_task(state)
    value <- if (is_task_finished(state)) state$value
    if (is_task_finished(state)) state$value <- NULL
    list(range_index = state$range_index, done_count = state$done_count, value = value)
  })
}

clear_worker_state <- function(token) {
  had_state <- !is.null(worker_registry$states)
  rm(list = ls(worker_registry), envir = worker_registry)
  if (had_state) gc()
  host <- stats::setNames(Sys.info()[["nodename"]], describe_process())
  structure(list(host = host), token = token)
}
