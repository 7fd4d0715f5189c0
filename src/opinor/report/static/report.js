// Connect the controls to the state, and render every view when the state changes.

const main = document.querySelector("main");
const sentencePanel = getElement("sentences");
const stanceMatrix = new StanceMatrix(getElement("matrix"), { hasTotalRow: false, minColumnCount: 3 });
const comparison = new StanceMatrix(getElement("comparison"), { hasTotalRow: true, minColumnCount: 13 });
const rankings = [new Ranking("holder"), new Ranking("target")];
const mergedNameList = new MergedNameList(getElement("merged-names"));
const sentenceList = new SentenceList(sentencePanel);
const hasMatrix = features.hasPolarity && features.hasTargets;
const hasComparison = features.hasPolarity && Boolean(index.columns.length || documentDates);
const getControls = () => main.querySelectorAll("input[name], select[name]");
let renderCount = 0;
let originId = null; // the button whose filters created the current history entry

async function renderViews() {
  const renderNumber = ++renderCount;
  const state = readState();
  main.ariaBusy = "true";
  for (const control of getControls()) {
    // A partly typed date has no value yet, and assigning one would erase what was typed.
    const isIncompleteDate = control.type === "date" && control === document.activeElement && !state[control.name];
    if (control.value !== state[control.name] && !isIncompleteDate) control.value = state[control.name];
  }
  getElement("min-confidence").textContent = Number(state.confidence).toFixed(2);
  originId = history.state?.originId ?? null;
  getElement("back").hidden = !originId;
  const selection = await selectOpinions(state);
  if (renderNumber !== renderCount) return;

  // These force a layout, so they come before any view changes.
  const viewWidth = getElement("views").clientWidth;
  sentencePanel.scrollTop = 0;
  renderFilterChips(state);
  if (hasMatrix) stanceMatrix.update(selection, DIMENSIONS.holder, DIMENSIONS.target, viewWidth);
  if (hasComparison)
    comparison.update(selection, DIMENSIONS[state.compare_rows], DIMENSIONS[state.compare_by], viewWidth);
  if (documentDates) renderChart(selection);
  for (const ranking of rankings) ranking.update(selection);
  mergedNameList.update(selection);
  await sentenceList.update(selection);
  if (renderNumber === renderCount) main.ariaBusy = "false";
}

// Consecutive edits of one text field or slider share a history entry, so Back undoes the whole edit.
function applyChanges(changes, historyState = {}) {
  const state = readState();
  if (Object.entries(changes).some(([name, value]) => state[name] !== value)) {
    const isSameEdit =
      Boolean(historyState.editedControl) && historyState.editedControl === history.state?.editedControl;
    writeState({ ...state, ...changes }, historyState, isSameEdit);
  }
  return renderViews();
}

function createFilterButton(id, filters, properties, ...children) {
  const onclick = async (event) => {
    const isKeyboard = event.detail === 0;
    await applyChanges(filters, { originId: id });
    const isSideBySide = getComputedStyle(sentencePanel).position === "sticky";
    if (isKeyboard || !isSideBySide) sentencePanel.focus({ preventScroll: true });
    if (!isSideBySide) sentencePanel.scrollIntoView();
    else if (!isKeyboard) getElement(id)?.scrollIntoView({ block: "nearest" }); // the views above it may have shrunk
  };
  return createElement("button", { id, onclick, ...properties }, ...children);
}

function describeFilter(name, value) {
  const [control] = document.getElementsByName(name);
  if (!control) return `${capitalize(name)}: ${value}`;
  const caption = control.labels[0].firstChild.textContent.trim();
  if (name === "confidence") return caption;
  return `${caption}: ${control.selectedOptions?.[0].text ?? (control.type === "search" ? `“${value}”` : value)}`;
}

function renderFilterChips(state) {
  const activeNames = FILTER_NAMES.filter((name) => state[name] !== DEFAULT_STATE[name]);
  const chips = activeNames.map((name) => {
    const label = describeFilter(name, state[name]);
    const onclick = async () => {
      await applyChanges({ [name]: DEFAULT_STATE[name] });
      if (activeNames.length === 1) getElement("clear").focus({ preventScroll: true });
    };
    return createElement("button", { type: "button", ariaLabel: `Remove the filter ${label}`, onclick }, `${label} ×`);
  });
  replaceNavigableChildren(getElement("chips"), chips);
  // The chips scroll out of view, but the sentences do not.
  getElement("filter-summary").textContent = activeNames.map((name) => describeFilter(name, state[name])).join(" · ");
}

