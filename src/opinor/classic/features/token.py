"""The papers' tagger features (2005 and 2006, section 3.1 of each)."""

from collections.abc import Sequence

from opinor.classic.lexicon import LexiconMatches
from opinor.classic.syntax.parsed_sentence import ParsedSentence


def build_window_columns(name: str, values: Sequence[object], radius: int) -> list[list[str]]:
    """Return one feature column per offset from -`radius` to `radius`, with each token's value at that offset."""
    padded = ["<start>"] * radius + list(map(str, values)) + ["<end>"] * radius
    columns = []
    for offset in range(-radius, radius + 1):
        prefix, start = f"{name}{offset:+}=", radius + offset
        columns.append([prefix + value for value in padded[start : start + len(values)]])
    return columns


def extract_2005_features(sentence: ParsedSentence, matches: LexiconMatches) -> list[list[str]]:
    columns = build_window_columns("pos", sentence.pos, 2) + build_window_columns("opinion", matches.is_opinion_word, 1)
    rows = [list(row) for row in zip(*columns, strict=True)]
    # Propagation also gives a chunk the subclass of its first seed word.
    subclass_by_chunk_head: dict[int, str] = {}
    for chunk, subclass in zip(sentence.chunks, matches.subclasses, strict=True):
        if subclass:
            subclass_by_chunk_head.setdefault(chunk.head, subclass)
    for token, (row, word, chunk) in enumerate(zip(rows, sentence.words, sentence.chunks, strict=True)):
        previous_chunk = sentence.chunks[token - 1] if token else None
        row += [f"role={chunk.role}", f"role-1={previous_chunk and previous_chunk.role}"]
        if word.isupper():
            row.append("all-capital")
        if word[0].isupper():
            row.append("initial-capital")
        if matches.subclasses[token]:
            row.append(f"subclass={matches.subclasses[token]}")
        if matches.in_opinion_chunk[token]:
            row.append("opinion-chunk")
        if chunk.parent and matches.in_opinion_chunk[chunk.parent.head]:
            row.append("opinion-parent")
        if chunk.parent and chunk.parent.head in subclass_by_chunk_head:
            row.append(f"parent-subclass={subclass_by_chunk_head[chunk.parent.head]}")
        if chunk.is_argument:
            row.append("argument")
        if chunk is not previous_chunk:
            row.append("boundary")
        if sentence.semantic_classes[token]:
            row.append(f"class={sentence.semantic_classes[token]}")
    return rows


def extract_2006_features(sentence: ParsedSentence, matches: LexiconMatches) -> list[list[str]]:
    """The word window uses lemmas, which scored higher than surface forms on the development set."""
    columns = build_window_columns("word", sentence.lemmas, 4) + build_window_columns("tag", sentence.tags, 2)
    return extract_base_features(sentence, matches, columns)


def extract_base_features(
    sentence: ParsedSentence, matches: LexiconMatches, window_columns: list[list[str]]
) -> list[list[str]]:
    """Return the 2005 features plus `window_columns` and the 2006 paper's dictionary and hypernym features."""
    rows = extract_2005_features(sentence, matches)
    # The dictionary counts only opinion expressions; the 2005 lexicon also counts expressive subjective elements.
    in_dictionary = [
        bool(subclass) or 0 < counts.total <= 2 * counts.in_expression
        for subclass, counts in zip(matches.subclasses, matches.word_counts, strict=True)
    ]
    dictionary_chunks = {chunk.head for chunk, is_entry in zip(sentence.chunks, in_dictionary, strict=True) if is_entry}
    window_rows = zip(*window_columns, *build_window_columns("dictionary", in_dictionary, 1), strict=True)
    for row, window_row, chunk, sense in zip(rows, window_rows, sentence.chunks, sentence.senses, strict=True):
        row += window_row
        if chunk.parent and chunk.parent.head in dictionary_chunks:
            row.append("dictionary-parent")
        if sense.hypernym:
            row.append(f"hypernym={sense.hypernym}")
    return rows
