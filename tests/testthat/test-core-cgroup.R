# Returns the limits of a mock file system. `mounts` are mountinfo lines, and `files` is a named
# vector of file contents by path under /sys/fs/cgroup.
read_mock_limits <- function(memberships, mounts, files) {
  root <- withr::local_tempdir()
  contents <- c(list(memberships, mounts), as.list(files))
  paths <- file.path(
    root, c("proc/self/cgroup", "proc/self/mountinfo", file.path("sys/fs/cgroup", names(files)))
  )
  for (i in seq_along(paths)) {
    dir.create(dirname(paths[i]), showWarnings = FALSE, recursive = TRUE)
    writeLines(contents[[i]], paths[i])
  }
  unlist(read_cgroup_limits(root))
}

format_v2_mount <- function(root = "/", mount_point = "/sys/fs/cgroup") {
  paste("30 24 0:26", root, mount_point, "rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate")
}

format_v1_mount <- function(controllers, root = "/") {
  sprintf("37 36 0:33 %s /sys/fs/cgroup/%s rw - cgroup cgroup rw,%2$s", root, controllers)
}

# Returns the files of a cgroup v1 CPU quota of `cpu_count` in `directory`.
format_v1_quota <- function(directory, cpu_count) {
  files <- file.path(directory, c("cpu.cfs_quota_us", "cpu.cfs_period_us"))
  stats::setNames(c(if (cpu_count < 0) "-1" else sprintf("%.0f", cpu_count * 5e4), "50000"), files)
}

test_that("the lowest cgroup v2 limit applies, at any depth of the path", {
  directories <- c(".", "a", "a/b", "a/b/c")
  for (lowest in seq_along(directories)) {
    quotas <- replace(c("max", "800000", "max", "600000"), lowest, "250000")
    bytes <- replace(c("9000000000", "max", "8000000000", "max"), lowest, "5000000000")
    files <- c(
      stats::setNames(paste(quotas, "100000"), file.path(directories, "cpu.max")),
      stats::setNames(bytes, file.path(directories, "memory.max")),
      "a/sibling/cpu.max" = "100000 100000", "a/b/c/child/memory.max" = "1000"
    )
    expect_identical(
      read_mock_limits("0::/a/b/c", format_v2_mount(), files), c(cpu_count = 3, bytes = 5e9)
    )
  }
})

test_that("cgroup v1 limits come from the hierarchy of their controller", {
  memberships <- c("5:cpuset:/other", "4:memory:/m/n", "3:cpuacct,cpu:/a/b", "0::/a/b")
  mounts <- c(
    format_v1_mount(c("cpuset", "memory", "cpu,cpuacct")),
    format_v2_mount(mount_point = "/sys/fs/cgroup/unified")
  )
  files <- c(
    format_v1_quota("cpu,cpuacct", -1), format_v1_quota("cpu,cpuacct/a", 4),
    format_v1_quota("cpu,cpuacct/a/b", 6), format_v1_quota("cpu,cpuacct/other", 1),
    format_v1_quota("cpuset/a", 1), "memory/m/memory.limit_in_bytes" = "2000000000",
    "memory/m/n/memory.limit_in_bytes" = "9223372036854771712"
  )
  expect_identical(read_mock_limits(memberships, mounts, files), c(cpu_count = 4, bytes = 2e9))
})

test_that("a container's mount of its own subtree is resolved, with escaped characters", {
  mount <- format_v1_mount("cpu", root = "/docker/a\\134x2db\\040c")
  files <- c(format_v1_quota("cpu", 8), format_v1_quota("cpu/job", 0.5))
  read_cpu_count <- function(path) read_mock_limits(paste0("1:cpu:", path), mount, files)[[1]]
  expect_identical(read_cpu_count("/docker/a\\x2db c"), 8)
  expect_identical(read_cpu_count("/docker/a\\x2db c/job"), 1)
  expect_identical(read_cpu_count("/docker/a\\x2db cd/job"), Inf)
})

test_that("absent, malformed and unrelated cgroup files give no limit", {
  unlimited <- c(cpu_count = Inf, bytes = Inf)
  expect_identical(unlist(read_cgroup_limits(withr::local_tempdir())), unlimited)
  for (content in c("max 100000", "", "text", "100000", "0 0", "100000 0")) {
    expect_identical(read_mock_limits("0::/", format_v2_mount(), c(cpu.max = content)), unlimited)
  }
  files <- c(cpu.max = "100000 100000")
  expect_identical(read_mock_limits("0::/../outside", format_v2_mount(), files), unlimited)
  expect_identical(read_mock_limits(character(), format_v2_mount(), files), unlimited)
  expect_identical(read_mock_limits("0::/", character(), files), unlimited)
})

local_cgroup_limits <- function(cpu_count = Inf, bytes = Inf, frame = parent.frame()) {
  assign("limits", list(cpu_count = cpu_count, bytes = bytes), cgroup_cache)
  withr::defer(rm("limits", envir = cgroup_cache), frame)
}

test_that("the default thread count honors the CPU quota and OMP_THREAD_LIMIT", {
  withr::local_envvar(OMP_THREAD_LIMIT = NA)
  local_cgroup_limits(cpu_count = 6)
  expect_identical(count_default_threads(64L), 6L)
  expect_identical(count_default_threads(4L), 4L)
  limits <- c("3", " 3 ", "100", "1e99", "0", "-1", "many", "")
  counts <- vapply(limits, function(limit) {
    withr::with_envvar(c(OMP_THREAD_LIMIT = limit), count_default_threads(64L))
  }, 0L)
  expect_identical(unname(counts), c(3L, 3L, rep(6L, 6)))
})

test_that("OMP_THREAD_LIMIT lowers the default, but not `threads` or the option", {
  withr::local_envvar(OMP_THREAD_LIMIT = "1")
  withr::local_options(somatlas.threads = NULL)
  expect_identical(new_context()$threads, 1L)
  expect_identical(new_context(2)$threads, 2L)
  withr::local_options(somatlas.threads = 2)
  expect_identical(new_context()$threads, 2L)
})

test_that("a fit that exceeds the cgroup's memory limit is rejected", {
  local_cgroup_limits(bytes = 5e7)
  expect_error(
    som_fit(generate_rows(20, 100), c(100, 100)), "may use 0.05 GB", class = "somatlas_error_limit"
  )
})
