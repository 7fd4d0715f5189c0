// Apply the filters. Every view shows the same selection.

// Searches ignore letter case, diacritics, line breaks and the style of quotation marks.
function foldText(text) {
  const lowerCase = text.toLowerCase();
  if (!/[^ -~]| {2}/.test(lowerCase)) return lowerCase;
  return lowerCase
    .normalize("NFKD")
    .replace(/[\p{M}\p{Cf}]/gu, "")
    .replace(/\s{2,}|[^\S ]/g, " ")
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"');
}

let foldedNames;

function getFoldedNames() {
  foldedNames ??= names.labels.map((label, group) =>
    foldText(names.variants[group] ? [label, ...getVariants(group).map(([wording]) => wording)].join(" | ") : label),
  );
  return foldedNames;
}

let foldedSentencesPromise;

// Each block is awaited separately, so the page stays responsive while this runs in the background.
async function foldSentences() {
  const foldedSentences = [];
  let [loadedBlock, texts] = [-1, []];
  for (const opinion of allOpinions) {
    const [block, position] = textLocations[opinions.document[opinion]];
    if (block !== loadedBlock) [loadedBlock, texts] = [block, await loadTextBlock(block)];
    foldedSentences.push(foldText(getSentence(opinion, texts[position])));
  }
  return foldedSentences;
}

const getFoldedSentences = () => (foldedSentencesPromise ??= foldSentences());

async function createSearchPredicate(query) {
  const terms = Array.from(foldText(query).matchAll(/"([^"]+)"|[^\s"]+/g), (match) => match[1] ?? match[0]);
  if (!terms.length) return null;
  const sentences = await getFoldedSentences();
  const holderNames = getFoldedNames();
  const ids = citations.map((citation) => foldText(citation.id));
  const matchesTerm = (opinion, term) =>
    sentences[opinion].includes(term) ||
    holderNames[opinions.holder[opinion]]?.includes(term) ||
    ids[opinions.document[opinion]] === term;
  return (opinion) => terms.every((term) => matchesTerm(opinion, term));
}

// Return the group whose label is `label`, or undefined.
function findGroup(label) {
  if (label === NO_HOLDER_LABEL) return NO_HOLDER;
  const group = names.labels.indexOf(label);
  return group < 0 ? undefined : group;
}

function createGroupPredicate(label, query) {
  const substring = foldText(query).trim();
  if (!label && !substring) return null;
  const selectedGroup = label && findGroup(label);
  const matchesQuery = substring && getFoldedNames().map((foldedName) => foldedName.includes(substring));
  return (group) => (!label || group === selectedGroup) && (!substring || matchesQuery[group]);
}

function createDocumentPredicate(state) {
  const predicates = index.columns
    .filter((column) => state[`column.${column.name}`])
    .map((column) => (documentIndex) => getColumnValue(column, documentIndex) === state[`column.${column.name}`]);
  const [firstDay, lastDay] = [state.from && parseDay(state.from), state.to && parseDay(state.to)];
  if (state.from) predicates.push((documentIndex) => documentDates[documentIndex]?.firstDay >= firstDay);
  if (state.to) predicates.push((documentIndex) => documentDates[documentIndex]?.lastDay <= lastDay);
  if (!predicates.length) return null;
  const isSelected = citations.map((_, documentIndex) => predicates.every((predicate) => predicate(documentIndex)));
  return (opinion) => isSelected[opinions.document[opinion]];
}

const isSigned = (opinion) => opinions.polarity[opinion] === POSITIVE || opinions.polarity[opinion] === NEGATIVE;

function createPolarityPredicate(polarity) {
  const code = index.polarities.indexOf(polarity);
  return polarity === "signed" ? isSigned : polarity && ((opinion) => opinions.polarity[opinion] === code);
}

function createKindPredicate(kind) {
  const code = index.kinds.indexOf(kind);
  if (kind === "subjective") return (opinion) => opinions.kind[opinion] !== STATEMENT;
  return kind !== "all" && ((opinion) => opinions.kind[opinion] === code);
}

async function selectOpinions(state) {
  const matchesHolder = createGroupPredicate(state.holder, state.holder_search);
  const matchesTarget = createGroupPredicate(state.target, state.target_search);
  const minConfidence = Number(state.confidence);
  const predicates = [
    matchesHolder && ((opinion) => matchesHolder(opinions.holder[opinion])),
    matchesTarget && ((opinion) => opinions.targets[opinion].some(matchesTarget)),
    createDocumentPredicate(state),
    createPolarityPredicate(state.polarity),
    createKindPredicate(state.kind),
    minConfidence && ((opinion) => (opinions.confidence[opinion] ?? 1) >= minConfidence),
    await createSearchPredicate(state.search),
  ];
  return {
    state,
    opinions: predicates.filter(Boolean).reduce((remaining, predicate) => remaining.filter(predicate), allOpinions),
    // An opinion can have several targets, and views count only those that pass the filter.
    getTargets: (opinion) =>
      matchesTarget ? opinions.targets[opinion].filter(matchesTarget) : opinions.targets[opinion],
    noun: { all: "row", subjective: "opinion" }[state.kind] ?? state.kind,
  };
}
