import assert from "node:assert/strict";

import { PHONE, open } from "./page.js";

/** Checks that a report needs no sideways scrolling, and breaks no number, on two narrow screens. */
export async function assertFitsPhones(address) {
  const { page } = await open(PHONE, address);
  await page.$$eval("details", (all) => all.forEach((details) => (details.open = true)));
  for (const width of [PHONE.width, 390]) {
    await page.setViewportSize({ ...PHONE, width });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    const cut = await page.$$eval(".scroll", (all) =>
      all.filter((it) => it.scrollWidth > it.clientWidth + 1).map((it) => it.ariaLabel),
    );
    assert.deepEqual(cut, []);
    assert.deepEqual(await page.$$eval("td.number", brokenNumbers), []);
  }
}

/** Runs in the browser: the numbers in some cells that stand on more than one line. */
function brokenNumbers(cells) {
  return cells.flatMap(({ firstChild: text }) =>
    [...(text?.data?.matchAll(/[\d.,]+/g) ?? [])]
      .filter(({ index, 0: digits }) => {
        const range = document.createRange();
        range.setStart(text, index);
        range.setEnd(text, index + digits.length);
        return range.getClientRects().length > 1;
      })
      .map(([digits]) => digits),
  );
}
