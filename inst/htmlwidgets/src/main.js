// The htmlwidgets binding, and the entry point of the bundle.

import { Explorer } from "./explorer.js";
import { linkToCrosstalk, linkToShiny } from "./links.js";
import { loadModel } from "./load.js";

/** @import {Page} from "./types.js" */

const WIDGET_NAME = "somatlas";

/**
 * saveWidget() titles a page with the widget's name by default, and may declare no language.
 * @param {Page} page
 */
function describeStandalonePage(page) {
  if (!document.getElementById("htmlwidget_container")) return;
  if (["", WIDGET_NAME].includes(document.title)) document.title = page.title;
  document.documentElement.lang ||= "en";
}

HTMLWidgets.widget({
  name: WIDGET_NAME,
  type: "output",
  factory(host) {
    /** @type {Page | undefined} */
    let latestPage;
    /** @type {(() => void) | null} */
    let unlinkCrosstalk = null;
    return {
      async renderValue(page) {
        latestPage = page;
        const model = await loadModel(page);
        if (page !== latestPage) return;
        const explorer = new Explorer(model);
        Object.assign(host, { explorer }).replaceChildren(explorer.element);
        describeStandalonePage(page);
        if (HTMLWidgets.shinyMode) linkToShiny(model, host.id);
        unlinkCrosstalk?.();
        unlinkCrosstalk = page.crosstalk && linkToCrosstalk(model, page.crosstalk);
      },
      // Each panel observes its own size.
      resize() {},
    };
  },
});
