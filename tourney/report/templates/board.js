// While the league plays, its public board loads itself again. It keeps what the reader has searched for, sorted and unfolded.
const REFRESH_SECONDS = 15;
const controls = [...document.querySelectorAll(".sheet :is(input, button, th)")];
const kept = history.state ?? { clicks: [], texts: [] };
let touched = 0;

kept.clicks.forEach((place) => controls[place]?.click());
controls.forEach((control, place) => {
  if (control.tagName !== "INPUT") return control.addEventListener("click", () => kept.clicks.push(place));
  control.value = kept.texts[place] ?? "";
  control.dispatchEvent(new Event("input"));
  control.addEventListener("input", () => { kept.texts[place] = control.value; touched = Date.now(); });
});
controls[kept.focus]?.focus({ preventScroll: true });
setInterval(() => {
  if (Date.now() - touched < 5000) return;
  kept.focus = controls.indexOf(document.activeElement);
  history.replaceState(kept, "");
  location.reload();
}, 1000 * REFRESH_SECONDS);
