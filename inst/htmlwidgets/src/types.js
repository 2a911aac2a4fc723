// The data that R/render-widget.R sends. Indices are 0-based, and a missing value is null.

/**
 * @typedef {object} Page
 * @property {string} title
 * @property {Panel} grid
 * @property {Panel | null} world Countries or regions, whose shapes represent rows.
 * @property {View[]} views
 * @property {number} initialView
 * @property {Assignment[]} assignments The map's own, then one per feature map of images.
 * @property {Clusters | null} clusters
 * @property {ProfileVariable[]} profile
 * @property {Rows} rows
 * @property {CrosstalkGroup | null} crosstalk
 */

/**
 * @typedef {object} Panel
 * @property {[number, number]} xlim
 * @property {[number, number]} ylim
 * @property {(ShapeLayer | TextLayer)[]} layers
 * @property {Caption[]} captions The titles of a grid's slices.
 */

/** @typedef {{text: string, x: number, y: number}} Caption */

/**
 * @typedef {object} ShapeLayer
 * @property {"polygons" | "points" | "paths"} kind
 * @property {(number | null)[]} x A null ends each polygon or path.
 * @property {(number | null)[]} y
 * @property {number} radius
 * @property {string | null} fill The color of shapes without a unit.
 * @property {string | null} stroke
 * @property {number} width
 * @property {boolean} dashed
 * @property {(number | null)[]} [unit]
 * @property {(number | null)[]} [row]
 * @property {(string | null)[]} [name] Of the country or region.
 * @property {boolean[]} [uncertain] Whether most values of the row are missing.
 */

/**
 * @typedef {object} TextLayer See ?som_scene.
 * @property {"text"} kind
 * @property {number[]} x
 * @property {number[]} y
 * @property {number[]} unit
 * @property {string[][]} labels
 * @property {number[]} total
 * @property {TextBox} room
 */

/** @typedef {{width: number, height: number, side: number}} TextBox */

/**
 * @typedef {object} View One coloring of the units.
 * @property {string} name
 * @property {string} group Its section of the menu.
 * @property {string} title
 * @property {string} subtitle
 * @property {Legend} legend
 * @property {string[]} colors
 * @property {string[]} textColors The color that contrasts with each of `colors`.
 * @property {number[]} fill Each unit's index into `colors`.
 * @property {Value[] | null} value
 * @property {number} assignment An index into the page's `assignments`.
 * @property {number} [column] The index of the column with the rows' own values.
 * @property {(number | null)[]} [pictureRows] The row whose thumbnail each unit shows.
 * @property {number} [pictureSize]
 * @property {Caption[]} [captions] The names of the clusters.
 */

/** @typedef {number | string | null} Value */

/**
 * @typedef {object} Legend
 * @property {string} title
 * @property {Ramp | null} ramp
 * @property {{label: string, fill: string, mark: string}[]} keys
 */

/**
 * @typedef {object} Ramp
 * @property {string[]} colors
 * @property {[number, number]} limits
 * @property {number[]} breaks
 * @property {string[]} labels
 * @property {[boolean, boolean]} beyond Whether values exceed each limit.
 */

/**
 * @typedef {object} Assignment Of rows to the units of one map.
 * @property {(number | null)[]} unit Of each listed row.
 * @property {number[]} counts The rows of each unit, listed or not.
 * @property {string} code R code for all rows of a selection, with "%s" for its unit numbers.
 */

/**
 * @typedef {object} Clusters
 * @property {string[]} names
 * @property {string[]} colors
 * @property {number[]} ofUnit
 * @property {string} code As in an Assignment, with "%s" for cluster numbers.
 */

/**
 * @typedef {object} ProfileVariable
 * @property {string} name
 * @property {(number | null)[]} means Per unit.
 * @property {number[] | null} weights Of each mean, if they differ from the row counts.
 * @property {number} overall
 * @property {number} deviation The standard deviation of all rows.
 */

/**
 * @typedef {object} Rows The listed rows, which may be a sample.
 * @property {number} total The count of all rows.
 * @property {number[]} number Each row's 1-based number in the data.
 * @property {string[] | null} label
 * @property {string} labelName
 * @property {Column[]} columns
 * @property {string | null} note Explains columns that are absent.
 * @property {(string | null)[]} [location] The name of each row's country or region.
 * @property {string[][]} [aliases] Normalized names of each row's country.
 * @property {(string | null)[]} [pictures] Data URIs.
 * @property {string} [texts] A compressed string[].
 * @property {string} [index] A compressed TermIndex.
 */

/** @typedef {{name: string, values: Value[], role?: string}} Column */

/**
 * @typedef {object} TermIndex See R/plot-explore-documents.R.
 * @property {string} language
 * @property {string[]} stopWords
 * @property {string[]} terms
 * @property {string[]} words Those that differ from their term.
 * @property {number[]} wordTerms
 * @property {number[]} idf
 * @property {number[]} termCounts The number of distinct terms in each document.
 * @property {number[]} termSteps Differences between consecutive term indices in a document.
 * @property {number[]} frequencies Proportional to log(1 + count) within a document.
 * @property {number[]} scales The factor that normalizes each document's scores.
 * @property {number[]} topicTerms
 * @property {number[]} topics Integers, as `topicTerms` by topics in row-major order.
 * @property {number[]} topicScales The factor of each row of `topics`.
 * @property {number} topicEmphasis
 */

/**
 * @typedef {object} CrosstalkGroup
 * @property {string} name
 * @property {string[]} keys Of all rows, listed or not.
 * @property {(number | null)[]} unit Of all rows.
 */

export {};
