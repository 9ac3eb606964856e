import assert from "node:assert/strict";
import { test } from "node:test";

import { DESK, PHONE, open } from "./page.js";

/** The last animation of the report, with its fold open. */
async function animation() {
  const { page, problems } = await open(DESK);
  await page.$$eval("details", (all) => all.forEach((details) => (details.open = true)));
  const figure = page.locator(".animation").last();
  const look = async () => (await figure.locator(".screen").screenshot()).toString("base64");
  return { page, problems, figure, look, button: figure.getByRole("button") };
}

test("no image moves by itself", async () => {
  const { page, figure } = await animation();
  assert.equal(await page.locator('img[src^="data:image/gif"]').count(), 0);
  assert.ok(await figure.locator("img").isVisible());
  assert.ok(await figure.locator("canvas").isHidden());
});

test("an animation plays on request, pauses, goes on and ends where it rested", async () => {
  const { page, problems, figure, look, button } = await animation();
  const rest = await look();
  await button.press("Enter");
  await figure.locator("canvas").waitFor();
  assert.equal(await button.innerText(), "Pause");

  await button.press("Enter");
  const paused = await look();
  assert.ok(paused !== rest, "it starts on its last frame");
  // Longer than any frame but the last is shown.
  await page.waitForTimeout(1200);
  assert.ok((await look()) === paused, "it moves while paused");

  await button.press("Enter");
  await figure.locator("canvas").waitFor({ state: "hidden" });
  assert.equal(await button.innerText(), "Play");
  await button.blur();
  assert.ok((await look()) === rest, "it does not come to rest");
  assert.deepEqual(problems, []);
});

test("a paused animation prints its last frame", async () => {
  const { page, figure, button } = await animation();
  await button.click();
  await figure.locator("canvas").waitFor();
  await button.click();
  await page.emulateMedia({ media: "print" });
  const display = (it) => getComputedStyle(it).display;
  assert.equal(await figure.locator("canvas").evaluate(display), "none");
  assert.equal(await figure.locator("img").evaluate(display), "block");
});

for (const viewport of [DESK, PHONE]) {
  test(`at ${viewport.width} px the slider marks the chosen λ, and leads back to it`, async () => {
    const { page } = await open(viewport);
    const slider = page.locator(".slider:visible").first();
    const readouts = () => slider.locator("dd").allInnerTexts();
    const chosen = await readouts();
    const [, lambda, name, error] = (await slider.locator(".choice").innerText()).match(
      /λ = (\S+) has the least (.+), (\S+)\.$/,
    );
    const names = await slider.locator("dt").allInnerTexts();
    assert.deepEqual([chosen[0], chosen[names.indexOf(name)]], [lambda, error]);

    const input = slider.getByRole("slider");
    await input.press("End");
    assert.notDeepEqual(await readouts(), chosen);
    await slider.getByRole("button", { name: "Back to the mark" }).click();
    assert.deepEqual(await readouts(), chosen);

    await input.press("End");
    const [mark, track] = [await slider.locator(".mark").boundingBox(), await input.boundingBox()];
    await page.mouse.click(mark.x + mark.width / 2, track.y + track.height / 2);
    assert.deepEqual(await readouts(), chosen, "the mark is not under the chosen step");
  });
}
