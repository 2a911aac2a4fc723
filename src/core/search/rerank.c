#include "search/rerank.h"

#include <math.h>
#include <string.h>

#include "search/exact-ranking.h"

enum { MIN_QUEUE_CAPACITY = 3072 };

som_reranker som_new_reranker(const som_context *context, const som_rerank_input *input,
                              int block_size) {
  const som_table *table = input->table;
  const int k = input->out->k;
  const size_t row_count = (size_t)block_size;
  /* The k candidates of every row fill at most half of the queue. */
  const int capacity = som_max(MIN_QUEUE_CAPACITY, 2 * k * block_size);
  const size_t max_length = (size_t)capacity + (size_t)som_count_selectable(context->kernel);
  const bool angular = som_is_angular(&table->metric);
  return (som_reranker){
      .input = *input,
      .reads_in_place = !angular && som_is_contiguous(table),
      .queue = som_allocate(context, max_length, sizeof(som_candidate)),
      .spare_queue = som_allocate(context, max_length, sizeof(som_candidate)),
      .queue_capacity = capacity,
      .rankings = som_new_rankings(context, block_size, k),
      .accepted_units = som_allocate(context, row_count, sizeof(int)),
      .candidate_counts = som_allocate(context, row_count, sizeof(int)),
      .bmu_thresholds = som_allocate(context, row_count, sizeof(float)),
      .evaluator =
          angular ? som_new_evaluator(context, &table->metric, table->column_count, 1) : NULL,
      .pairs = som_allocate(context, SOM_PAIRS_PER_BATCH, sizeof(som_distance_pair)),
      .dequantized_row = som_allocate(context, (size_t)table->column_count, sizeof(double)),
  };
}

void som_reset_reranker(som_reranker *reranker, const som_row_block *block, bool loaded,
                        const som_quantized_table *quantized) {
  reranker->block = *block;
  reranker->loaded = loaded;
  reranker->quantized = *quantized;
  reranker->queue_length = 0;
  for (int i = 0, row_count = block->row_count; i < row_count; i++) {
    reranker->rankings[i].count = 0;
    reranker->accepted_units[i] = SOM_NO_UNIT;
  }
}

static bool needs_only_bmus(const som_reranker *reranker) {
  return reranker->input.out->k == 1 && !reranker->input.out->distance;
}

/* Sorts the queue by row with a counting sort, and sets `candidate_counts`. */
static void sort_queue(som_reranker *reranker) {
  const int length = reranker->queue_length, row_count = reranker->block.row_count;
  som_candidate *queue = reranker->queue, *sorted = reranker->spare_queue;
  int *counts = memset(reranker->candidate_counts, 0, (size_t)row_count * sizeof *counts);
  for (int i = 0; i < length; i++) counts[queue[i].row]++;
  for (int row = 0, start = 0; row < row_count; row++) {
    const int count = counts[row];
    counts[row] = start;
    start += count;
  }
  for (int i = 0; i < length; i++) sorted[counts[queue[i].row]++] = queue[i];
  for (int row = row_count - 1; row > 0; row--) counts[row] -= counts[row - 1];
  reranker->queue = sorted;
  reranker->spare_queue = queue;
}

/* For k = 1 without distances: a row's only candidate is its BMU. This loop and the next are
 * branchless, because their conditions are unpredictable. */
static void accept_sole_candidates(som_reranker *reranker) {
  int kept_count = 0;
  for (int i = 0; i < reranker->queue_length; i++) {
    const som_candidate candidate = reranker->queue[i];
    const int row = candidate.row;
    const int accept =
        (reranker->candidate_counts[row] == 1) & (reranker->rankings[row].count == 0);
    reranker->accepted_units[row] +=
        accept * (som_get_point_unit(reranker, candidate.point) - SOM_NO_UNIT);
    reranker->queue[kept_count] = candidate;
    kept_count += !accept;
  }
  reranker->queue_length = kept_count;
}

