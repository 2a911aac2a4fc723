/* Imputation: the values that a map predicts for a row, in observed and missing columns alike. */
#ifndef SOM_IMPUTE_H
#define SOM_IMPUTE_H

#include "data/table.h"
#include "grid/adjacency.h"

typedef struct {
  const double *codes;  /* [unit_count][column_count] */
  const double *priors; /* [unit_count], positive */
  int unit_count;
  double rms_distance; /* the root mean square distance from a row to its BMU */
  double temperature;  /* larger values give distant units more weight */

  /* A factor model of the residuals (row minus weighted mean of the codes). Divided by its column's
   * standard deviation, a residual is a linear combination of the factors plus noise. The loadings
   * are whitened: the ridge regression of a complete row has the identity as its normal matrix. */
  const double *std_deviations; /* [column_count] */
  const double *loadings;       /* [column_count][factor_count] */
  int factor_count;
} som_imputer;

/* What is known of each row of a table, and which of its values to estimate. */
typedef struct {
  som_adjacency nearest;            /* each row's nearest units, in order; -1 if it is unusable */
  const double *distances;          /* [row_count][nearest.slot_count] */
  const double *observed_fractions; /* [row_count] */
  const int *starts;                /* [row_count + 1]: each row's range in `columns` */
  const int *columns;
} som_imputation_query;

/* Estimates values as a mean of the nearest codes, weighted by their proximity, plus the residuals
 * that the factor model infers from the observed columns. The cost for a sparse row is proportional
 * to its stored entries.
 *
 *   out  out  one value per element of `query->columns`; NaN in an unusable row */
void som_impute(const som_context *context, const som_table *table, const som_imputer *model,
                const som_imputation_query *query, double *out);

#endif
