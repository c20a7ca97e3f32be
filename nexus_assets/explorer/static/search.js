// The search box offers entities while one types. "/" goes to it, and the arrow keys move along a list of entities.
import { fetchPage } from "./fetching.js";

const form = document.querySelector("[role=search]");
const box = form.elements.q;
const suggestions = document.getElementById("suggestions");
const MOST_SUGGESTED = 7;
let isSearching = false;

// One search at a time, since the server would finish each that was abandoned.
async function suggest() {
  if (isSearching) return;
  isSearching = true;
  const text = box.value;
  const address = `/?${new URLSearchParams(new FormData(form))}`;
  try {
    if (text.trim()) {
      const page = await fetchPage(`${address}&limit=${MOST_SUGGESTED}`);
      const total = page.querySelector("#results h2 .count").textContent;
      const all = Object.assign(document.createElement("a"), { className: "more", href: address });
      all.textContent = `All results: ${total}`;
      page.getElementById("hits").removeAttribute("id");
      suggestions.replaceChildren(page.querySelector("#results .rows"), all);
    }
  } catch (error) {
    suggestions.replaceChildren(Object.assign(document.createElement("p"), { className: "footnote", textContent: error.message }));
  }
  suggestions.hidden = !text.trim() || !form.contains(document.activeElement);
  isSearching = false;
  if (box.value !== text) suggest();
}

box.addEventListener("input", suggest);
for (const kind of ["focusin", "pointerdown"]) {
  document.addEventListener(kind, ({ target }) => form.contains(target) || (suggestions.hidden = true));
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const focused = document.activeElement;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "/" && !focused.matches("input")) {
    event.preventDefault();
    box.focus();
    box.select();
  } else if (event.key === "Escape" && !suggestions.hidden) {
    event.preventDefault();
    box.focus();
    suggestions.hidden = true;
  } else if (step && (focused === box || focused.matches(".row, .more"))) {
    const links = (suggestions.hidden ? document.querySelector("main") : suggestions).querySelectorAll(".row, .more");
    const stops = [box, ...[...links].filter((link) => link.checkVisibility())];
    event.preventDefault();
    stops[stops.indexOf(focused) + step]?.focus();
  }
});