/* For k = 2: if a row has only two candidates, one that cannot be the BMU is second. */
static void accept_second_units(som_reranker *reranker) {
  int kept_count = 0;
  for (int i = 0; i < reranker->queue_length; i++) {
    const som_candidate candidate = reranker->queue[i];
    const int row = candidate.row;
    const int accept = (reranker->candidate_counts[row] == 2) &
                       (reranker->rankings[row].count == 0) &
                       (candidate.upper < reranker->bmu_thresholds[row]);
    reranker->accepted_units[row] +=
        accept * (som_get_point_unit(reranker, candidate.point) - SOM_NO_UNIT);
    reranker->queue[kept_count] = candidate;
    kept_count += !accept;
  }
  reranker->queue_length = kept_count;
}

/* Fills `dequantized_row`, and returns a bound on its distance from the true row. */
static double dequantize_row(const som_reranker *reranker, int row_index) {
  const som_quantized_row *row = som_get_quantized_row(&reranker->quantized.rows, row_index);
  const int column_count = reranker->input.table->column_count;
  double *values = reranker->dequantized_row;
  reranker->input.kernel->dequantize_row(row, reranker->quantized.origin, column_count, values);
  const double norm = row->scale * (SOM_QUANTIZED_NORM + row->residual) + reranker->origin_norm;
  for (int j = 0; row->observed_count < column_count && j < column_count; j++) {
    if (som_is_missing(som_get_missing_mask(row, column_count), j)) values[j] = NAN;
  }
  return row->scale * (row->residual + 0.01) + norm * 0x1p-50;
}

/* For k = 1: compares each of a row's candidates with the best so far, and drops the provably
 * farther one. Returns how many it has written to `out`, which may be at or before `candidates`.
 *
 * A row's quantization error e changes the difference of its squared distances to codes a and b by
 * at most 2 |e| |a - b|, which is far less than the filter's bound. That decides most rows without
 * loading them, which costs a cache miss per column. */
static int prune_row_candidates(const som_reranker *reranker, const som_candidate *candidates,
                                int count, som_candidate *out) {
  const som_table *table = reranker->input.table;
  const int column_count = table->column_count;
  const double absolute_error = 4 * som_get_angular_error(&table->metric, column_count) + 1e-270;
  som_candidate best = candidates[0];
  const double row_error = dequantize_row(reranker, best.row);
  int kept_count = 0;
  for (int i = 1; i < count; i++) {
    const som_candidate other = candidates[i];
    const som_code_comparison squared = reranker->input.kernel->compare_codes(
        reranker->dequantized_row, som_get_point(reranker, best.point),
        som_get_point(reranker, other.point), column_count);
    const double total = squared.to_a + squared.to_b + row_error * row_error;
    const double error = 2.001 * row_error * sqrt(squared.between) +
                         total * (column_count + 8) * 0x1p-49 + absolute_error;
    const som_candidate pair[2] = {best, other};
    const bool is_nearer = squared.to_b < squared.to_a;
    best = pair[is_nearer];
    out[kept_count] = pair[!is_nearer];
    kept_count += !(fabs(squared.to_b - squared.to_a) > error);
  }
  out[kept_count] = best;
  return kept_count + 1;
}

static void prune_candidate_pairs(som_reranker *reranker) {
  const double *origin = reranker->quantized.origin;
  reranker->origin_norm = 0;
  for (int k = 0; k < reranker->input.table->column_count; k++)
    reranker->origin_norm += fabs(origin[k]);
  som_candidate *queue = reranker->queue;
  int kept_count = 0;
  for (int i = 0; i < reranker->queue_length;) {
    int *row_count = &reranker->candidate_counts[queue[i].row];
    const int count = *row_count;
    *row_count = prune_row_candidates(reranker, queue + i, count, queue + kept_count);
    kept_count += *row_count;
    i += count;
  }
  reranker->queue_length = kept_count;
}

som_candidate *som_reserve_candidates(som_reranker *reranker) {
  if (reranker->queue_length > reranker->queue_capacity) {
    sort_queue(reranker);
    som_flush_queue(reranker);
  }
  return reranker->queue + reranker->queue_length;
}

