/* Online steps in blocks of SOM_BLOCK_STEPS, for Euclidean distance on complete dense rows.
 *
 * A step is fastest if it does not read the codebook. So a block's rows are multiplied with all
 * codes at once, in float32, and each step updates those dot products instead of the codes. The
 * codebook is updated afterward, by the same operations as in single steps. A BMU is predicted
 * only if its score exceeds all others by more than the rounding error, so blocking changes no
 * result. */
#ifndef SOM_BLOCKED_UPDATE_H
#define SOM_BLOCKED_UPDATE_H

#include "data/table.h"
#include "kernels/kernel.h"

typedef struct som_blocked_updater som_blocked_updater;

/* Returns an updater for `codes`, which som_flush_updates() modifies in place.
 *
 *   table       in  the training rows, whose center becomes the origin of the float32 copies
 *   sequential  in  if false, all BMUs of a block refer to the codes at som_begin_block() */
som_blocked_updater *som_new_blocked_updater(const som_context *context, const som_table *table,
                                             som_codebook codes, bool sequential);

/* Allocates the float32 copies of `row_count` rows, one element per block. */
som_float_rows *som_new_float_rows(const som_context *context, const som_blocked_updater *self,
                                   int row_count);

/* Converts rows to float32. It may run on another thread while steps use other rows.
 *
 *   rows  in   column-major, one row per unit; each column is padded to whole blocks
 *   out   out  one element per block */
void som_convert_rows(const som_blocked_updater *self, som_codebook rows, som_float_rows *out);

/* Refreshes the float32 codes. Call it first, and after any other change to the codebook. */
void som_convert_codes(som_blocked_updater *self);

/* Prepares steps [first_step, end_step) of a block. No update may be pending. */
void som_begin_block(som_blocked_updater *self, const som_float_rows *rows, int first_step,
                     int end_step);

/* Returns the BMU of `step`, or -1 if it is ambiguous in float32. Sequential steps start at 0,
 * and each calls this and then som_defer_update(). */
int som_predict_bmu(const som_blocked_updater *self, int step);

/* Records the update of `step`. If steps are sequential, the mask's update weights must be in
 * [0, rate], and `rate` at most 1. */
void som_defer_update(som_blocked_updater *self, int step, const som_mask *mask, double rate);

/* Applies the pending updates to the codebook.
 *
 *   rows  in  [SOM_BLOCK_STEPS][column_count]: the block's rows */
void som_flush_updates(som_blocked_updater *self, const double *rows);

#endif
