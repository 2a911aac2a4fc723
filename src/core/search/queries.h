/* The rows that the candidate filter scores together, one per SIMD lane. */
#ifndef SOM_QUERIES_H
#define SOM_QUERIES_H

#include "kernels/kernel.h"
#include "search/filter.h"

/* Returns zeroed queries for the `k` nearest points of rows with `column_count` columns. */
som_queries *som_new_queries(const som_context *context, int column_count, int k, bool has_missing);

/* A block of rows, in the order in which to load them. */
typedef struct {
  const som_kernel *kernel;
  const som_normalization *normalization;
  float max_residual; /* of the panels that the rows will be scored on */
  som_quantized_rows rows;
  const int *order; /* [row_count], or NULL for ascending order */
  int row_count;
} som_query_source;

/* Starts queries for the rows from position `first` on. Lanes beyond the last row, and those of
 * unusable rows, are inactive. */
void som_load_queries(const som_query_source *source, int first, som_queries *queries);

/* As som_load_queries(), but sets neither `pairs` nor the missing columns. */
void som_init_queries(const som_query_source *source, int first, som_queries *queries);

/* Discards the lower bounds that the queries have recorded in `top_bounds`. */
void som_clear_top_bounds(const som_kernel *kernel, const som_queries *queries);

static inline bool som_is_inactive(const som_queries *queries, int lane) {
  return queries->threshold[lane] == SOM_HUGE_SCORE;
}

/* Each lane's own index, for select_candidates(). */
static const int SOM_LANE_INDEXES[SOM_MAX_LANES] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                    8, 9, 10, 11, 12, 13, 14, 15};

#endif
