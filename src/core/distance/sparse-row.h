/* Distances from sparse rows, in time proportional to their stored entries.
 *
 * Each code's distance from a row of zeros is precomputed as a total over all columns. A row then
 * needs a correction only in the columns of its entries. That subtraction can cancel digits, so it
 * yields bounds (distance/sparse-bounds.h) rather than exact distances. */
#ifndef SOM_SPARSE_ROW_H
#define SOM_SPARSE_ROW_H

#include "distance/evaluator.h"

/* Each code's totals over one layer's columns, indexed by som_reduction: the reduction against a
 * row of zeros, or for SOM_SUM_PRODUCTS a row of ones. */
typedef struct {
  double *by_reduction[4]; /* each [unit_count]; NULL if the layer's metric does not need it */
} som_code_totals;

typedef struct {
  som_code_view columns;
  som_code_totals *totals; /* [layer_count] */
  bool maxima_exact;       /* if false, the SOM_MAX_ABSOLUTE totals are only upper bounds */
} som_sparse_codes;

/* A sparse row's stored entries in one layer. */
typedef struct {
  som_entries values;  /* those that are not missing, scaled */
  som_entries missing; /* column indexes only */
  som_entries stored;  /* the column indexes of both */
} som_sparse_layer;

/* One thread's scratch memory. It holds one row at a time. */
typedef struct {
  som_evaluator *evaluator;
  const som_table *table;
  int row;                          /* the index of the current row */
  som_sparse_layer *layers;         /* [layer_count] */
  double *layer_weights;            /* [layer_count]: the sum of each layer's column weights */
  int *columns, *missing_columns;   /* [column_count]: storage for `layers` */
  double *values;                   /* [column_count]: storage for `layers` */
  double *dense;                    /* [column_count]: scratch for the row with its zeros */
  double *lower, *estimate, *upper; /* [unit_count]: see som_bound_distances() */
} som_sparse_workspace;

/* Returns a workspace for the rows of `table` and up to `unit_count` codes. */
som_sparse_workspace *som_new_sparse_workspace(const som_context *context, const som_table *table,
                                               int unit_count);

/* Returns `columns` with their totals in the metric of the workspace's table. */
som_sparse_codes som_new_sparse_codes(const som_context *context,
                                      const som_sparse_workspace *workspace, som_code_view columns);

/* Recomputes `codes->totals` from `codes->columns`. */
void som_compute_totals(const som_sparse_workspace *workspace, som_sparse_codes *codes);

/* Computes the contribution of some columns to each code's total.
 *
 *   entries  in   only the column indexes are read
 *   out      out  [codes->unit_count] */
void som_reduce_columns(const som_evaluator *evaluator, som_reduction kind, som_entries entries,
                        const som_code_view *codes, double *out);

/* Makes `row` of the table the current row, and fills `workspace->layers`. */
void som_set_sparse_row(som_sparse_workspace *workspace, int row);

#endif
