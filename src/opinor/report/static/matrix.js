// A cross-tabulation of positive and negative opinions. Each cell and heading is a button that applies its filters.

const MATRIX_PAGE_SIZE = 10;
const MIN_COLUMN_WIDTH = 72;
const ROW_HEADING_WIDTH = 130;

class StanceMatrix {
  // With `hasTotalRow`, the first row counts each column's opinions whatever their row.
  // The table scrolls sideways if `minColumnCount` columns do not fit.
  constructor(panel, { hasTotalRow, minColumnCount }) {
    const table = panel.querySelector("table");
    Object.assign(this, { panel, table, hasTotalRow, minColumnCount, rowPages: 1, columnPages: 1 });
    enableArrowNavigation(this.table);
    // Many browsers hide scrollbars, so overflow needs another cue.
    const scroller = table.parentElement;
    const observer = new ResizeObserver(() => {
      panel.querySelector(".overflow-note").hidden = scroller.scrollWidth <= scroller.clientWidth;
    });
    for (const element of [scroller, table]) observer.observe(element);
    panel.querySelector(".more-rows").addEventListener("click", () => {
      const firstNewRow = this.table.rows.length;
      this.rowPages++;
      this.render();
      this.table.rows[firstNewRow].querySelector("button").focus();
    });
    panel.querySelector(".more-columns").addEventListener("click", () => {
      const firstNewColumn = this.table.rows[0].cells.length;
      this.columnPages++;
      this.render();
      this.table.rows[0].cells[firstNewColumn]?.querySelector("button").focus();
    });
  }

  update(selection, rowDimension, columnDimension, availableWidth) {
    const getRowKeys = (opinion) => rowDimension.getKeys(opinion, selection);
    const getColumnKeys = (opinion) => columnDimension.getKeys(opinion, selection);
    const stances = selection.opinions.filter((opinion) => isSigned(opinion) && getColumnKeys(opinion).length);
    const pairedStances = stances.filter((opinion) => getRowKeys(opinion).length);
    const columnTotals = new KeyCounts(this.hasTotalRow ? stances : pairedStances, getColumnKeys);
    Object.assign(this, { selection, rowDimension, columnDimension, getRowKeys, getColumnKeys });
    Object.assign(this, { pairedStances, columnTotals, availableWidth });
    this.render();
  }

  render() {
    const fittingCount = Math.floor((this.availableWidth - ROW_HEADING_WIDTH - 30) / MIN_COLUMN_WIDTH);
    const columnPageSize = Math.max(this.minColumnCount, fittingCount);
    const columns = selectHeadings(this.columnTotals, this.columnDimension, this.columnPages * columnPageSize);
    const visibleColumnKeys = new Set(columns.map(({ key }) => key));
    const isVisible = (key) => visibleColumnKeys.has(key);
    // Rows are ranked by their counts in the visible columns, so that no row is empty.
    const visibleStances = this.pairedStances.filter((opinion) => this.getColumnKeys(opinion).some(isVisible));
    const rowTotals = new KeyCounts(visibleStances, this.getRowKeys);
    const rows = selectHeadings(rowTotals, this.rowDimension, this.rowPages * MATRIX_PAGE_SIZE);
    const cellCounts = this.countCells(visibleStances, rows, columns);
    const maxTotal = cellCounts.flat().reduce((maximum, { total }) => Math.max(maximum, total), 1);

    const corner = createElement(
      "th",
      { scope: "col" },
      `${this.rowDimension.title}\u00a0↓ ${this.columnDimension.title}\u00a0→`,
    );
    const headings = columns.map(({ key }) => this.createHeading("col", this.columnDimension, key));
    const bodyRows = rows.map(({ key }, position) => this.createRow(key, cellCounts[position], maxTotal));
    if (this.hasTotalRow) bodyRows.unshift(this.createTotalRow(columns));
    replaceNavigableChildren(this.table, [
      createElement("thead", {}, createElement("tr", {}, corner, ...headings)),
      createElement("tbody", {}, ...bodyRows),
    ]);
    this.table.hidden = !columns.length;
    this.panel.querySelector(".empty").hidden = columns.length > 0;
    const [moreRows, moreColumns] = this.panel.querySelectorAll(".more-rows, .more-columns");
    updateMoreButton(moreRows, rowTotals.keys.length - rows.length, MATRIX_PAGE_SIZE, this.rowDimension.noun);
    updateMoreButton(
      moreColumns,
      this.columnTotals.keys.length - columns.length,
      columnPageSize,
      this.columnDimension.noun,
    );
  }

  // Return the counts of the visible cells, by row and then by column.
  countCells(visibleStances, rows, columns) {
    const stancesByRow = new Map(rows.map(({ key }) => [key, []]));
    for (const opinion of visibleStances) {
      for (const key of this.getRowKeys(opinion)) stancesByRow.get(key)?.push(opinion);
    }
    return Array.from(stancesByRow.values(), (stances) => {
      const countsByColumn = new KeyCounts(stances, this.getColumnKeys);
      return columns.map(({ key }) => countsByColumn.getCounts(key));
    });
  }

  createHeading(scope, dimension, key) {
    const filters = dimension.getFilters(key, this.selection.state);
    const button = createFilterButton(`${this.panel.id}-${scope}-${key}`, filters, {}, dimension.getLabel(key));
    return createElement("th", { scope }, button);
  }

  createRow(rowKey, rowCounts, maxTotal) {
    const row = {
      id: rowKey,
      label: this.rowDimension.getLabel(rowKey),
      filters: this.rowDimension.getFilters(rowKey, this.selection.state),
    };
    const cells = rowCounts.map((counts) => this.createCell(row, counts, maxTotal));
    return createElement("tr", {}, this.createHeading("row", this.rowDimension, rowKey), ...cells);
  }

  createTotalRow(columns) {
    const row = { id: "all", label: "All", filters: {} };
    const maxTotal = Math.max(1, ...columns.map(({ total }) => total));
    const cells = columns.map((counts) => this.createCell(row, counts, maxTotal));
    return createElement("tr", { className: "total" }, createElement("th", { scope: "row" }, row.label), ...cells);
  }

  createCell(row, counts, maxTotal) {
    if (!counts.total) return createElement("td");
    const { key, positive, negative, total } = counts;
    const { state } = this.selection;
    // The row's filters come first, so that a period within a period narrows the range of dates.
    const filters = { ...row.filters, polarity: state.polarity || "signed" };
    Object.assign(filters, this.columnDimension.getFilters(key, { ...state, ...filters }));
    const description = `${formatNumber(positive)} positive, ${formatNumber(negative)} negative`;
    const title = `${row.label} → ${this.columnDimension.getLabel(key)}: ${description}`;
    const labels = ["positive", "negative"].map(
      (polarity) => counts[polarity] && createPolarityLabel(polarity, formatNumber(counts[polarity])),
    );
    const button = createFilterButton(
      `${this.panel.id}-${row.id}-${key}`,
      filters,
      { title, ariaLabel: title },
      ...labels,
    );
    const color = positive === negative ? "neutral" : positive > negative ? "positive" : "negative";
    const opacity = 5 + 20 * Math.sqrt(total / maxTotal);
    button.style.background = `color-mix(in srgb, var(--${color}) ${opacity}%, var(--paper))`;
    return createElement("td", {}, button);
  }
}

function selectHeadings(keyCounts, dimension, limit) {
  if (!dimension.isChronological) return keyCounts.selectLargest("total", limit);
  return selectTop(keyCounts.keys, limit, (a, b) => a - b).map((key) => keyCounts.getCounts(key));
}
