// The report of small studies in each state that a reader has to notice.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import { DESK, PHONE, open } from "./page.js";
import { assertFitsPhones } from "./phone.js";

const checkout = fileURLToPath(new URL("../..", import.meta.url));
const program =
  process.env.RIDGEBOOK ??
  resolve(checkout, process.env.CARGO_TARGET_DIR ?? "target", "debug", "ridgebook");

/** A study of 200 houses with these targets and stages, in a folder that goes when the test ends. */
function study(context, target, stages) {
  const folder = mkdtempSync(join(tmpdir(), "ridgebook-"));
  context.after(() => rmSync(folder, { recursive: true }));
  const house = (_, row) => {
    const [area, age, slope, noise] = [1, 2.3, 5.1, 7.7].map((pace) => Math.sin(pace * row));
    const price = 3e6 + 1e6 * area * area - 4e5 * age + 9e4 * noise;
    const flooded = slope + 0.4 * noise > 0.95 ? "yes" : "no";
    const numbers = [area, age, slope, price, 900 + 70 * area + 9 * noise];
    return [...numbers.map((number) => number.toFixed(3)), flooded].join();
  };
  const rows = ["area,age,slope,price,rent,flooded", ...Array.from({ length: 200 }, house), ""];
  writeFileSync(join(folder, "houses.csv"), rows.join("\n"));
  const data = `path = "houses.csv"\ntarget = ${target}\ntest_fraction = 0.3`;
  const features = 'features = ["area", "age", "slope"]';
  writeFileSync(join(folder, "pipeline.toml"), `[datasets.d]\n${data}\n${features}\n${stages}`);
  return {
    report: pathToFileURL(join(folder, "out", "report.html")),
    append: (file, text) => appendFileSync(join(folder, file), text),
    run(status, ...words) {
      const run = spawnSync(program, words, { cwd: folder, encoding: "utf8" });
      assert.equal(run.status, status, run.error?.message ?? run.stderr);
    },
  };
}

const stage = (name, kind) => `[stages.${name}]\nkind = "${kind}"\ndataset = "d"\n`;

/** Checks that the words of a state stand on a phone's first screen, and again in the stage. */
async function assertFlagged(report, badge, sentence) {
  const { page, problems } = await open(PHONE, report);
  const { y } = await page.locator("nav .badge", { hasText: badge }).first().boundingBox();
  assert.ok(y < PHONE.height);
  const section = page.locator("section", { has: page.locator("h2 .badge", { hasText: badge }) });
  assert.match(await section.first().innerText(), sentence);
  assert.deepEqual(problems, []);
  await assertFitsPhones(report);
  return page;
}

test("a fit opens in plain words, shows its predictions first and ends with its method", async (t) => {
  const { run, report } = study(t, '"price"', stage("best", "fit"));
  run(0, "reproduce", "--accept");
  const { page } = await open(DESK, report);
  const text = await page.locator("section.stage").innerText();
  const opening = text.slice(0, text.indexOf("Predicted against observed"));
  assert.match(opening, /typically off by \d+,\d{3} .*is clearly better than a straight line/s);
  assert.doesNotMatch(opening, /λ|σ|kernel/);
  assert.equal(await page.locator("figure").first().getAttribute("data-file"), "predictions.svg");
  assert.equal(await page.locator("section.stage h3").last().innerText(), "Method");
  const hardest = page.locator("figure.table", { hasText: "The hardest rows" });
  assert.match(await hardest.innerText(), /\d\ttest\t/);
  assert.equal(await page.locator(".badge, .warning").count(), 0);
  await assertFitsPhones(report);
});

test("a rare class gets its curves, totals and rates", async (t) => {
  const { run, report } = study(t, '"flooded"', stage("best", "fit"));
  run(0, "reproduce", "--accept");
  const { page } = await open(DESK, report);
  assert.match(await page.innerText("section.stage"), /finds [\d.]+% of those whose flooded is “yes”/);
  for (const name of ["Confusion matrix", "ROC curve", "Precision against recall", "Calibration"]) {
    assert.ok(await page.getByRole("img", { name }).isVisible(), name);
  }
  const totals = page.locator("figure.table", { hasText: "Class by class" });
  assert.match(await totals.innerText(), /All\t60\t[\d.]+%\t60\t/);
  await assertFitsPhones(report);
});

test("a stale stage is flagged", async (t) => {
  const { run, append, report } = study(t, '"price"', stage("a", "ridge") + stage("b", "ridge"));
  run(0, "reproduce", "--accept");
  append("pipeline.toml", "lambda = 3\n");
  run(0, "reproduce", "a");
  const page = await assertFlagged(report, "stale", /Out of date: .*lambda/);
  assert.match(await page.innerText("header .warning"), /Out of date: 1 stage/);
});

test("numbers that are not accepted are flagged", async (t) => {
  const { run, report } = study(t, '"price"', stage("line", "ridge"));
  run(1, "reproduce");
  await assertFlagged(report, "not accepted", /do not match an accepted snapshot/);
});

test("an approximate fit is flagged", async (t) => {
  const nystrom = `${stage("rough", "sweep")}solver = "nystrom"\ncenters = 20\nsigma = 1\n`;
  const { run, report } = study(t, '"price"', nystrom);
  run(0, "reproduce", "--accept");
  await assertFlagged(report, "approximate", /Approximate: /);
});

test("a failing claim is announced, and stands first in words", async (t) => {
  const published = '{ "line.rows.train" = "140", "line.evaluation.model.rmse" = "12" }';
  const claims = `[[claims]]\nsource = "A paper"\npublished = ${published}\n`;
  const { run, report } = study(t, '"price"', stage("line", "ridge") + claims);
  run(1, "reproduce", "--accept");
  const { page } = await open(PHONE, report);
  assert.match(await page.innerText("header .warning"), /Not reproduced: 1 published number/);
  const rows = await page.locator(".claims tbody tr").allInnerTexts();
  assert.match(rows[0], /^line: the model, RMSE.*fails$/s);
  assert.match(rows[1], /holds$/);
  await assertFitsPhones(report);
});

test("each of several targets has its own words and figures", async (t) => {
  const { run, report } = study(t, '["price", "rent"]', stage("best", "fit"));
  run(0, "reproduce", "--accept");
  const { page } = await open(DESK, report);
  const text = await page.innerText("section.stage");
  assert.match(text, /Target: price.*predictions of price.*Target: rent.*predictions of rent/s);
  assert.equal(await page.locator('[data-file^="predictions"]').count(), 2);
  await assertFitsPhones(report);
});
