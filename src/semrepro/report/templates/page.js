for (const slider of document.querySelectorAll(".slider")) {
  const frames = slider.querySelectorAll(".frame");
  slider.querySelector("input").addEventListener("input", (event) => {
    const selected = frames[event.target.valueAsNumber];
    frames.forEach((frame) => (frame.hidden = frame !== selected));
    slider.querySelector("output").textContent = selected.dataset.label;
  });
}

for (const box of document.querySelectorAll(".copy")) {
  const [button, text] = [box.querySelector("button"), box.querySelector("p")];
  button.addEventListener("click", () => {
    // Selected first, so that it can be copied manually where the browser refuses the clipboard.
    getSelection().selectAllChildren(text);
    navigator.clipboard?.writeText(text.textContent).then(() => (button.textContent = "Copied"), () => {});
  });
}
