// Shares one Chromium among the tests of the importing file.

import { after } from "node:test";
import { ExplorerPage, getPageUrl, launchChromium } from "./browser.js";

export const browser = await launchChromium();
after(() => browser.close());

export function openPage(name, viewport) {
  return ExplorerPage.open(browser, getPageUrl(name), viewport);
}
