// Opens each HTML page in headless Chromium, from a local file, as a reader would.
// Usage: node check.js CRONAUDIT CHROMIUM [FOLDER FOR SCREENSHOTS]

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {{ name: string, words: string[], check?: (page: Page) => Promise<void> }} Report */

const MARKUP = "<script>";
const SAMPLE = fileURLToPath(new URL("../../sample_data/hermes", import.meta.url));
const SCREENS = /** @type {const} */ ({
  light: { colorScheme: "light", viewport: { width: 1280, height: 900 } },
  dark: { colorScheme: "dark", viewport: { width: 1280, height: 900 } },
  phone: { colorScheme: "light", viewport: { width: 375, height: 720 } },
});

/** @type {Report[]} */
const REPORTS = [
  { name: "audit", words: ["audit"], check: opensEvidence },
  { name: "replay", words: ["replay"], check: drawsNotices },
  { name: "tune", words: ["tune", "--metric", "bad", "--above", "0"], check: drawsFrontier },
];

/**
 * A copy of the sample in which every job's name begins with markup.
 * @param {string} folder
 */
function homeWithMarkup(folder) {
  const home = path.join(folder, "home");
  fs.cpSync(SAMPLE, home, { recursive: true });
  const file = path.join(home, "cron/jobs.json");
  /** @type {{ jobs: { name: string }[] }} */
  const list = JSON.parse(fs.readFileSync(file, "utf8"));
  list.jobs.forEach((job, index) => (job.name = index === 0 ? MARKUP : `${MARKUP}${job.name}`));
  fs.writeFileSync(file, JSON.stringify(list));
  return home;
}

/**
 * A cell opens its evidence by click and by keyboard, and Escape closes it.
 * @param {Page} page
 */
async function opensEvidence(page) {
  const panel = page.locator(":popover-open");
  const cell = page.locator(".row > button:has(.fault)").first();
  assert.equal(await panel.count(), 0, "evidence is open before any click");
  for (const open of [() => cell.click(), () => cell.press("Enter")]) {
    await open();
    assert.match(await panel.locator("cite").first().innerText(), /\.(db|md|log)/, "the evidence names no file");
    assert.match(await panel.innerText(), /cronaudit why \S+/);
    await page.keyboard.press("Escape");
    await panel.waitFor({ state: "detached" });
    assert.equal(await cell.and(page.locator(":focus")).count(), 1, "the cell did not get the focus back");
  }
}

/**
 * The metric, its threshold, a notice and an incident each take up room.
 * @param {Page} page
 */
async function drawsNotices(page) {
  for (const part of ["polyline.metric", "polyline.threshold", ".open", ".caught"]) {
    const box = await page.locator(`.plot ${part}`).first().boundingBox();
    assert.ok(box && box.width > 0, `${part} is not drawn`);
  }
}

/** @param {Page} page */
async function drawsFrontier(page) {
  assert.match((await page.locator(".plot .best title").textContent()) ?? "", /notices?, caught \d+ of \d+/);
  await drawsNotices(page);
}

/**
 * @param {Page} page
 * @param {string} file
 * @param {Report} report
 */
async function checkPage(page, file, report) {
  const url = pathToFileURL(file).href;
  /** @type {string[]} */
  const faults = [];
  page.on("console", (message) => message.type() === "error" && faults.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => faults.push(`error: ${error.message}`));
  page.on("request", (request) => request.url() !== url && faults.push(`request: ${request.url()}`));
  await page.goto(url);
  assert.ok((await page.locator("main").innerText()).includes(MARKUP), `no job shows as ${MARKUP}`);
  assert.equal(await page.locator("script").count(), 0, "the page holds a script");
  const spill = await page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);
  assert.equal(spill, 0, "the page is wider than the screen");
  await report.check?.(page);
  assert.deepEqual(faults, []);
}

const [binary, executablePath, screenshots] = process.argv.slice(2);
assert.ok(binary && executablePath, "usage: node check.js CRONAUDIT CHROMIUM [FOLDER FOR SCREENSHOTS]");
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "cronaudit-pages-"));
try {
  const common = ["--source", homeWithMarkup(folder), "--now", "latest", "--since", "all", "--no-archive"];
  for (const report of REPORTS) {
    const file = path.join(folder, `${report.name}.html`);
    execFileSync(binary, [...report.words, ...common, "--format", "html", "--output", file], { env: { HOME: folder } });
    for (const [screen, options] of Object.entries(SCREENS)) {
      console.log(`checking ${report.name}, ${screen}`);
      const page = await browser.newPage({ ...options, offline: true });
      await checkPage(page, file, report);
      if (screenshots) {
        await page.screenshot({ path: path.join(screenshots, `${report.name}-${screen}.png`), fullPage: true });
      }
      await page.close();
    }
  }
} finally {
  await browser.close();
  fs.rmSync(folder, { recursive: true });
}
