// A table of holders or targets, sorted by one of the counts that it shows.

const INITIAL_RANKING_ROWS = 10;
const RANKING_PAGE_SIZE = 40;
const CAUTION_TOOLTIP = "Counted by its wording. It may be different holders in different documents.";

class Ranking {
  // `role` is "holder" or "target".
  constructor(role) {
    const panel = getElement(`${role}s`);
    Object.assign(this, { role, panel, table: panel.querySelector("table"), rowLimit: INITIAL_RANKING_ROWS });
    enableArrowNavigation(this.table);
    panel.querySelector(".more").addEventListener("click", () => {
      const firstNewRow = this.rowLimit;
      this.rowLimit += RANKING_PAGE_SIZE;
      this.render();
      this.table.tBodies[0].rows[firstNewRow].querySelector("button").focus();
    });
  }

  update(selection) {
    const getKeys = this.role === "holder" ? (opinion) => [opinions.holder[opinion]] : selection.getTargets;
    Object.assign(this, { selection, groupCounts: new KeyCounts(selection.opinions, getKeys) });
    this.render();
  }

  render() {
    const sortField = this.selection.state[`${this.role}_sort`];
    const namedGroups = this.groupCounts.keys.filter((group) => group !== NO_HOLDER);
    const rows = this.groupCounts.selectLargest(sortField, this.rowLimit, namedGroups);
    if (namedGroups.length < this.groupCounts.keys.length) rows.push(this.groupCounts.getCounts(NO_HOLDER));
    const maxTotal = Math.max(...rows.map(({ total }) => total));
    replaceNavigableChildren(this.table, [
      createElement("thead", {}, this.createHeaderRow(sortField)),
      createElement("tbody", {}, ...rows.map((counts) => this.createRow(counts, maxTotal))),
    ]);
    this.table.hidden = !rows.length;
    this.panel.querySelector(".empty").hidden = rows.length > 0;
    updateMoreButton(
      this.panel.querySelector(".more"),
      namedGroups.length - this.rowLimit,
      RANKING_PAGE_SIZE,
      this.role,
    );
  }

  createHeaderRow(sortField) {
    const createHeading = (field, label) => {
      const onclick = () => applyChanges({ [`${this.role}_sort`]: field });
      const button = createElement(
        "button",
        { id: `${this.role}-sort-${field}`, title: "Sort by this column", onclick },
        label,
      );
      return createElement("th", { scope: "col", ariaSort: sortField === field ? "descending" : null }, button);
    };
    const createPolarityHeading = (polarity) => {
      const text = createElement("span", { className: "wide-only" }, capitalize(polarity));
      return features.hasPolarity && createHeading(polarity, createPolarityLabel(polarity, text));
    };
    return createElement(
      "tr",
      {},
      createElement("th", { scope: "col" }, capitalize(this.role)),
      createHeading("total", capitalize(`${this.selection.noun}s`)),
      createHeading("documents", "Docs"),
      createPolarityHeading("positive"),
      createElement("td", { className: "bar-cell" }),
      createPolarityHeading("negative"),
    );
  }

  createRow(counts, maxTotal) {
    const group = counts.key;
    const filters = DIMENSIONS[this.role].getFilters(group);
    const createCountCell = (field, noun, extraFilters = {}) => {
      if (!counts[field]) return createElement("td", { className: "zero" }, "0");
      const title = `${getLabel(group)}: ${formatCount(counts[field], noun)}`;
      const [id, properties] = [`${this.role}-${group}-${field}`, { title, ariaLabel: title }];
      const button = createFilterButton(id, { ...filters, ...extraFilters }, properties, formatNumber(counts[field]));
      return createElement("td", {}, button);
    };
    const createPolarityCell = (polarity) =>
      features.hasPolarity && createCountCell(polarity, `${polarity} ${this.selection.noun}`, { polarity });
    // The bar shows shares where there is polarity, and otherwise the count relative to the largest.
    const segments = createBarSegments(counts, features.hasPolarity ? counts.total : maxTotal, "width");
    return createElement(
      "tr",
      {},
      this.createNameCell(group, filters),
      createCountCell("total", this.selection.noun),
      createCountCell("documents", "document"),
      createPolarityCell("positive"),
      createElement("td", { className: "bar-cell" }, createElement("div", { className: "bar" }, ...segments)),
      createPolarityCell("negative"),
    );
  }

  createNameCell(group, filters) {
    const className = group === NO_HOLDER ? "name unnamed" : "name";
    const button = createFilterButton(`${this.role}-${group}-name`, filters, { className }, getLabel(group));
    const caution = this.role === "holder" && names.cautions[group];
    const tag = caution && createElement("span", { className: "tag", title: CAUTION_TOOLTIP }, caution);
    return createElement("th", { scope: "row" }, button, tag);
  }
}
