/* Weighted k-means in Euclidean space, by Hartigan's method. */
#ifndef SOM_KMEANS_H
#define SOM_KMEANS_H

#include "base/context.h"

typedef struct {
  int point_count, column_count;
  const double *points;  /* [point_count][column_count], with squares that do not overflow */
  const double *weights; /* [point_count], positive */
} som_weighted_points;

/* Runs k-means from `start_count` k-means++ starts, and keeps the partition with the lowest sum of
 * squares. The starts come from a private generator with a fixed seed. No cluster is empty.
 *
 *   cluster_count  in   from 1 to point_count
 *   clusters       out  [point_count] */
void som_run_kmeans(const som_context *context, const som_weighted_points *points,
                    int cluster_count, int start_count, int *clusters);

#endif
