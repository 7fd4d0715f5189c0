// Laying out thousands of cards takes seconds, so the rest are added on request.
const INITIAL_CARD_COUNT = 200;
const MAX_PREVIEW_LENGTH = 200_000;

const getElement = (id) => document.getElementById(id);
let requestController = null;
let currentResult = null;

async function fetchResult(signal) {
  const body = JSON.stringify({
    text: getElement("text").value,
    author: getElement("author").value.trim() || null,
    judgments: getElement("judgments").checked,
    statements: getElement("statements").checked,
  });
  const headers = { "Content-Type": "application/json" };
  const response = await fetch("render", { method: "POST", headers, body, signal }).catch(() => {
    throw new Error("The server did not respond. Check that it is still running.");
  });
  const result = await response.json().catch(() => ({ detail: `The server responded with status ${response.status}.` }));
  if (result.detail) throw new Error(result.detail);
  return result;
}

function showNotice(message) {
  getElement("notice").textContent = message;
  getElement("notice").hidden = !message;
}

/** Abort the pending request and remove the result, which no longer corresponds to the form. */
function clearResult(statusText) {
  requestController?.abort();
  currentResult = null;
  showNotice("");
  getElement("status").textContent = statusText;
  getElement("cards").replaceChildren();
  getElement("result").hidden = true;
}

function appendCards(endIndex) {
  const cardList = getElement("cards");
  const { cards } = currentResult;
  // The server has escaped the text in each card.
  cardList.insertAdjacentHTML("beforeend", cards.slice(cardList.childElementCount, endIndex).join(""));
  getElement("show-all").hidden = cards.length <= endIndex;
  getElement("show-all").textContent = `Show all ${cards.length.toLocaleString("en")} rows`;
}

function showResult(result) {
  currentResult = result;
  showNotice(result.warning);
  getElement("status").textContent = result.summary;
  getElement("json").textContent =
    result.jsonl.length > MAX_PREVIEW_LENGTH
      ? "The record is too long to show here. Save it as JSON Lines."
      : JSON.stringify(JSON.parse(result.jsonl), null, 2);
  appendCards(INITIAL_CARD_COUNT);
  getElement("result").hidden = result.cards.length === 0;
}

function saveFile(fileName, content, mediaType) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content], { type: mediaType }));
  link.download = fileName;
  link.click();
  URL.revokeObjectURL(link.href);
}

getElement("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  clearResult("Reading…");
  requestController = new AbortController();
  const { signal } = requestController;
  try {
    const result = await fetchResult(signal);
    if (!signal.aborted) showResult(result);
  } catch (error) {
    if (signal.aborted) return;
    clearResult("");
    showNotice(error.message);
  }
});

getElement("form").addEventListener("input", () => clearResult("Select “Find opinions” to read this text."));

getElement("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) getElement("form").requestSubmit();
});

getElement("show-all").addEventListener("click", () => {
  appendCards(Infinity);
  // The button is now hidden, so keyboard focus moves to the first added card.
  const firstAddedCard = getElement("cards").children[INITIAL_CARD_COUNT];
  firstAddedCard.tabIndex = -1;
  firstAddedCard.focus();
});

getElement("save-csv").addEventListener("click", () => saveFile("opinions.csv", currentResult.csv, "text/csv"));

getElement("save-jsonl").addEventListener("click", () =>
  saveFile("opinions.jsonl", currentResult.jsonl, "application/jsonl"),
);

getElement("example").textContent = [
  `curl ${new URL("extract", location.href)}`,
  `  -H 'Content-Type: application/json'`,
  `  -d '{"text": "Local fishermen oppose the charge."}'`,
].join(" \\\n");
