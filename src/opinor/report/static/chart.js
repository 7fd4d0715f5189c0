// Stacked bars over time. Selecting a bar narrows the range of dates, which zooms the chart.

const TICK_COUNT = 5;
const MAX_BAR_COUNT = 100;
const MIN_BAR_BUDGET = 10;

// Return a round, even maximum for the axis, so that the middle grid line is at an integer too.
function computeAxisMaximum(maxCount) {
  const step = Math.max(2, 10 ** Math.floor(Math.log10(maxCount)) / (maxCount < 100 ? 2.5 : 2));
  return Math.max(2, Math.ceil(maxCount / step) * step);
}

// Choose the shortest unit that fits the chart and is no more precise than most dates. The periods depend only on
// the range of dates, so the axis stays the same under other filters.
function choosePeriods(state) {
  const [from, to] = [state.from ? parseDay(state.from) : -Infinity, state.to ? parseDay(state.to) : Infinity];
  const dates = documentDates.filter((date) => date && date.firstDay >= from && date.lastDay <= to);
  if (!dates.length) return { unit: "day", periods: [] };
  const datesByPrecision = Object.values(Object.groupBy(dates, (date) => date.precision));
  const minDays = MAX_DAYS_PER_UNIT[datesByPrecision.sort((a, b) => b.length - a.length)[0][0].precision];
  const preciseDates = dates.filter((date) => MAX_DAYS_PER_UNIT[date.precision] <= minDays);
  const days = Array.from(new Set(preciseDates.map((date) => date.firstDay))).sort((a, b) => a - b);
  const barBudget = Math.min(MAX_BAR_COUNT, 2 * days.length + MIN_BAR_BUDGET); // few dates would leave most bars empty
  const minPeriodLength = Math.max(minDays, (days.at(-1) - days[0]) / barBudget);
  const unit = Object.keys(MAX_DAYS_PER_UNIT).find((name) => MAX_DAYS_PER_UNIT[name] >= minPeriodLength) ?? "year";
  const periods = [];
  for (let start = getPeriodStart(days[0], unit); start <= days.at(-1); start = getPeriodEnd(start, unit) + 1) {
    periods.push(start);
  }
  return { unit, periods };
}

function renderChart(selection) {
  const { unit, periods } = choosePeriods(selection.state);
  const dimension = createPeriodDimension(unit);
  const countsByPeriod = new KeyCounts(selection.opinions, dimension.getKeys);
  const periodCounts = periods.map((period) => countsByPeriod.getCounts(period));
  const axisMaximum = computeAxisMaximum(Math.max(1, ...periodCounts.map(({ total }) => total)));
  const bars = periodCounts.map((counts) => {
    const breakdown = index.polarities.map((name) => (counts[name] ? `, ${formatNumber(counts[name])} ${name}` : ""));
    const title = `${dimension.getLabel(counts.key)}: ${formatCount(counts.total, selection.noun)}${breakdown.join("")}`;
    const filters = dimension.getFilters(counts.key, selection.state);
    const segments = createBarSegments(counts, axisMaximum, "height");
    return createFilterButton(`period-${counts.key}`, filters, { title, ariaLabel: title }, ...segments);
  });
  replaceNavigableChildren(getElement("chart"), bars);

  const visibleSegments = BAR_SEGMENTS.filter((segment) => getElement("chart").querySelector(`.${segment}`));
  getElement("legend").replaceChildren(...visibleSegments.map(createLegendEntry));
  const axisLabels = [axisMaximum, axisMaximum / 2, 0].map((value) => createElement("span", {}, formatNumber(value)));
  getElement("axis").replaceChildren(...axisLabels);
  getElement("ticks").replaceChildren(...createTicks(periods, unit));
  const omittedCount = selection.opinions.length - periodCounts.reduce((sum, { total }) => sum + total, 0);
  const caption = getElement("chart-caption");
  caption.textContent = caption.dataset.defaultText =
    `${capitalize(selection.noun)}s per ${unit}, by the column “${index.dates.column}”.` +
    (omittedCount ? ` Not shown: ${formatNumber(omittedCount)} with no date that is precise enough.` : "");
}

function createLegendEntry(segment) {
  const swatch = createElement("span", { className: `segment ${segment}` });
  return createElement("span", {}, swatch, segment === "unlabelled" ? "no polarity" : segment);
}

function createTicks(periods, unit) {
  const step = Math.ceil(periods.length / TICK_COUNT);
  return periods.flatMap((period, position) => {
    if (position % step) return [];
    const tick = createElement("span", {}, formatPeriodStart(period, unit));
    const center = (position + 0.5) / periods.length;
    tick.style.left = `${100 * center}%`;
    // Labels near an edge are shifted inward, so that they stay inside the chart.
    tick.style.translate = `${center < 0.05 ? -1000 * center : center > 0.9 ? -100 * center : -50}%`;
    return [tick];
  });
}

function initializeChart() {
  const [chart, caption] = [getElement("chart"), getElement("chart-caption")];
  enableArrowNavigation(chart);
  // A tooltip needs a mouse, so the caption also shows the counts of the current bar.
  for (const eventType of ["focusin", "mouseover"]) {
    chart.addEventListener(eventType, ({ target }) => {
      caption.textContent = target.closest("button")?.title ?? caption.dataset.defaultText;
    });
  }
  for (const eventType of ["focusout", "mouseleave"]) {
    chart.addEventListener(eventType, () => {
      caption.textContent = caption.dataset.defaultText;
    });
  }
}
