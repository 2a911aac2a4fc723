# Diffusion components of landmarks. `distances` is the matrix of distances between landmarks, and
# `weights` is the fraction of the rows assigned to each. Components are a list of:
#
#   scores       standardized coordinates, as a matrix of landmarks by components
#   scales       the relative importance of each component, at most 1
#   bandwidths   the kernel bandwidth at each landmark

# Chooses the bandwidths. Each is proportional to the distances to the landmark's nearest neighbors,
# so that sparse regions stay as connected as dense ones. A narrow kernel fragments clusters and a
# wide one merges them, so this tries three factors and keeps the one whose first component is most
# dominant.
tune_diffusion <- function(distances, weights) {
  neighbors <- 2:min(11, length(weights))
  local_scale <- apply(distances, 2, function(d) compute_norm(sort(d)[neighbors]))
  local_scale <- local_scale / sqrt(length(neighbors))
  trials <- lapply(c(0.25, 0.35, 0.6), function(factor) {
    compute_diffusion(factor * local_scale, distances, weights)
  })
  second_scales <- vapply(trials, function(trial) c(trial$scales, 0)[2], 0)
  best <- trials[[which.min(second_scales)]]
  is_ambiguous <- min(second_scales) > 0.25 && length(weights) >= 30
  split <- if (is_ambiguous) find_binary_component(distances, weights)
  if (is.null(split)) {
    return(best)
  }
  list(
    scores = cbind(split, best$scores),
    scales = c(1, 0.3 * best$scales),
    bandwidths = local_scale / 4
  )
}

# The components are the slowest-decaying eigenvectors of a random walk on the landmarks.
compute_diffusion <- function(bandwidths, distances, weights) {
  affinity <- compute_walk_affinity(bandwidths, distances, weights)
  root <- sqrt(rowSums(affinity))
  # Deflation moves the uninformative constant eigenvector to the end of the spectrum.
  decomposition <- eigen(affinity / outer(root, root) - 3 * outer(root, root), symmetric = TRUE)
  values <- pmax(decomposition$values, 1e-9)
  kept <- union(1, which(values > 1e-9))
  scores <- standardize_scores(decomposition$vectors[, kept, drop = FALSE] / root, weights)
  # Downweight components that are localized on a few rows, such as outliers.
  support <- colSums(abs(scores) * weights)
  scales <- support * values[kept] / sqrt(1 - values[kept])
  order <- order(scales, decreasing = TRUE)
  list(
    scores = scores[, order, drop = FALSE],
    scales = scales[order] / max(scales),
    bandwidths = bandwidths
  )
}

# Returns the joint probability of each pair of landmarks in one step of the random walk.
compute_walk_affinity <- function(bandwidths, distances, weights) {
  ratio <- pmin(distances / bandwidths, 1e100)
  affinity <- exp(-ratio * t(ratio) / 2)
  # Cap self-affinity at that of the nearest neighbor, or an isolated landmark would be a perfect
  # cluster.
  diag(affinity) <- 0
  diag(affinity) <- apply(affinity, 2, max)
  if (max(affinity) < 1e-100) {
    abort("`bandwidth` is so narrow that no row has a neighbor. Choose a wider one.")
  }
  if (min(affinity) > 1 - 1e-4 && length(weights) > 2) {
    abort("`bandwidth` is so wide that all rows are equally similar. Choose a narrower one.")
  }
  normalized <- weights / sqrt(pmax(colSums(affinity * weights), 1e-200))
  # A weak uniform affinity keeps small disconnected fragments from outranking real clusters.
  joint <- proportions(affinity * outer(normalized, normalized))
  proportions(joint + 1e-4 * outer(weights, weights))
}

# A narrow kernel cannot separate clusters whose internal holes are as wide as the space between
# them. The leading components of a wide kernel contain the separation, but mixed with other
# directions. Returns a linear combination of them that is nearly two-valued, or NULL if none is.
find_binary_component <- function(distances, weights) {
  root <- sqrt(weights)
  affinity <- exp(-(distances / stats::median(distances))^2 / 2)
  means <- colSums(affinity * weights)
  centered <- affinity - outer(means, means, "+") + sum(means * weights)
  basis <- eigen(centered * outer(root, root), symmetric = TRUE)$vectors[, 1:5] / root
  combinations <- basis
  for (iteration in 1:10) {
    sides <- apply(combinations, 2, binarize_scores, weights)
    combinations <- basis %*% crossprod(basis, sides * weights)
  }
  explained <- colSums(combinations^2 * weights)
  best <- which.max(explained)
  if (isTRUE(explained[best] > 0.93)) {
    standardize_scores(combinations[, best, drop = FALSE], weights)
  }
}

# Returns the standardized two-valued vector that best approximates `x`, with at least 10% of the
# weight on each side.
binarize_scores <- function(x, weights) {
  order <- order(x)
  below <- cumsum(weights[order])
  gain <- cumsum((x * weights)[order])^2 / (below * (1 - below))
  cut <- which.max(ifelse(abs(below - 0.5) <= 0.4, gain, -1))
  standardize_scores(cbind(order(order) > cut), weights)
}

standardize_scores <- function(x, weights) {
  x <- x - rep(colSums(x * weights), each = length(weights))
  x / rep(sqrt(colSums(x^2 * weights)), each = length(weights))
}
