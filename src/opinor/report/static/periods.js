// Calendar arithmetic. A day is a count of days since 1970-01-01, and a period is identified by its first day.

const MILLISECONDS_PER_DAY = 86_400_000;
const MAX_DAYS_PER_UNIT = { day: 1, week: 7, month: 31, year: 366 };
const MONTH_NAMES = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

const parseDay = (isoDate) => Date.parse(isoDate) / MILLISECONDS_PER_DAY;
const toDate = (day) => new Date(day * MILLISECONDS_PER_DAY);
const toIsoDate = (day) => toDate(day).toISOString().slice(0, 10);
const getPeriodEnd = (start, unit) => getPeriodStart(start + MAX_DAYS_PER_UNIT[unit], unit) - 1;

function getPeriodStart(day, unit) {
  if (unit === "day") return day;
  const date = toDate(day);
  if (unit === "week") return day - ((date.getUTCDay() + 6) % 7); // weeks start on Monday
  return Date.UTC(date.getUTCFullYear(), unit === "month" ? date.getUTCMonth() : 0) / MILLISECONDS_PER_DAY;
}

function formatPeriodStart(start, unit) {
  const date = toDate(start);
  const fields = [date.getUTCDate(), MONTH_NAMES[date.getUTCMonth()], date.getUTCFullYear()];
  return fields.slice({ year: 2, month: 1 }[unit] ?? 0).join(" ");
}

const formatPeriod = (start, unit) => `${unit === "week" ? "Week of " : ""}${formatPeriodStart(start, unit)}`;

// A date such as "2026-03" covers a range of days.
const documentDates = index.dates?.values.map((isoDate) => {
  if (!isoDate) return null;
  const precision = { 4: "year", 7: "month" }[isoDate.length] ?? "day";
  const firstDay = parseDay(isoDate);
  return { precision, firstDay, lastDay: getPeriodEnd(firstDay, precision) };
});

const documentPeriodsByUnit = {};

// Return each document's period, or null where its date is missing or less precise than `unit`.
function getDocumentPeriods(unit) {
  documentPeriodsByUnit[unit] ??= documentDates.map((date) =>
    date && MAX_DAYS_PER_UNIT[date.precision] <= MAX_DAYS_PER_UNIT[unit] ? getPeriodStart(date.firstDay, unit) : null,
  );
  return documentPeriodsByUnit[unit];
}
