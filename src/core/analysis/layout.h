/* Deterministic layouts of units in the plane. Both functions refine `positions`, [unit_count][2],
 * in place and in the order of the units. */
#ifndef SOM_LAYOUT_H
#define SOM_LAYOUT_H

#include "analysis/shortest-paths.h"

/* Performs `sweep_count` sweeps of stress majorization. The stress of a unit is the sum over its
 * edges of (distance / length - 1)^2. Edges whose length is not positive are ignored. */
void som_reduce_stress(const som_context *context, const som_unit_graph *graph, int sweep_count,
                       double *positions);

/* Moves apart the units that are less than 1 apart, for at most `sweep_count` sweeps over all
 * pairs. If any remain, it then enlarges the whole layout until none does. */
void som_separate_units(const som_context *context, int unit_count, int sweep_count,
                        double *positions);

#endif
