// The view's state is the URL fragment, so reloading, Back and sharing restore it.

const DEFAULT_STATE = {
  search: "",
  holder: "", // an exact label
  target: "",
  holder_search: "", // a substring of a label or of one of its variants
  target_search: "",
  polarity: "",
  kind: features.kinds.size === 1 && features.kinds.has("statement") ? "statement" : "subjective",
  confidence: "0",
  from: "",
  to: "",
  ...Object.fromEntries(index.columns.map((column) => [`column.${column.name}`, ""])),
};
const FILTER_NAMES = Object.keys(DEFAULT_STATE);
Object.assign(DEFAULT_STATE, {
  compare_rows: "holder",
  compare_by: index.columns.length ? `column.${index.columns[0].name}` : "month",
  holder_sort: "total",
  target_sort: "total",
  order: "input",
});

// Values that a control cannot display are ignored, so the controls always show the filters in effect.
function readState() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  const state = { ...DEFAULT_STATE };
  for (const [name, value] of parameters) {
    if (Object.hasOwn(state, name) && isValidValue(name, value)) state[name] = value;
  }
  return state;
}

function isValidValue(name, value) {
  if (name === "from" || name === "to")
    return Boolean(documentDates) && /^\d{4}-\d\d-\d\d$/.test(value) && !isNaN(parseDay(value));
  if (name === "confidence") return Number(value) >= 0 && Number(value) <= 1;
  if (name.endsWith("_sort")) return ["total", "documents", "positive", "negative"].includes(value);
  const [control] = document.getElementsByName(name);
  return !control?.options || Array.from(control.options).some((option) => option.value === value);
}

// `historyState` records how the entry was created. See `applyChanges`.
function writeState(state, historyState, shouldReplace) {
  const parameters = new URLSearchParams(
    Object.entries(state).filter(([name, value]) => value !== DEFAULT_STATE[name]),
  );
  const url = new URL(location.href);
  url.hash = parameters.toString();
  history[shouldReplace ? "replaceState" : "pushState"](historyState, "", url);
}
