// @ts-check
// Remembers which runs are ticked, while the reader turns pages, sorts and filters.

const form = /** @type {HTMLFormElement} */ (document.getElementById("runs"));
const key = `chosen in ${form.dataset.sweep}`;
/** @type {Set<string>} */
const chosen = new Set(JSON.parse(sessionStorage.getItem(key) ?? "[]"));

/** @returns {HTMLInputElement[]} */
function boxes() {
  return [.../** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll("[name=run]"))];
}

function show() {
  // A new plan may have put other runs in the place of the chosen ones.
  if (sessionStorage.getItem(`${key} as planned`) !== form.dataset.planned) chosen.clear();
  sessionStorage.setItem(`${key} as planned`, form.dataset.planned ?? "");
  sessionStorage.setItem(key, JSON.stringify([...chosen]));
  for (const box of boxes()) box.checked = chosen.has(box.value);
  const all = form.querySelector("#all");
  if (all instanceof HTMLInputElement) all.checked = chosen.size > 0 && boxes().every((box) => box.checked);
  const clear = form.querySelector("#clear");
  if (!(clear instanceof HTMLElement)) return;
  clear.textContent = `Clear the ${chosen.size} chosen`;
  clear.hidden = chosen.size === 0;
}

form.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement)) return;
  for (const box of target.id === "all" ? boxes() : [target]) {
    if (target.checked) chosen.add(box.value);
    else chosen.delete(box.value);
  }
  show();
});
form.addEventListener("reset", () => {
  chosen.clear();
  show();
});
form.addEventListener("formdata", ({ formData }) => {
  formData.delete("run");
  for (const id of chosen) formData.append("run", id);
});
document.addEventListener("refreshed", show);
addEventListener("pageshow", show);
show();

export {};
