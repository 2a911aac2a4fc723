# The CPU and memory limits of Linux control groups. A limit applies to all descendants of its
# cgroup, so the lowest one on the path from the process's cgroup to the root is in effect.

# The limits are read once per session, which takes several times as long as a small predict().
cgroup_cache <- new.env(parent = emptyenv())

get_cgroup_limits <- function() {
  if (is.null(cgroup_cache$limits)) cgroup_cache$limits <- read_cgroup_limits()
  cgroup_cache$limits
}

# Returns a list of `cpu_count`, the quota rounded up, and `bytes`. Each is Inf without a limit, as
# on other operating systems. `root` is the prefix of every path.
read_cgroup_limits <- function(root = "") {
  memberships <- read_system_file(paste0(root, "/proc/self/cgroup"))
  mounts <- read_system_file(paste0(root, "/proc/self/mountinfo"))
  read_lowest_limit <- function(controller, read_limit) {
    directories <- list_cgroup_directories(controller, memberships, mounts)
    limits <- vapply(paste0(root, directories, recycle0 = TRUE), read_limit, 0)
    min(limits[which(limits > 0)], Inf)
  }
  list(
    cpu_count = ceiling(read_lowest_limit("cpu", read_cpu_quota)),
    bytes = read_lowest_limit("memory", read_memory_quota)
  )
}

# Returns the directories of the process's cgroup and of its ancestors, in cgroup v2 and in the v1
# hierarchy of `controller`. `memberships` and `mounts` are the lines of /proc/self/cgroup and
# /proc/self/mountinfo, which proc(5) describes.
list_cgroup_directories <- function(controller, memberships, mounts) {
  list_directories <- function(membership_pattern, mount_pattern) {
    path <- sub("^[^:]*:[^:]*:", "", grep(membership_pattern, memberships, value = TRUE)[1])
    mount_fields <- strsplit(grep(mount_pattern, mounts, value = TRUE), " ", fixed = TRUE)
    unlist(lapply(mount_fields, function(fields) {
      list_mounted_ancestors(path, unescape_octal(fields[4]), unescape_octal(fields[5]))
    }))
  }
  controllers <- paste0("([^ :]*,)?", controller, "(,[^ :]*)?")
  c(
    list_directories("^0::", " - cgroup2 "),
    list_directories(sprintf("^[0-9]+:%s:", controllers), sprintf(" - cgroup .* %s$", controllers))
  )
}

# Returns the directories from `mount_point`, which shows the cgroup `mount_root`, down to the
# cgroup `path`; or NULL if `path` is not within `mount_root`.
list_mounted_ancestors <- function(path, mount_root, mount_point) {
  prefix <- sub("/?$", "/", mount_root)
  path <- paste0(path, "/")
  if (!startsWith(path, prefix) || grepl("/../", path, fixed = TRUE)) {
    return(NULL)
  }
  components <- strsplit(substring(path, nchar(prefix) + 1), "/", fixed = TRUE)[[1]]
  Reduce(file.path, components[nzchar(components)], mount_point, accumulate = TRUE)
}

# mountinfo writes a space or a backslash in a path as an octal escape.
unescape_octal <- function(path) {
  gsub("\\134", "\\", gsub("\\040", " ", path, fixed = TRUE), fixed = TRUE)
}

# Returns a cgroup's quota as a number of CPUs: NA or negative if it has none.
read_cpu_quota <- function(directory) {
  microseconds <- read_cgroup_numbers(
    directory, c("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
  )
  microseconds[1] / microseconds[2]
}

read_memory_quota <- function(directory) {
  read_cgroup_numbers(directory, c("memory.max", "memory.limit_in_bytes"))[1]
}

# Returns the numbers in those `files` that exist, with NA for "max". A directory has the files of
# only one cgroup version.
read_cgroup_numbers <- function(directory, files) {
  lines <- as.character(unlist(lapply(file.path(directory, files), read_system_file)))
  suppressWarnings(as.numeric(unlist(strsplit(lines, " ", fixed = TRUE))))
}

# Returns the lines of a file that are valid text in this locale, or none if it cannot be read.
read_system_file <- function(path) {
  if (file.access(path, 4) != 0) {
    return(character())
  }
  lines <- tryCatch(suppressWarnings(readLines(path)), error = function(error) character())
  lines[validEnc(lines)]
}
