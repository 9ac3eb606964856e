// An animation rests on its last frame, which is a plain image. A browser cannot pause a GIF, so on
// request this paints its frames one by one on a canvas over that image.

/** @typedef {{ file: Blob, milliseconds: number }} Frame */

/**
 * Each frame as a GIF of its own, which is transparent where nothing changes. Every frame of these
 * files starts with its delay, and uses the file's one palette.
 * @param {string} base64
 * @returns {Frame[]}
 */
function split(base64) {
  const [IMAGE, DELAY, END] = [0x2c, 0xf9, 0x3b];
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const view = new DataView(bytes.buffer);
  const header = bytes.slice(0, 13 + (6 << (view.getUint8(10) & 7)));
  const frames = [];
  let [at, start] = [header.length, 0];
  while (bytes[at] !== END) {
    const isImage = bytes[at] === IMAGE;
    if (!isImage && bytes[at + 1] === DELAY) start = at;
    at += isImage ? 11 : 2;
    while (bytes[at] !== 0) at += view.getUint8(at) + 1;
    at += 1;
    if (isImage) {
      const file = new Blob([header, bytes.slice(start, at), Uint8Array.of(END)]);
      frames.push({ file, milliseconds: 10 * view.getUint16(start + 4, true) });
    }
  }
  return frames;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {HTMLButtonElement} button
 * @returns {void}
 */
function attach(canvas, button) {
  /** @type {Frame[] | undefined} */
  let frames;
  let next = 0;
  // Each press starts a new turn, and so ends the loop of the one before.
  let turn = 0;

  button.addEventListener("click", async () => {
    const own = ++turn;
    const pauses = button.textContent === "Pause";
    button.textContent = pauses ? "Play" : "Pause";
    if (pauses) return;
    frames ??= split(canvas.dataset.gif ?? "");
    for (const { file, milliseconds } of frames.slice(next, -1)) {
      const image = await createImageBitmap(file);
      if (own !== turn) return;
      canvas.getContext("2d")?.drawImage(image, 0, 0);
      canvas.hidden = false;
      next += 1;
      await new Promise((resolve) => setTimeout(resolve, milliseconds));
    }
    if (own !== turn) return;
    [next, canvas.hidden, button.textContent] = [0, true, "Play"];
  });
}

for (const figure of document.querySelectorAll(".animation")) {
  const [canvas, button] = [figure.querySelector("canvas"), figure.querySelector("button")];
  if (canvas && button) attach(canvas, button);
}
