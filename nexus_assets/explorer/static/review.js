// The review queue. The next pairs are loaded ahead, so an answer shows one at once while it is saved.
import { watchProgress } from "./deciding.js";
import { fetchPage, post } from "./fetching.js";

const byId = (id) => document.getElementById(id);
const holder = byId("pairs");
const note = byId("note");
const WORDS = { merge: "Same", separate: "Different", skip: "Skipped" };
const FEWEST_AHEAD = 5;

const ahead = [...holder.children];
const answered = [];
const total = Number(holder.dataset.total);
let lastPlace = ahead.at(-1)?.dataset.place;
let hasMore = holder.dataset.hasMore === "true";
let decidedElsewhere = 0;
let isLoading = false;
let saves = Promise.resolve();
let unsaved = 0;

function show() {
  for (const card of holder.children) card.hidden = card !== ahead[0];
  const decided = answered.filter((each) => each.override).length;
  byId("left").textContent = Math.max(total - decided - decidedElsewhere, ahead.length).toLocaleString("en");
  byId("finished").hidden = ahead.length > 0 || hasMore;
  byId("again").hidden = decided === answered.length;
  if (hasMore && ahead.length < FEWEST_AHEAD) loadMore();
}

function say(text, isFailure = false) {
  Object.assign(byId("outcome"), { textContent: text, className: isFailure ? "failure" : "" });
}

async function loadMore() {
  if (isLoading) return;
  isLoading = true;
  const address = new URL(location.href);
  address.searchParams.set("after", lastPlace);
  try {
    const loaded = (await fetchPage(address)).getElementById("pairs");
    const cards = [...loaded.children];
    hasMore = loaded.dataset.hasMore === "true";
    lastPlace = cards.at(-1)?.dataset.place;
    ahead.push(...cards);
    holder.append(...cards);
  } catch (error) {
    return say(error.message, true);
  } finally {
    isLoading = false;
  }
  show();
}

// One after another, so that an undo never overtakes its decision.
function save(work) {
  unsaved += 1;
  saves = saves.then(work).finally(() => {
    unsaved -= 1;
    show();
    if (!unsaved) watchProgress();
  });
}

function answer(action) {
  const card = ahead.shift();
  if (!card) return;
  const override = action === "skip" ? null : { ...JSON.parse(card.dataset.override), action, note: note.value };
  const entry = { card, override, isSaved: false };
  const account = `${WORDS[action]}: ${card.dataset.names}.`;
  answered.push(entry);
  note.value = "";
  show();
  if (!override) return say(account);
  save(async () => {
    try {
      await post("/decide", { override });
      entry.isSaved = true;
      say(`${account} Saved.`);
    } catch (error) {
      if (answered.includes(entry)) {
        answered.splice(answered.indexOf(entry), 1);
        if (error.status === 409) decidedElsewhere += 1;
        else ahead.unshift(card);
      }
      say(`Not saved: ${card.dataset.names}. ${error.message}`, true);
    }
  });
}

function undo() {
  const entry = answered.pop();
  if (!entry) return say("Nothing to undo here. Earlier decisions can be taken back under Decisions so far.");
  ahead.unshift(entry.card);
  note.value = entry.override?.note ?? "";
  show();
  save(async () => {
    try {
      if (entry.isSaved) await post("/undo", { override: entry.override });
      say(`Undone: ${entry.card.dataset.names}.`);
    } catch (error) {
      say(`Not undone: ${entry.card.dataset.names}. ${error.message}`, true);
    }
  });
}

const buttons = [...document.querySelectorAll("[data-answer]")];
for (const button of buttons) {
  button.addEventListener("click", () => (button.dataset.answer === "undo" ? undo() : answer(button.dataset.answer)));
}

document.addEventListener("keydown", (event) => {
  // A key that is held down must not answer for pairs that nobody has seen.
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const key = event.key.toLowerCase();
  if (event.target === note && (key === "enter" || key === "escape")) note.blur();
  if (event.target.matches("input")) return;
  if (key === "n") {
    event.preventDefault();
    note.focus();
  }
  buttons.find((button) => button.ariaKeyShortcuts === key)?.click();
});

addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
show();
