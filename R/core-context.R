# The execution context of the C core: thread limit, SIMD kernel and search strategy.

# The settings of the C core: the maximum thread count, the kernel and the search strategy.
new_context <- function(threads = NULL) {
  list(
    threads = choose_thread_count(threads), kernel = choose_kernel(), strategy = choose_strategy()
  )
}

# For routines that use neither threads nor kernels, where the user's context is not at hand.
serial_context <- list(threads = 1L, kernel = 1L, strategy = 1L)

choose_thread_count <- function(threads) {
  option <- getOption("somatlas.threads")
  threads <- if (!is.null(threads)) {
    check_count(threads, "threads", 1)
  } else if (!is.null(option)) {
    check_count(option, "options(somatlas.threads)", 1)
  } else {
    count_default_threads()
  }
  if (is_r_cmd_check()) min(threads, 2L) else threads
}

# Returns the lowest of `core_count`, the cgroup's CPU quota and a valid OMP_THREAD_LIMIT.
count_default_threads <- function(core_count = count_cores()) {
  limit <- Sys.getenv("OMP_THREAD_LIMIT")
  is_valid <- nzchar(limit) && grepl("^ *0*[1-9][0-9]* *$", limit)
  as.integer(min(core_count, get_cgroup_limits()$cpu_count, if (is_valid) as.numeric(limit)))
}

is_r_cmd_check <- function() {
  !to_lower_case(Sys.getenv("_R_CHECK_LIMIT_CORES_")) %in% c("", "false") ||
    nzchar(Sys.getenv("_R_CHECK_PACKAGE_NAME_"))
}

kernel_levels <- c(portable = 1, sse2 = 2, neon = 2, avx2 = 3, avx512 = 4)

# Returns an index into list_kernels(), the kernels that this CPU supports. The option can therefore
# only lower the instruction set.
choose_kernel <- function() {
  available <- list_kernels()
  max_kernel <- getOption("somatlas.kernel", "avx512")
  max_kernel <- check_choice(max_kernel, names(kernel_levels), "options(somatlas.kernel)")
  sum(kernel_levels[available] <= kernel_levels[max_kernel])
}

search_strategies <- c("any", "scan", "tree", "sketch")

# Returns an index into `search_strategies`. The option lets tests and benchmarks force one of the
# search strategies that src/core/base/context.h defines.
choose_strategy <- function() {
  strategy <- getOption("somatlas.route", "any")
  match(check_choice(strategy, search_strategies, "options(somatlas.route)"), search_strategies)
}
