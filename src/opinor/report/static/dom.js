// Helpers for creating elements. Strings become text nodes, never markup.

const getElement = (id) => document.getElementById(id);
const numberFormat = new Intl.NumberFormat("en");
const formatNumber = (value) => numberFormat.format(value);
const formatCount = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
const capitalize = (text) => text.charAt(0).toUpperCase() + text.slice(1);

// Falsy children are skipped, so that a child can be conditional.
function createElement(tagName, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tagName), properties);
  element.append(...children.filter(Boolean));
  return element;
}

function createPolarityLabel(polarity, text) {
  return createElement("span", { className: `opinor-polarity opinor-${polarity}` }, text);
}

const BAR_SEGMENTS = ["positive", "neutral", "unlabelled", "mixed", "negative"];

// Return the segments of a stacked bar, as fractions of `total` along "width" or "height".
function createBarSegments(counts, total, dimension) {
  return BAR_SEGMENTS.filter((segment) => counts[segment]).map((segment) => {
    const element = createElement("span", { className: `segment ${features.hasPolarity ? segment : ""}` });
    element.style[dimension] = `${(100 * counts[segment]) / total}%`;
    return element;
  });
}

function updateMoreButton(button, remainingCount, pageSize, noun) {
  button.hidden = remainingCount <= 0;
  button.textContent =
    remainingCount > pageSize
      ? `Show ${pageSize} more of ${formatCount(remainingCount, noun)}`
      : `Show ${formatNumber(remainingCount)} more ${noun}${remainingCount === 1 ? "" : "s"}`;
}
