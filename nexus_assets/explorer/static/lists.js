// Parts of a page that load later, and lists that grow in place.
import { fetchPage } from "./fetching.js";

async function load(holder) {
  try {
    const page = await fetchPage(holder.dataset.load);
    holder.replaceChildren(...page.querySelector("[data-part]").childNodes);
    delete holder.dataset.load;
  } catch (error) {
    holder.lastElementChild.textContent = error.message;
  }
}

const linkOf = (page, listId) => page.querySelector(`[data-extends="${CSS.escape(listId)}"]`);

// Adds the next page's items to a list, and gives the first of them.
async function extend(link) {
  const listId = link.dataset.extends;
  const page = await fetchPage(link.href);
  const items = [...(page.getElementById(listId)?.children ?? [])];
  document.getElementById(listId).append(...items);
  link.replaceWith(linkOf(page, listId) ?? "");
  return items[0];
}

document.addEventListener("click", async (event) => {
  const link = event.target.closest("[data-extends]");
  if (!link) return;
  event.preventDefault();
  if (link.ariaBusy) return;
  link.ariaBusy = "true";
  try {
    const first = await extend(link);
    history.replaceState({ extended: [...(history.state?.extended ?? []), link.dataset.extends] }, "");
    if (first && first.tabIndex < 0) first.tabIndex = -1;
    first?.focus({ preventScroll: true });
  } catch (error) {
    Object.assign(link, { ariaBusy: null, textContent: error.message });
  }
});

document.addEventListener(
  "toggle",
  ({ target }) => target.open && target.querySelectorAll(":scope > [data-load]").forEach(load),
  { capture: true },
);

// Coming back to a page brings back its lists as long as they were, and the place in them.
addEventListener("pagehide", () => sessionStorage.setItem(`scroll ${location.href}`, scrollY));
await Promise.all([...document.querySelectorAll(":not(details) > [data-load]")].map(load));
if (history.state?.extended) {
  for (const listId of history.state.extended) {
    const link = linkOf(document, listId);
    if (link) await extend(link);
  }
  scrollTo(0, Number(sessionStorage.getItem(`scroll ${location.href}`)));
}
