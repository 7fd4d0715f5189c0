// Decode the blocks that payload.py wrote. An opinion is an index into the arrays of `opinions`.

const NO_HOLDER = -1;
const NO_HOLDER_LABEL = "(no holder named)";
const findBlocks = (blockType) => Array.from(document.querySelectorAll(`[data-block=${blockType}]`));

function decodeBlock(scriptElement) {
  const binary = atob(scriptElement.textContent);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

const index = await (async () => decodeBlock(findBlocks("index")[0]))().catch((error) => {
  document.getElementById("loading").textContent = "The data cannot be decoded. Use a newer browser, or rebuild it.";
  throw error;
});
const { opinions, names, citations } = index;
const allOpinions = Array.from(opinions.document.keys());
const [POSITIVE, NEGATIVE] = ["positive", "negative"].map((polarity) => index.polarities.indexOf(polarity));
const STATEMENT = index.kinds.indexOf("statement");
const features = {
  hasPolarity: opinions.polarity.some((polarity) => polarity >= 0),
  hasConfidence: opinions.confidence.some((confidence) => confidence !== null),
  hasTargets: opinions.targets.some((targets) => targets.length),
  kinds: new Set(Array.from(new Set(opinions.kind), (kind) => index.kinds[kind])),
};

const getLabel = (group) => (group === NO_HOLDER ? NO_HOLDER_LABEL : names.labels[group]);
const getVariants = (group) => names.variants[group] ?? [];
const getColumnValue = (column, documentIndex) => column.values[column.codes[documentIndex]];

// Python's offsets count code points, which differ from UTF-16 indices only if the text has a surrogate pair.
class CodePointText {
  constructor(text) {
    this.text = text;
    this.codePoints = /[\ud800-\udbff]/.test(text) ? Array.from(text) : null;
  }

  slice(start, end) {
    return this.codePoints ? this.codePoints.slice(start, end).join("") : this.text.slice(start, end);
  }
}

const textBlocks = findBlocks("texts");
const textLocations = index.textBlockSizes.flatMap((size, block) => Array.from({ length: size }, (_, i) => [block, i]));
const textBlockPromises = [];

function loadTextBlock(block) {
  textBlockPromises[block] ??= decodeBlock(textBlocks[block]).then((texts) =>
    texts.map((text) => new CodePointText(text)),
  );
  return textBlockPromises[block];
}

async function loadText(documentIndex) {
  const [block, position] = textLocations[documentIndex];
  return (await loadTextBlock(block))[position];
}

function getSentence(opinion, text) {
  const start = opinions.sentenceStart[opinion];
  return text.slice(start, start + opinions.sentenceLength[opinion]);
}

const cardBlocks = findBlocks("cards");

// Return each opinion's sentence, its expression, and a function that renders its card.
function loadCards(requestedOpinions) {
  const blockPromises = new Map();
  return Promise.all(
    requestedOpinions.map(async (opinion) => {
      const block = Math.floor(opinion / index.cardsPerBlock);
      if (!blockPromises.has(block)) blockPromises.set(block, decodeBlock(cardBlocks[block]));
      const text = await loadText(opinions.document[opinion]);
      const [expressionRange, ...parts] = (await blockPromises.get(block))[opinion % index.cardsPerBlock];
      const sliceSentence = (range) => text.slice(...range.map((offset) => opinions.sentenceStart[opinion] + offset));
      const renderPart = (part) => (typeof part === "string" ? part : escapeHtml(sliceSentence(part)));
      return {
        sentence: getSentence(opinion, text),
        expression: sliceSentence(expressionRange),
        renderHtml: () => parts.map(renderPart).join(""),
      };
    }),
  );
}

function escapeHtml(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
}
