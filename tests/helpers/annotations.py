"""Builders and summaries of annotated documents, for the tests of evaluation and of the annotation formats."""

from opinor import Span

TEXT = "Guests love the quiet\nrooms and the bar."


def find_span(text, phrase, start=0):
    offset = text.index(phrase, start)
    return Span(offset, offset + len(phrase), phrase)


def summarize_opinions(document):
    return [
        (
            opinion.expression.text,
            opinion.source and opinion.source.text,
            [target.text for target in opinion.targets or ()],
            opinion.polarity,
        )
        for opinion in document.opinions
    ]


def perturb_span(span, text, rng):
    """Return a span record whose boundaries are shifted at random."""
    max_shift = rng.choice([0, 0, 0, 3, 12, 60])
    start = min(max(span["start"] + rng.randint(-max_shift, max_shift), 0), len(text) - 1)
    end = min(max(span["end"] + rng.randint(-max_shift, max_shift), start + 1), len(text))
    return {"start": start, "end": end, "text": text[start:end]}


def perturb_stances(record, rng):
    """Simulate a weak model on a gold record: rows are dropped and repeated, and their fields are corrupted."""
    rows = []
    for row in record["opinions"]:
        for _ in range(rng.choice([0, 1, 1, 1, 1, 2])):
            targets = [
                perturb_span(target, record["text"], rng)
                | {"entity": rng.choice([target.get("entity")] * 3 + ["Piers Lund", None])}
                for target in row.get("targets") or []
            ]
            last_name = row.get("holder") and row["holder"].split()[-1]
            changes = {
                "targets": targets,
                "polarity": rng.choice([row.get("polarity")] * 5 + ["positive", "negative"]),
                "holder": rng.choice([row.get("holder")] * 4 + [last_name, "Mara Voss", None]),
                "by_author": rng.choice([row.get("by_author")] * 8 + [True, False]),
                "confidence": rng.random(),
            }
            rows.append(row | changes)
    rows.sort(key=lambda row: (row["expression"]["start"], row["expression"]["end"]))
    return {"id": record["id"], "text": record["text"], "opinions": rows}
