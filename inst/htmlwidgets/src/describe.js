// Describes units, rows and selections in words.

import { formatCount, formatRVector, formatValue } from "./format.js";

/** @import {Model} from "./model.js" */
/** @import {Shape} from "./shapes.js" */

/**
 * @param {Model} model
 * @param {number} cluster
 */
export function describeCluster(model, cluster) {
  const name = model.page.clusters?.names[cluster] ?? "";
  return /^\d+$/.test(name) ? `Cluster ${name}` : name;
}

/**
 * @param {Model} model
 * @param {number} unit
 */
export function describeUnit(model, unit) {
  const { clusters } = model;
  return `Unit ${unit + 1}${clusters ? `, ${describeCluster(model, clusters.ofUnit[unit])}` : ""}`;
}

/**
 * Returns the clusters whose units are all selected.
 * @param {Model} model
 */
export function findSelectedClusters({ clusters, selection }) {
  if (!clusters || selection.kind === "rows") return [];
  const incomplete = new Set(clusters.ofUnit.filter((_, unit) => !selection.units.has(unit)));
  return [...clusters.names.keys()].filter((cluster) => !incomplete.has(cluster));
}

/**
 * Returns the selected clusters if they make up the whole selection, and otherwise null.
 * @param {Model} model
 */
function findEquivalentClusters(model) {
  const clusters = findSelectedClusters(model);
  const units = clusters.flatMap((cluster) => model.getClusterUnits(cluster));
  return units.length === model.selection.units.size ? clusters : null;
}

/**
 * Returns R code for all rows of the selected units, or "" if there is none.
 * @param {Model} model
 */
export function formatSelectionCode(model) {
  const clusters = findEquivalentClusters(model);
  if (model.clusters && clusters) return model.clusters.code.replace("%s", formatRVector(clusters));
  return model.assignment.code.replace("%s", formatRVector(model.selection.units));
}

/** @param {Model} model */
export function describeSelection(model) {
  const { kind, units, rows } = model.selection;
  if (kind === "rows")
    return `${formatCount(rows.length, "row")} in ${formatCount(units.size, "unit")}`;
  if (units.size === 1) return describeUnit(model, [...units][0]);
  const clusters = findEquivalentClusters(model);
  const unitCount = formatCount(units.size, "unit");
  if (!clusters) return unitCount;
  return `${clusters.map((cluster) => describeCluster(model, cluster)).join(", ")} (${unitCount})`;
}

/**
 * Returns the lines of a tooltip, which tell a row's own value from its unit's.
 * @param {Model} model
 * @param {Shape} shape
 */
export function describeShape(model, { unit, row, name }) {
  const { view } = model;
  if (unit === null) return [row === null ? (name ?? "") : model.getRowName(row), "No data"];
  const unitValue = view.value && formatValue(view.value[unit]);
  if (row === null) {
    const count = formatCount(model.assignment.counts[unit], "row");
    return [describeUnit(model, unit), count, ...(unitValue ? [`${view.name}: ${unitValue}`] : [])];
  }
  const ownValues = model.page.rows.columns[view.column ?? -1]?.values;
  return [
    model.getRowName(row),
    ...(ownValues ? [`${view.name}: ${formatValue(ownValues[row] ?? "missing")}`] : []),
    describeUnit(model, unit),
    ...(unitValue ? [`${view.name} of the unit: ${unitValue}`] : []),
  ];
}

/**
 * Counts the rows of the selection, and says if the page lists only some of them.
 * @param {Model} model
 */
export function describeRowCount({ selection: { kind, rows, total }, isSample }) {
  const count = formatCount(total, "row");
  if (kind === "rows") return isSample ? `${count} from this page's sample` : count;
  if (rows.length === total) return count;
  if (rows.length === 0) return `${count}, not listed in this page`;
  return `A sample of ${rows.length.toLocaleString("en-US")} of ${count}`;
}
