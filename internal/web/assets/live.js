// @ts-check
// Fetches this page again and again, and swaps in the parts that have changed.

/** @returns {Promise<void>} */
async function refresh() {
  const response = await fetch(location.href);
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const parts = [...page.querySelectorAll("[data-live]")];
  if (parts.some((part) => !document.getElementById(part.id))) return location.reload();
  for (const part of parts) {
    const shown = document.getElementById(part.id);
    if (shown && !shown.isEqualNode(part)) shown.replaceWith(part);
  }
}

/** @returns {Promise<void>} */
async function keepFresh() {
  const start = performance.now();
  try {
    if (!document.hidden) await refresh();
  } catch {
    const stamp = document.getElementById("stamp");
    if (stamp) stamp.textContent = "no answer from the server; trying again";
  }
  // A large database is asked less often, which leaves the cores to the workers.
  setTimeout(keepFresh, 1000 + 3 * (performance.now() - start));
}

setTimeout(keepFresh, 1000);
