/* Seeded rows and codes that stress a low-precision search. */
#ifndef SOM_EDGE_CASES_H
#define SOM_EDGE_CASES_H

#include <stdbool.h>

typedef enum {
  UNIFORM,
  NEAR_TIES,
  DUPLICATES,
  SMALL_INTEGERS,
  LARGE_OFFSET,
  OUTLIERS,
  UNEQUAL_SCALES,
  DISTANT_ROWS,
  HUGE_VALUES,
  TINY_VALUES,
  EDGE_CASE_KIND_COUNT
} edge_case_kind;

typedef struct {
  edge_case_kind kind;
  int row_count, unit_count, column_count;
  bool has_missing;
  double *values; /* [row_count][column_count] */
  double *codes;  /* [unit_count][column_count] */
  double rescale; /* a power of two that keeps the squared differences in range */
} edge_case;

/* Fills in `values`, `codes` and `rescale`. The caller allocates the arrays. */
void generate_edge_case(edge_case *test);

#endif
