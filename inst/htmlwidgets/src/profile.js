// How the rows of some units differ from all rows, as som_profile() reports it for a group.

/** @import {ProfileVariable} from "./types.js" */

/**
 * Returns each variable's `mean` in `units` and its `effect` in standard deviations, largest effect
 * first. Variables that none of the rows has are omitted.
 * @param {ProfileVariable[]} variables
 * @param {Set<number>} units
 * @param {number[]} counts The rows of each unit.
 */
export function computeProfile(variables, units, counts) {
  return variables
    .map((variable) => {
      const weights = variable.weights ?? counts;
      let [sum, totalWeight] = [0, 0];
      for (const unit of units) {
        sum += weights[unit] * (variable.means[unit] ?? 0);
        totalWeight += weights[unit];
      }
      const mean = sum / totalWeight;
      return { variable, mean, effect: (mean - variable.overall) / variable.deviation };
    })
    .filter(({ effect }) => Number.isFinite(effect))
    .sort((a, b) => Math.abs(b.effect) - Math.abs(a.effect));
}
