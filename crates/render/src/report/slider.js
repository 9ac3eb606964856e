// Every step of a slider is already in the page. This only chooses the one that shows.

/**
 * @param {Element} slider
 * @param {HTMLInputElement} input
 * @returns {void}
 */
function show(slider, input) {
  const step = input.valueAsNumber;
  for (const panel of slider.querySelectorAll("svg")) {
    panel.querySelectorAll(".frame").forEach((frame, index) => {
      frame.setAttribute("display", index === step ? "inline" : "none");
    });
  }
  slider.querySelectorAll("dd").forEach((readout, index) => {
    const value = readout.dataset.steps?.split(" ")[step] ?? "";
    readout.textContent = value;
    if (index === 0) input.setAttribute("aria-valuetext", value);
  });
}

for (const slider of document.querySelectorAll(".slider")) {
  const input = slider.querySelector("input");
  if (!input) continue;
  const reset = () => {
    input.value = input.defaultValue;
    show(slider, input);
  };
  input.addEventListener("input", () => show(slider, input));
  slider.querySelector("button")?.addEventListener("click", reset);
  window.addEventListener("beforeprint", reset);
}
