// Opens a report in Chromium, as a reader would.
//
//   npm test [-- PATH]
//
// The report is PATH, else $RIDGEBOOK_REPORT, else out/report.html of this checkout. It must have a
// `sweep` stage with figures. The browser is $CHROMIUM, else the `chromium` on PATH. The tests of a
// report's states make their own, with $RIDGEBOOK or else the program that `cargo xtask` has built.

import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

export const DESK = { width: 1280, height: 900 };
export const PHONE = { width: 360, height: 740 };

const path = process.argv[2] ?? process.env.RIDGEBOOK_REPORT;
// npm runs scripts in this folder, and keeps the caller's in INIT_CWD.
const report = path
  ? pathToFileURL(resolve(process.env.INIT_CWD ?? ".", path))
  : new URL("../../out/report.html", import.meta.url);

const executablePath =
  process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
export const browser = await chromium.launch({ executablePath });
after(() => browser.close());

/** Opens a report without a network, and keeps what it complains of or asks for. */
export async function open(viewport, address = report) {
  const page = await browser.newPage({ viewport, offline: true });
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => problems.push(message.text()));
  page.on("request", (request) => {
    const url = request.url();
    if (url !== address.href && !url.startsWith("data:")) problems.push(`asked for ${url}`);
  });
  await page.goto(address.href);
  return { page, problems };
}
