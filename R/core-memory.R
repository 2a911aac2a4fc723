# Estimates the peak memory of a call, so that one that cannot fit is rejected before it allocates.

# The default grid is kept within this size. It does not depend on the machine, so that neither
# does the map.
max_default_map_bytes <- 2e9

max_class_count <- 10000

# Returns the peak bytes per unit while a map is fitted. The factors were measured: training holds
# up to 7 arrays of the codebook's size, and labeling up to 9 of units by classes.
estimate_unit_bytes <- function(column_count, class_count = 0) {
  8 * (7 * column_count + 9 * class_count + 50)
}

# Raises an error if `bytes` exceeds what this process may use. `subject` names what needs the
# memory and `advice` how to need less; neither is evaluated otherwise.
check_memory <- function(bytes, subject, advice) {
  # Reading the limit would add noticeably to the time of a small call.
  if (bytes < 1e7) {
    return(invisible())
  }
  limit <- min(get_memory_limit(), get_cgroup_limits()$bytes, mem.maxVSize() * 2^20)
  if (bytes > limit) {
    abort(
      subject, " needs about ", format_number(bytes / 1e9), " GB of memory, but this process may ",
      "use ", format_number(limit / 1e9), " GB. ", advice,
      class = "limit"
    )
  }
}

# Checks that a map of this shape is within the stated limit and fits in memory.
check_map_size <- function(unit_count, column_count, class_count = 0) {
  describe_map <- function() {
    paste0(
      "A codebook of ", format_count(unit_count, "unit"), " by ",
      format_count(column_count, "column"),
      if (class_count > 0) paste0(", with ", format_count(class_count, "level"), " in `y`,")
    )
  }
  if (as.double(unit_count) * max(column_count, class_count) > max_codebook_size) {
    abort(
      describe_map(), " is past the limit of ", format_count(max_codebook_size, "value"),
      ". Choose a smaller `grid`.",
      class = "limit"
    )
  }
  bytes <- unit_count * estimate_unit_bytes(column_count, class_count)
  check_memory(bytes, describe_map(), "Choose a smaller `grid`.")
}
