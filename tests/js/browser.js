// Opens explorer pages in a real browser, and sends them real input events.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

export const PAGE_DIRECTORY = path.resolve("build/explorer");
export const DESKTOP = { width: 1440, height: 900 };
export const TABLET = { width: 768, height: 1024, isMobile: true, hasTouch: true };
export const PHONE = {
  width: 390,
  height: 844,
  isMobile: true,
  hasTouch: true,
  deviceScaleFactor: 2,
};

function findProgram(names) {
  const directories = process.env.PATH.split(path.delimiter);
  const file = names
    .flatMap((name) => directories.map((directory) => path.join(directory, name)))
    .find(existsSync);
  assert.ok(file, `None of ${names.join(", ")} is on the PATH.`);
  return file;
}

export function launchChromium() {
  return puppeteer.launch({
    executablePath: findProgram([
      "chromium",
      "chromium-browser",
      "google-chrome",
      "google-chrome-stable",
    ]),
    args: [
      "--disable-gpu",
      "--disable-component-update",
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    ],
  });
}

export function launchFirefox() {
  return puppeteer.launch({
    browser: "firefox",
    executablePath: findProgram(["firefox-esr", "firefox"]),
    timeout: 90_000,
  });
}

export function getPageUrl(name, directory = PAGE_DIRECTORY) {
  return pathToFileURL(path.join(directory, `${name}.html`)).href;
}

/** A tab with an explorer. Disposing of it fails if the page raised an error or used the network. */
export class ExplorerPage {
  problems = [];

  static async open(browser, url, viewport = DESKTOP) {
    const explorer = new ExplorerPage();
    const page = (explorer.page = await browser.newPage());
    const allowedPrefixes = [url, "data:", "blob:"];
    page.on("pageerror", (error) => explorer.problems.push(error.message));
    page.on("dialog", (dialog) => {
      explorer.problems.push(`Dialog: ${dialog.message()}`);
      dialog.dismiss();
    });
    page.on("request", (request) => {
      if (!allowedPrefixes.some((prefix) => request.url().startsWith(prefix)))
        explorer.problems.push(`Request: ${request.url()}`);
    });
    await page.setViewport(viewport);
    await page.goto(url);
    await page.waitForSelector(".som-surface");
    await explorer.waitForPaint();
    return explorer;
  }

  async [Symbol.asyncDispose]() {
    await this.page.close();
    assert.deepEqual(this.problems, []);
  }

  waitForPaint() {
    return this.page.evaluate(
      () => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))),
    );
  }

  getTexts(selector) {
    return this.page.$$eval(selector, (elements) => elements.map((element) => element.textContent));
  }

  async getText(selector) {
    return (await this.getTexts(selector)).join("\n");
  }

  /** Returns the text of each cell, by line, of the table inside `selector`. */
  getCells(selector) {
    return this.page.$$eval(`${selector} tr`, (lines) =>
      lines.map((line) => [...line.cells].map((cell) => cell.textContent)),
    );
  }

  getRowLabels() {
    return this.getTexts(".som-rows tbody th");
  }

  getSelectionTitle() {
    return this.getText(".som-selection [role=status]");
  }

  /** Scrolls to a 1-based unit number or a country's name, and returns its position in the viewport. */
  locate(target) {
    return this.page.$eval(
      ".somatlas",
      ({ explorer }, target) => {
        const panel = typeof target === "number" ? explorer.grid : explorer.world;
        const shape = panel.targets.find(({ unit, name }) => (name ?? unit + 1) === target);
        panel.surface.scrollIntoView({ block: "nearest" });
        const box = panel.surface.getBoundingClientRect();
        const [x, y] = panel.camera.toPixels(shape.x, shape.y);
        return [box.left + x, box.top + y];
      },
      target,
    );
  }

  getCamera(panelName = "grid") {
    return this.page.$eval(
      ".somatlas",
      ({ explorer }, panelName) => {
        const { zoom, centerX, centerY } = explorer[panelName].camera;
        return { zoom, centerX, centerY };
      },
      panelName,
    );
  }

  /** Returns the RGBA color at a point of the viewport, on canvas 0 (picture) or 2 (selection). */
  async getPixel([x, y], canvasIndex = 0) {
    await this.waitForPaint();
    return this.page.evaluate(
      (x, y, canvasIndex) => {
        const canvas = document
          .elementFromPoint(x, y)
          .closest(".som-surface")
          .querySelectorAll("canvas")[canvasIndex];
        const box = canvas.getBoundingClientRect();
        return [
          ...canvas
            .getContext("2d")
            .getImageData((x - box.left) * devicePixelRatio, (y - box.top) * devicePixelRatio, 1, 1)
            .data,
        ];
      },
      x,
      y,
      canvasIndex,
    );
  }

  async hover(target) {
    await this.page.mouse.move(...(await this.locate(target)));
  }

  async click(target) {
    await this.page.mouse.click(...(await this.locate(target)));
  }

  async tap(target) {
    await this.page.touchscreen.tap(...(await this.locate(target)));
    await this.waitForPaint();
  }

  clickButton(text) {
    return this.page.click(`.som-explorer button::-p-text(${text})`);
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  async withShift(action) {
    await this.page.keyboard.down("Shift");
    await action();
    await this.page.keyboard.up("Shift");
  }

  async chooseView(name) {
    const names = await this.getTexts(".som-menu option");
    assert.ok(names.includes(name), `No view is named ${name}.`);
    await this.page.select(
      ".som-menu",
      await this.page.$$eval(
        ".som-menu option",
        (options, index) => options[index].value,
        names.indexOf(name),
      ),
    );
    await this.waitForPaint();
  }

  /** Replaces the query, and returns the names of the listed matches. */
  async search(query) {
    await this.page.focus(".som-search");
    await this.page.$eval(".som-search", (input) => input.select());
    await this.page.keyboard.sendCharacter(query);
    return this.getTexts(".som-match b");
  }
}