function addColumnControls() {
  for (const column of index.columns) {
    const options = column.values.map((value) => new Option(value, value));
    const select = createElement("select", { name: `column.${column.name}` }, new Option("Any", ""), ...options);
    getElement("from-filter").before(createElement("label", {}, capitalize(column.name), select));
  }
  for (const [name, dimension] of Object.entries(DIMENSIONS)) {
    if (name === "target" && !features.hasTargets) continue;
    getElement("compare-rows").append(new Option(dimension.title, name));
    if (name !== "holder" && name !== "target") getElement("compare-by").append(new Option(dimension.title, name));
  }
}

function hideUnavailableControls() {
  const visibilityById = {
    matrix: hasMatrix,
    comparison: hasComparison,
    timeline: documentDates,
    targets: features.hasTargets,
    "merged-names": Object.keys(names.variants).length,
    "target-filter": features.hasTargets,
    "polarity-filter": features.hasPolarity,
    "no-polarity": !features.hasPolarity,
    "confidence-filter": features.hasConfidence,
    "kind-filter": features.kinds.size > 1,
    "from-filter": documentDates,
    "to-filter": documentDates,
    "context-note": !index.hasFullText,
  };
  for (const [id, isVisible] of Object.entries(visibilityById)) getElement(id).hidden = !isVisible;
  const availabilityByOption = {
    newest: documentDates,
    confident: features.hasConfidence,
    uncertain: features.hasConfidence,
    opinion: features.kinds.has("opinion") && features.kinds.has("judgment"),
    judgment: features.kinds.has("opinion") && features.kinds.has("judgment"),
    statement: features.kinds.has("statement"),
    all: features.kinds.has("statement"),
  };
  for (const option of main.querySelectorAll("[name=order] option, [name=kind] option")) {
    if (option.value in availabilityByOption && !availabilityByOption[option.value]) option.remove();
  }
}

function addEventListeners() {
  main.addEventListener("input", ({ target: control }) => {
    const changes = { [control.name]: control.value };
    if (control.name.endsWith("_search")) changes[control.name.replace("_search", "")] = "";
    applyChanges(changes, { editedControl: control.options ? null : control.name });
  });
  addEventListener("popstate", async () => {
    const previousOriginId = originId;
    await renderViews();
    if (previousOriginId) getElement(previousOriginId)?.focus();
  });
  addEventListener("keydown", (event) => {
    const isHandledElsewhere = getElement("context").open || event.target.matches("input, select");
    if (event.key === "Escape" && originId && !isHandledElsewhere && !event.repeat) history.back();
  });
  const clickHandlers = {
    skip: () => sentencePanel.focus(),
    back: () => history.back(),
    clear: () => {
      for (const control of main.querySelectorAll("[type=date]")) control.value = "";
      applyChanges(Object.fromEntries(FILTER_NAMES.map((name) => [name, DEFAULT_STATE[name]])));
    },
    "save-holders": saveHolderTable,
    "save-rows": () => saveRows(sentenceList.selection),
    "close-context": () => getElement("context").close(),
  };
  for (const [id, handler] of Object.entries(clickHandlers)) getElement(id).addEventListener("click", handler);
  getElement("filters").addEventListener("submit", (event) => event.preventDefault());
  enableArrowNavigation(getElement("chips"));
  initializeChart();
}

if (allOpinions.length) {
  addColumnControls();
  hideUnavailableControls();
  addEventListeners();
  main.hidden = false;
  await renderViews();
  getElement("loading").hidden = true;
  // Prepare the search after the first paint, so that it is ready before the first query.
  requestAnimationFrame(() => setTimeout(() => getFoldedSentences().then(getFoldedNames)));
} else {
  getElement("skip").hidden = true;
  getElement("loading").textContent = "There are no holders to rank, and no sentences to show.";
}
