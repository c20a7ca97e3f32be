// Forms that save or take back a decision, and the progress of the build that applies it.
import { fetchPage, post } from "./fetching.js";

const panel = document.getElementById("progress");
const POLL_MS = 500;
let timer;
let wasRunning = false;

export async function watchProgress() {
  const part = (await fetchPage("/progress").catch(() => null))?.querySelector("[data-part]");
  const isRunning = part?.dataset.isRunning === "true";
  panel.replaceChildren(...(part?.children ?? []));
  clearTimeout(timer);
  if (isRunning) timer = setTimeout(watchProgress, POLL_MS);
  else if (wasRunning && part && !panel.hasChildNodes()) announceResult();
  wasRunning = isRunning;
}

// Only the page that a decision led to reloads by itself. Any other may be in the middle of being used.
function announceResult() {
  if (sessionStorage.getItem("awaited") === location.href) {
    sessionStorage.removeItem("awaited");
    location.reload();
  } else if (!document.getElementById("pairs")) {
    const link = Object.assign(document.createElement("a"), { href: "", textContent: "Reload to see the result" });
    panel.append("Every decision is applied.", link);
  }
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.dataset.action) return;
  event.preventDefault();
  const override = { ...JSON.parse(form.dataset.override ?? "{}"), ...Object.fromEntries(new FormData(form)) };
  try {
    await post(form.dataset.action, { override, replaces: true });
  } catch (error) {
    form.querySelector("[role=alert]")?.remove();
    form.append(Object.assign(document.createElement("p"), { role: "alert", className: "failure", textContent: error.message }));
    return;
  }
  if (form.dataset.then === undefined) return watchProgress();
  const next = new URL(form.dataset.then, location.href).href;
  sessionStorage.setItem("awaited", next);
  location.assign(next);
});

watchProgress();
