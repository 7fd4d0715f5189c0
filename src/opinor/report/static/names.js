// The wordings that were merged into each holder and target of the selection.

const MERGED_NAMES_PAGE_SIZE = 20;

class MergedNameList {
  constructor(panel) {
    Object.assign(this, { panel, limit: MERGED_NAMES_PAGE_SIZE });
    panel.addEventListener("toggle", () => this.render());
    panel.querySelector(".more").addEventListener("click", () => {
      const firstNewEntry = this.limit;
      this.limit += MERGED_NAMES_PAGE_SIZE;
      this.render();
      Object.assign(panel.querySelectorAll("dt")[firstNewEntry], { tabIndex: -1 }).focus();
    });
  }

  update(selection) {
    this.selection = selection;
    this.render();
  }

  render() {
    if (!this.panel.open) return;
    const getMergedGroups = (opinion) =>
      [opinions.holder[opinion], ...this.selection.getTargets(opinion)].filter((group) => names.variants[group]);
    const countsByGroup = new KeyCounts(this.selection.opinions, getMergedGroups);
    const entries = countsByGroup
      .selectLargest("total", this.limit)
      .flatMap(({ key }) => [
        createElement("dt", {}, getLabel(key)),
        createElement("dd", {}, ...getVariants(key).map(createVariantLabel)),
      ]);
    this.panel.querySelector("dl").replaceChildren(...entries);
    this.panel.querySelector(".empty").hidden = entries.length > 0;
    updateMoreButton(
      this.panel.querySelector(".more"),
      countsByGroup.keys.length - this.limit,
      MERGED_NAMES_PAGE_SIZE,
      "name",
    );
  }
}

function createVariantLabel([wording, mentionCount, rule]) {
  const details = createElement("small", { className: "quiet" }, ` (${formatNumber(mentionCount)}, ${rule})`);
  return createElement("span", {}, createElement("bdi", {}, wording), details);
}
