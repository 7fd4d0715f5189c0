// Save the selected rows, or the table of holders, as CSV.

// A spreadsheet evaluates a cell that starts with one of these, unless an apostrophe precedes it.
const FORMULA_PREFIX = /^(?:[\t\r]|\s*[=+\-@＝＋－＠])/;
const PLAIN_NUMBER = /^[+-]?\d+(?:\.\d+)?$/;
const EXPORT_BATCH_SIZE = 5000;
const OPINION_COLUMNS = ["holder", "targets", "polarity", "kind", "confidence", "expression", "sentence"];

function formatCsvRow(values) {
  const cells = values.map((value) => {
    const text = String(value ?? "");
    const cell = FORMULA_PREFIX.test(text) && !PLAIN_NUMBER.test(text) ? `'${text}` : text;
    return /[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
  });
  return `${cells.join(",")}\r\n`;
}

function saveFile(fileName, parts) {
  const href = URL.createObjectURL(new Blob(parts, { type: "text/csv" }));
  createElement("a", { href, download: fileName }).click();
}

async function saveHolderTable() {
  saveFile("holders.csv", [await decodeBlock(findBlocks("holder-csv")[0])]);
}

// Return the name of each document-level column, with a function from a document index to its value.
function listDocumentColumns() {
  const columns = new Map([["id", (documentIndex) => citations[documentIndex].id]]);
  for (const field of ["title", "url"].filter((name) => citations.some((citation) => citation[name]))) {
    columns.set(field, (documentIndex) => citations[documentIndex][field]);
  }
  if (index.dates) columns.set("date", (documentIndex) => index.dates.values[documentIndex]);
  for (const column of index.columns) {
    let { name } = column;
    while (columns.has(name) || OPINION_COLUMNS.includes(name)) name = `input_${name}`;
    columns.set(name, (documentIndex) => getColumnValue(column, documentIndex));
  }
  return columns;
}

async function saveRows(selection) {
  const documentColumns = listDocumentColumns();
  const lines = ["\ufeff", formatCsvRow([...documentColumns.keys(), ...OPINION_COLUMNS])]; // the mark is for Excel
  for (let offset = 0; offset < selection.opinions.length; offset += EXPORT_BATCH_SIZE) {
    const batch = selection.opinions.slice(offset, offset + EXPORT_BATCH_SIZE);
    const cards = await loadCards(batch);
    for (const [position, opinion] of batch.entries()) {
      const values = [
        ...Array.from(documentColumns.values(), (getValue) => getValue(opinions.document[opinion])),
        names.labels[opinions.holder[opinion]],
        opinions.targets[opinion].map(getLabel).join("; "),
        index.polarities[opinions.polarity[opinion]],
        index.kinds[opinions.kind[opinion]],
        opinions.confidence[opinion],
        cards[position].expression,
        cards[position].sentence,
      ];
      lines.push(formatCsvRow(values));
    }
  }
  saveFile("opinions.csv", lines);
}
