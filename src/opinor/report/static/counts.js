// Count opinions by key. Counts are kept in typed arrays, since there can be as many keys as opinions.

const COUNT_FIELDS = ["unlabelled", ...index.polarities, "total", "documents", "lastDocument"];
const [TOTAL, DOCUMENTS, LAST_DOCUMENT] = ["total", "documents", "lastDocument"].map((name) =>
  COUNT_FIELDS.indexOf(name),
);
// A key is a group, a column's code or a day. Days from the year 1500 to 2200 lie within this distance of zero.
const KEY_OFFSET = 200_000;
const KEY_CAPACITY = KEY_OFFSET + Math.max(KEY_OFFSET, names.labels.length, citations.length);

class KeyCounts {
  // `selectedOpinions` must be in input order. `getKeys` returns an array of integers for an opinion.
  constructor(selectedOpinions, getKeys) {
    const keys = [];
    const rowOffsets = new Int32Array(KEY_CAPACITY); // 0 for an absent key
    let rows = new Int32Array(256 * COUNT_FIELDS.length);
    for (const opinion of selectedOpinions) {
      const documentNumber = opinions.document[opinion] + 1;
      for (const key of getKeys(opinion)) {
        const offset = (rowOffsets[key + KEY_OFFSET] ||= keys.push(key) * COUNT_FIELDS.length);
        if (offset === rows.length) rows = new Int32Array(rows.buffer.transfer(2 * rows.byteLength));
        rows[offset + TOTAL]++;
        rows[offset + 1 + opinions.polarity[opinion]]++;
        if (rows[offset + LAST_DOCUMENT] !== documentNumber) rows[offset + DOCUMENTS]++;
        rows[offset + LAST_DOCUMENT] = documentNumber;
      }
    }
    Object.assign(this, { keys, rowOffsets, rows });
  }

  // Return an object with `key` and each of COUNT_FIELDS. The counts of an absent key are zero.
  getCounts(key) {
    const offset = this.rowOffsets[key + KEY_OFFSET];
    return { key, ...Object.fromEntries(COUNT_FIELDS.map((name, field) => [name, this.rows[offset + field]])) };
  }

  // Return the counts of the `limit` keys with the highest value of `fieldName`.
  selectLargest(fieldName, limit, keys = this.keys) {
    const { rows, rowOffsets } = this;
    const field = COUNT_FIELDS.indexOf(fieldName);
    const compare = (firstKey, secondKey) => {
      const [a, b] = [rowOffsets[firstKey + KEY_OFFSET], rowOffsets[secondKey + KEY_OFFSET]];
      return (
        rows[b + field] - rows[a + field] ||
        rows[b + TOTAL] - rows[a + TOTAL] ||
        rows[b + DOCUMENTS] - rows[a + DOCUMENTS]
      );
    };
    return selectTop(keys, limit, compare).map((key) => this.getCounts(key));
  }
}

// Return the first `limit` items in stable sorted order, without sorting the rest.
function selectTop(items, limit, compare) {
  const topItems = [];
  for (const item of items) {
    if (topItems.length === limit && compare(item, topItems[limit - 1]) >= 0) continue;
    topItems.splice(topItems.findLastIndex((other) => compare(other, item) <= 0) + 1, 0, item);
    if (topItems.length > limit) topItems.pop();
  }
  return topItems;
}
