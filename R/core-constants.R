# Constants that the C core defines. .onLoad() sets them, so top-level code must not use them.

# The names of the C enums som_metric_kind, som_neighborhood_kind and som_decay, in their order.
distance_names <- NULL
neighborhood_names <- NULL
decay_names <- NULL

# For each of `distance_names`, whether it grows quadratically with a small difference.
is_quadratic_distance <- NULL

# The largest magnitude of a scaled value: for each of `distance_names` in a metric of one layer,
# and for any metric of several layers.
distance_value_limits <- NULL
multilayer_value_limit <- NULL

load_core_constants <- function() {
  list2env(get_core_constants(), topenv())
}
