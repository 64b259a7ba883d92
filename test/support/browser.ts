import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, chromium } from "playwright-core";
import puppeteer from "puppeteer-core";
import { onTestFinished } from "vitest";

const onPath = (...names) =>
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find(existsSync);

/** Tests that need a browser show as skipped without it. */
export const CHROMIUM = onPath("chromium", "chromium-browser");
export const FIREFOX = onPath("firefox-esr", "firefox");

/** Through Puppeteer, since Playwright drives only its own build of Firefox. */
export async function openInFirefox(folder: string) {
  const browser = await puppeteer.launch({ browser: "firefox", executablePath: FIREFOX, timeout: 90_000 });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(String(error)));
  await page.goto(pathToFileURL(join(folder, "report.html")).href);
  return { page, faults };
}

export function launchBrowser() {
  return chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
}

/** Opens a folder's report. `faults` gathers all that the page logs or throws, and every request but its own. */
export async function openReport(browser: Browser, folder: string) {
  const page = await browser.newPage();
  const url = pathToFileURL(join(folder, "report.html")).href;
  const faults: string[] = [];
  page.on("console", (message) => faults.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => faults.push(`error: ${error.message}`));
  page.on("request", (request) => request.url() === url || faults.push(`request: ${request.url()}`));
  await page.goto(url);
  return { page, faults };
}
