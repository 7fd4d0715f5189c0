// The dimensions that a view can group by. Each maps an opinion to keys, and a key to a label and to filters.

function createPeriodDimension(unit) {
  return {
    title: capitalize(unit),
    noun: unit,
    isChronological: true,
    getKeys(opinion) {
      const period = getDocumentPeriods(unit)[opinions.document[opinion]];
      return period === null ? [] : [period];
    },
    getLabel: (period) => formatPeriod(period, unit),
    // A period can extend beyond the current range of dates, and selecting it must not widen that range.
    getFilters: (period, state) => ({
      from: toIsoDate(Math.max(period, state.from ? parseDay(state.from) : -Infinity)),
      to: toIsoDate(Math.min(getPeriodEnd(period, unit), state.to ? parseDay(state.to) : Infinity)),
    }),
  };
}

function createColumnDimension(column) {
  return {
    title: capitalize(column.name),
    noun: "group",
    getKeys: (opinion) => [column.codes[opinions.document[opinion]]],
    getLabel: (code) => column.values[code],
    getFilters: (code) => ({ [`column.${column.name}`]: column.values[code] }),
  };
}

const DIMENSIONS = {
  holder: {
    title: "Holder",
    noun: "holder",
    getKeys: (opinion) => (opinions.holder[opinion] === NO_HOLDER ? [] : [opinions.holder[opinion]]),
    getLabel,
    getFilters: (group) => ({ holder: getLabel(group), holder_search: "" }),
  },
  target: {
    title: "Target",
    noun: "target",
    getKeys: (opinion, selection) => selection.getTargets(opinion),
    getLabel,
    getFilters: (group) => ({ target: getLabel(group), target_search: "" }),
  },
};
for (const column of index.columns) DIMENSIONS[`column.${column.name}`] = createColumnDimension(column);
for (const unit of documentDates ? ["month", "year", "week"] : []) DIMENSIONS[unit] = createPeriodDimension(unit);