void som_record_queries(som_reranker *reranker, const som_queries *queries) {
  for (int lane = 0; queries->k == 2 && lane < reranker->input.kernel->lane_count; lane++) {
    if (som_is_inactive(queries, lane)) continue;
    reranker->bmu_thresholds[queries->rows[lane]] =
        queries->top_bounds[lane] - queries->margin[lane];
  }
}

void som_enqueue_candidates(som_reranker *reranker, const som_queries *queries,
                            const som_bounds *bounds) {
  som_record_queries(reranker, queries);
  for (int slot = 0; slot < bounds->count; slot += SOM_SELECTED_SLOTS) {
    som_candidate *out = som_reserve_candidates(reranker);
    const int count =
        reranker->input.kernel->select_candidates(bounds, slot, queries, queries->rows, out);
    /* Every usable row has a candidate, so this many candidates are one for each. */
    const bool are_bmus = needs_only_bmus(reranker) && bounds->count <= SOM_SELECTED_SLOTS &&
                          count == queries->active_count;
    for (int i = 0; are_bmus && i < count; i++)
      reranker->accepted_units[out[i].row] = som_get_point_unit(reranker, out[i].point);
    if (!are_bmus) reranker->queue_length += count;
  }
}

static double get_observed_fraction(const som_table *table, const som_quantized_row *row) {
  const som_metric *metric = &table->metric;
  const int column_count = table->column_count;
  if (row->observed_count == column_count) return 1;
  if (row->observed_count == SOM_UNUSABLE) return SOM_UNUSABLE;
  /* An angular row is complete here. It is quantized as all missing if it has no unit vector. */
  if (!som_is_euclidean(metric)) return 1;
  if (!metric->column_weights) return (double)row->observed_count / column_count;
  const uint32_t *mask = som_get_missing_mask(row, column_count);
  double observed_weight = 0;
  for (int j = 0; j < column_count; j++) {
    if (!som_is_missing(mask, j)) observed_weight += metric->column_weights[j];
  }
  return observed_weight / som_sum_column_weights(metric, 0, column_count);
}

/* Writes the units one rank at a time. */
static void write_units(const som_reranker *reranker) {
  const som_search_output *out = reranker->input.out;
  const som_ranking *rankings = reranker->rankings;
  const int row_count = reranker->block.row_count, k = out->k;
  for (int i = 0; k > 2 && i < row_count; i++) som_sort_ranking(&rankings[i]);
  for (int rank = 0; rank < k; rank++) {
    int *units = out->units[rank] + reranker->block.first_row;
    /* A rank without an exact distance either is the accepted k-th unit, or has no unit. */
    for (int i = 0; i < row_count; i++) {
      const int accepted = rank == k - 1 ? reranker->accepted_units[i] : SOM_NO_UNIT;
      units[i] = rank < rankings[i].count ? rankings[i].neighbors[rank].unit : accepted;
    }
  }
}

static void write_distances(const som_reranker *reranker) {
  const som_search_output out = *reranker->input.out;
  if (!out.distance && !out.observed_fraction) return;
  for (int i = 0; i < reranker->block.row_count; i++) {
    const int row = reranker->block.first_row + i;
    const double observed_fraction = get_observed_fraction(
        reranker->input.table, som_get_quantized_row(&reranker->quantized.rows, i));
    if (out.observed_fraction) out.observed_fraction[row] = observed_fraction;
    if (!out.distance) continue;
    const som_ranking *ranking = &reranker->rankings[i];
    if (ranking->count == 0) {
      out.distance[row] = NAN;
    } else if (reranker->evaluator) {
      out.distance[row] = ranking->neighbors[0].distance.value;
    } else {
      out.distance[row] = som_finalize_euclidean(ranking->neighbors[0].distance, observed_fraction);
    }
  }
}

void som_rerank_candidates(som_reranker *reranker) {
  sort_queue(reranker);
  if (reranker->input.out->k == 2) {
    accept_second_units(reranker);
  } else if (needs_only_bmus(reranker)) {
    accept_sole_candidates(reranker);
    if (!reranker->loaded) {
      prune_candidate_pairs(reranker);
      accept_sole_candidates(reranker);
    }
  }
  som_flush_queue(reranker);
  write_units(reranker);
  write_distances(reranker);
}
