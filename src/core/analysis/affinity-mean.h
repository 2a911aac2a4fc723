/* The extension of kernel PCA from its landmarks to any row. */
#ifndef SOM_AFFINITY_MEAN_H
#define SOM_AFFINITY_MEAN_H

#include "distance/evaluator.h"

typedef struct {
  const double *points;      /* [count][column_count] */
  const double *weights;     /* [count]: the fraction of the rows that each represents */
  const double *bandwidths;  /* [count] */
  const double *coordinates; /* [output_count][count] */
  int count, output_count;
} som_landmarks;

/* Maps each row to the mean of the landmarks' coordinates, weighted by their Gaussian affinities.
 * A row has the bandwidth of its nearest landmark.
 *
 *   out  out  [output_count][row_count]; NaN for a row that som_set_row() finds unusable */
void som_compute_affinity_means(const som_context *context, const som_table *table,
                                const som_landmarks *landmarks, double *out);

#endif
