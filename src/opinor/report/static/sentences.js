// The list of cards, and the dialog that shows a sentence in its context.

const CARDS_PAGE_SIZE = 20;
const getDay = (opinion) => documentDates[opinions.document[opinion]]?.firstDay ?? Number.MIN_SAFE_INTEGER / 2;
const getConfidence = (opinion) => opinions.confidence[opinion] ?? 1;
const COMPARATORS = {
  input: (a, b) => a - b,
  newest: (a, b) => getDay(b) - getDay(a),
  confident: (a, b) => getConfidence(b) - getConfidence(a),
  uncertain: (a, b) => getConfidence(a) - getConfidence(b),
};

class SentenceList {
  constructor(panel) {
    Object.assign(this, { panel, list: getElement("cards") });
    enableArrowNavigation(this.list);
    panel.querySelector(".more").addEventListener("click", async () => {
      const firstNewCard = this.list.children.length;
      await this.renderPage(firstNewCard);
      this.list.children[firstNewCard]?.querySelector("button").focus();
    });
  }

  async update(selection) {
    this.selection = selection;
    const documentCount = new KeyCounts(selection.opinions, () => [0]).getCounts(0).documents;
    getElement("count").textContent = selection.opinions.length
      ? `${formatCount(selection.opinions.length, selection.noun)} in ${formatCount(documentCount, "document")}`
      : "Nothing matches. Remove a filter.";
    getElement("save-rows").hidden = !selection.opinions.length;
    await this.renderPage(0);
  }

  async renderPage(offset) {
    const { selection } = this;
    const compare = COMPARATORS[selection.state.order];
    const pageOpinions = selectTop(selection.opinions, offset + CARDS_PAGE_SIZE, compare).slice(offset);
    const cards = await loadCards(pageOpinions);
    const isStale = selection !== this.selection || (offset && offset !== this.list.children.length);
    if (isStale) return;
    const elements = pageOpinions.map((opinion, position) => createCardElement(opinion, cards[position]));
    replaceNavigableChildren(this.list, [...(offset ? this.list.children : []), ...elements]);
    const remainingCount = selection.opinions.length - this.list.children.length;
    updateMoreButton(this.panel.querySelector(".more"), remainingCount, CARDS_PAGE_SIZE, "sentence");
  }
}

function createCardElement(opinion, card) {
  const element = createElement("template", { innerHTML: card.renderHtml() }).content.firstElementChild;
  // The card shows the document's own names, which can differ from the labels that the tables count them under.
  const chips = Array.from(element.querySelectorAll(".opinor-node > span"), (chip) => foldText(chip.textContent));
  const labels = [opinions.holder[opinion], ...opinions.targets[opinion]]
    .filter((group) => names.variants[group])
    .map(getLabel);
  const otherLabels = labels.filter((label) => !chips.some((chip) => chip.includes(foldText(label))));
  const properties = { id: `context-${opinion}`, className: "link", onclick: () => showContext(opinion) };
  element
    .querySelector(".opinor-attributes")
    .append(
      ...Array.from(new Set(otherLabels), (label) =>
        createElement("span", {}, "counted as ", createElement("bdi", {}, label)),
      ),
      ...createCitation(opinions.document[opinion], { tabIndex: -1 }),
      createElement("button", properties, "Context"),
    );
  return element;
}

function createCitation(documentIndex, linkProperties) {
  const { id, title, url } = citations[documentIndex];
  const date = documentDates?.[documentIndex];
  const link =
    url && createElement("a", { href: url, target: "_blank", rel: "noreferrer", ...linkProperties }, title ?? id);
  return [
    ...(date ? [createElement("span", {}, formatPeriodStart(date.firstDay, date.precision))] : []),
    ...index.columns.map((column) =>
      createElement("bdi", { title: column.name }, getColumnValue(column, documentIndex)),
    ),
    createElement("bdi", {}, link || (title ?? id), title && ` (${id})`),
  ];
}

async function showContext(opinion) {
  const documentIndex = opinions.document[opinion];
  const text = await loadText(documentIndex);
  const start = opinions.sentenceStart[opinion];
  const highlight = createElement("mark", {}, getSentence(opinion, text));
  const followingText = text.slice(start + opinions.sentenceLength[opinion]);
  getElement("context-citation").replaceChildren(...createCitation(documentIndex, {}));
  getElement("context-text").replaceChildren(text.slice(0, start).trimStart(), highlight, followingText.trimEnd());
  getElement("context").showModal();
  highlight.scrollIntoView({ block: "center" });
}
