// @ts-check
// Fetches this page again and again, and changes only what differs, so that scrolling, focus and choices stay.

const patience = 5000; // milliseconds, after which the page says that it is out of date
const stamp = /** @type {HTMLElement} */ (document.getElementById("stamp"));
let lastUpdate = stamp.textContent;

/**
 * @param {Node} node
 * @returns {string} what must be the same for one node to be turned into another
 */
function identity(node) {
  return node instanceof Element ? `${node.nodeName}#${node.getAttribute("id") ?? ""}` : node.nodeName;
}

/**
 * @param {Element} shown
 * @param {Element} fresh
 */
function updateAttributes(shown, fresh) {
  for (const name of shown.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && name !== "open") shown.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
}

/**
 * @param {Node} shown
 * @param {Node} fresh
 */
function update(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  if (!(shown instanceof Element && fresh instanceof Element)) {
    shown.nodeValue = fresh.nodeValue;
    return;
  }
  if (shown.hasAttribute("data-drawn")) return;
  updateAttributes(shown, fresh);
  const wanted = new Set([...fresh.childNodes].map(identity));
  for (const child of [...shown.childNodes]) {
    if (!wanted.has(identity(child))) child.remove();
  }
  let next = shown.firstChild;
  for (const child of [...fresh.childNodes]) {
    let match = next;
    // Only a node with an id is looked for further on.
    while (match && identity(match) !== identity(child)) match = child instanceof Element && child.hasAttribute("id") ? match.nextSibling : null;
    if (match && match === next) next = match.nextSibling;
    else shown.insertBefore(match ?? child, next);
    if (match) update(match, child);
  }
  while (next) {
    const surplus = next;
    next = next.nextSibling;
    surplus.remove();
  }
}

/** Names the shown sweep in the address, which would otherwise follow whichever is planned last. */
function pin() {
  const address = new URL(location.href);
  const sweep = document.querySelector("main")?.dataset.sweep;
  if (!sweep || address.searchParams.get("sweep")) return;
  address.searchParams.set("sweep", sweep);
  history.replaceState(null, "", address);
}

/** @returns {Promise<void>} */
async function refresh() {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(4 * patience) });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const [shown, fresh] = [document.querySelector("main"), page.querySelector("main")];
  if (!shown || !fresh) throw new Error("the answer is no page of sweep");
  if (document.getElementById("error") && !page.getElementById("error")) return location.reload(); // so that its scripts run again
  update(shown, fresh);
  pin();
  document.title = page.title;
  lastUpdate = page.getElementById("stamp")?.textContent ?? "";
  stamp.textContent = lastUpdate;
  stamp.classList.remove("bad");
  document.dispatchEvent(new Event("refreshed"));
}

function markOutOfDate() {
  stamp.textContent = `no answer from the server; last ${lastUpdate}`;
  stamp.classList.add("bad");
}

/** @returns {Promise<void>} */
async function keepFresh() {
  const start = performance.now();
  const overdue = setTimeout(markOutOfDate, patience);
  if (!document.hidden) await refresh().catch(markOutOfDate);
  clearTimeout(overdue);
  // A large database is asked less often, which leaves the cores to the workers.
  setTimeout(keepFresh, 700 + Math.min(3 * (performance.now() - start), 2000));
}

// A direction that was chosen for one metric says nothing of the next.
document.addEventListener("change", ({ target }) => {
  const direction = document.querySelector("[name=better]");
  if (target instanceof HTMLSelectElement && target.name === "metric" && direction instanceof HTMLSelectElement) direction.value = "";
});

pin();
setTimeout(keepFresh, 700);

export {};
