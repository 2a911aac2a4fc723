/* Dissimilarities from rows to landmarks. They have no mean that a code could be, so R converts
 * them to coordinates; see R/prep-relational.R. */
#ifndef SOM_DISSIMILARITY_H
#define SOM_DISSIMILARITY_H

#include "base/context.h"

typedef enum {
  /* Dynamic time warping: the lowest sum of absolute differences along a path, on which a diagonal
   * step counts twice. No value may be missing. */
  SOM_DTW,
  /* sum(|x - y|) / sum(x + y) over the columns that both rows have. It is 0 if all of those are 0,
   * and NaN if there are none. */
  SOM_BRAY_CURTIS,
  SOM_DISSIMILARITY_KIND_COUNT
} som_dissimilarity_kind;

typedef struct {
  som_dissimilarity_kind kind;
  int max_lag;             /* for SOM_DTW, the largest |i - j| on a path; 0 to column_count */
  const double *rows;      /* [row_count][column_count] */
  const double *landmarks; /* [landmark_count][column_count] */
  int row_count, landmark_count, column_count;
} som_dissimilarity_problem;

/* Computes the dissimilarity of every row to every landmark.
 *
 *   out  out  [landmark_count][row_count] */
void som_compute_dissimilarities(const som_context *context,
                                 const som_dissimilarity_problem *problem, double *out);

#endif
