import assert from "node:assert/strict";
import { test } from "node:test";

import "./controls.test.js";
import { DESK, PHONE, browser, open } from "./page.js";
import { assertFitsPhones } from "./phone.js";
import "./states.test.js";

/** What a reader sees of a slider. */
async function look(slider) {
  const picture = async (panel) => (await slider.locator(panel).screenshot()).toString("base64");
  return {
    fit: await picture(".fit"),
    spectrum: await picture(".spectrum"),
    readouts: await slider.locator("dd").allInnerTexts(),
  };
}

test("the page is whole offline, and its console is silent", async () => {
  const { page, problems } = await open(DESK);
  const images = await page.$$eval("figure img", (all) =>
    all.map((image) => ({ alt: image.alt, width: image.naturalWidth })),
  );
  assert.ok(images.length > 0);
  assert.deepEqual(images.filter(({ alt, width }) => !alt || width < 720), []);
  assert.deepEqual(problems, []);
});

test("every entry of the contents leads to its section", async () => {
  const { page } = await open(DESK);
  const targets = await page.$$eval("nav a", (links) => links.map((link) => link.hash));
  const sections = await page.$$eval("section", (all) => all.map(({ id }) => `#${id}`));
  assert.ok(sections.length > 1);
  assert.deepEqual(targets, sections);
});

test("the keyboard reaches a slider, and moves its fit, spectrum and readouts", async () => {
  const { page, problems } = await open(DESK);
  const slider = page.locator(".slider:visible").first();
  const input = slider.getByRole("slider", { name: "Penalty λ" });
  for (let presses = 0; !(await input.evaluate((it) => it === document.activeElement)); presses++) {
    assert.ok(presses < 500, "Tab never reaches the slider");
    await page.keyboard.press("Tab");
  }

  await page.keyboard.press("Home");
  const loose = await look(slider);
  await page.keyboard.press("End");
  const tight = await look(slider);
  assert.ok(loose.fit !== tight.fit, "the fit stands still");
  assert.ok(loose.spectrum !== tight.spectrum, "the spectrum stands still");
  loose.readouts.forEach((value, index) => assert.notEqual(tight.readouts[index], value));

  await page.keyboard.press("ArrowLeft");
  const [lambda] = (await look(slider)).readouts;
  assert.notEqual(lambda, tight.readouts[0]);
  assert.equal(await input.getAttribute("aria-valuetext"), lambda);
  const headings = slider.locator("text:visible", { hasText: "at λ =" });
  assert.deepEqual(await headings.allTextContents(), [`at λ = ${lambda}`, `at λ = ${lambda}`]);
  assert.deepEqual(problems, []);
});

test("on a phone every figure and table fits, even with every detail open", async () => {
  await assertFitsPhones();
});

test("on a phone a tap enlarges a figure, and the keyboard scrolls it in its frame", async () => {
  const { page } = await open(PHONE);
  const frame = page.locator(".picture:not(.animation) .scroll").first();
  await frame.click();
  assert.ok((await frame.locator("img").boundingBox()).width >= 720);
  await frame.press("ArrowRight");
  await page.waitForFunction((it) => it.scrollLeft > 0, await frame.elementHandle());
  assert.equal(await page.evaluate(() => window.scrollX), 0);
});

test("no label of a still figure touches another or leaves the figure", async () => {
  const { page } = await open(DESK);
  const stills = await page.$$eval('img[src^="data:image/svg"]', (all) => all.map(({ src }) => src));
  const panels = await page.$$eval(".slider svg", (all) => all.map((svg) => svg.outerHTML));
  const decoded = stills.map((url) => Buffer.from(url.split(",")[1], "base64").toString());
  assert.ok(decoded.length > 0);

  const easel = await browser.newPage({ viewport: DESK });
  for (const svg of [...decoded, ...panels]) {
    await easel.setContent(svg);
    assert.deepEqual(await easel.$eval("svg", collisions), [], await easel.textContent("title"));
  }
});

/** Runs in the browser: the labels of an `<svg>` that overlap or stick out. */
function collisions(svg) {
  // A text's box has blank space above and below its letters.
  const SLACK = 2;
  const frame = svg.getBoundingClientRect();
  const labels = [...svg.querySelectorAll("text")]
    .map((text) => ({ words: text.textContent, box: text.getBoundingClientRect() }))
    .filter(({ box }) => box.width > 0);
  const shared = (a, b) => ({
    width: Math.min(a.right, b.right) - Math.max(a.left, b.left),
    height: Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top),
  });
  return labels.flatMap(({ words, box }, index) => {
    const inside = shared(box, frame);
    const cut = inside.width < box.width - SLACK || inside.height < box.height - SLACK;
    const touched = labels
      .slice(index + 1)
      .filter((other) => Object.values(shared(box, other.box)).every((size) => size > SLACK));
    return [...(cut ? [`${words} is cut off`] : []), ...touched.map((it) => `${words} / ${it.words}`)];
  });
}
