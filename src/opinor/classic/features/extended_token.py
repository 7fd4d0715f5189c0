"""Token features that the papers do not have, selected on the development set.

In the stored feature names, `leaning` is a word's binned expression rate, `tone` is sentence-level subjectivity,
`place` is a token's position in its noun phrase, and `hangs` is its attachment.
"""

from collections.abc import Sequence

from opinor.classic.features.token import build_window_columns, extract_base_features
from opinor.classic.lexicon import CONTENT_POS, LexiconMatches
from opinor.classic.syntax.parsed_sentence import ParsedSentence

_REPORTING_SUBCLASSES = frozenset({"speech", "assertion"})
_MODIFIER_DEPS = frozenset("det predet amod compound nummod nmod quantmod case punct cc advmod".split())
_SUBJECTIVITY_CUE_TAGS = frozenset({"MD", "PRP", "PRP$", "JJR", "JJS", "RB", "DT", "IN", "WRB"})
_MAX_PREDICATES = 3


def extract_extended_features(
    sentence: ParsedSentence, matches: LexiconMatches
) -> tuple[list[list[str]], list[list[str]]]:
    """Return the feature rows of the expression tagger and of the source tagger."""
    base_rows = extract_base_features(sentence, matches, build_window_columns("word", sentence.lower_words, 2))
    # Unlike a lemma, its rate of occurring in expressions generalizes as a feature of its governor and dependents.
    rate_bins = [_bin_rate(counts.in_expression, counts.total) for counts in matches.word_counts]
    expression_rows = _extract_expression_features(sentence, matches, rate_bins)
    source_rows = _extract_source_features(sentence, matches, rate_bins)
    return (
        [base_row + row for base_row, row in zip(base_rows, expression_rows, strict=True)],
        [base_row + row for base_row, row in zip(base_rows, source_rows, strict=True)],
    )


def extract_subjectivity_features(sentence: ParsedSentence, matches: LexiconMatches) -> list[list[str]]:
    """Return features for classifying whether each token is in one of MPQA's expressive subjective elements."""
    padded_lemmas = ["<start>", *sentence.lemmas, "<end>"]
    return [
        [
            "bias",
            f"lemma={padded_lemmas[token + 1]}",
            f"lemma-1={padded_lemmas[token]}",
            f"lemma+1={padded_lemmas[token + 2]}",
            f"tag,dep={sentence.tags[token]}|{sentence.deps[token]}",
            f"head={sentence.lemmas[head]}",
            f"subclass={matches.subclasses[token]}",
            f"head-subclass={matches.subclasses[head]}",
            f"subjectivity={6 * counts.subjective // (counts.total + 1)}",
            f"quoted={sentence.in_quotation[token]}",
            f"entity={sentence.entity_types[token]}",
        ]
        for token, (head, counts) in enumerate(zip(sentence.heads, matches.word_counts, strict=True))
    ]


def _bin_rate(count: int, total: int) -> str:
    """Return a bin from "0" to "5" for `count` / `total`, with "?" appended for a rare word; "" for an unknown word."""
    if not total:
        return ""
    return f"{int(6 * count / (total + 1))}{'' if total > 2 else '?'}"


def _extract_expression_features(
    sentence: ParsedSentence, matches: LexiconMatches, rate_bins: Sequence[str]
) -> list[list[str]]:
    lemmas, deps = sentence.lemmas, sentence.deps
    padded_lemmas = ["<start>", *lemmas, "<end>"]
    rows, sentence_features = [], None
    for token, (lemma, tag, dep, head) in enumerate(zip(lemmas, sentence.tags, deps, sentence.heads, strict=True)):
        pos, subclass, rate_bin = sentence.pos[token], matches.subclasses[token], rate_bins[token]
        row = [
            f"lemma={lemma}",
            f"tag,dep={tag}|{dep}",
            f"lemma,dep={lemma}|{dep}",
            f"lemmas-1={padded_lemmas[token]}|{lemma}",
            f"lemmas+1={lemma}|{padded_lemmas[token + 2]}",
            f"head={lemmas[head]}|{dep}",
            f"head,lemma={lemmas[head]}|{lemma}",
            f"head-leaning={rate_bins[head]}|{dep}|{max(min(head - token, 3), -3)}",
            f"head-subclass={matches.subclasses[head]}|{dep}",
        ]
        if pos in CONTENT_POS or pos == "AUX":
            subject, counts = sentence.subjects[token], matches.word_counts[token]
            subject_class = "" if subject is None else sentence.get_class_or_pos(subject)
            row += [
                f"leaning={rate_bin}|{pos}",
                f"leaning,subclass={rate_bin}|{subclass}",
                f"leaning,subject={rate_bin}|{subject_class}",
                f"subjectivity={_bin_rate(counts.subjective, counts.total)}",
                f"subclass,tag={subclass}|{tag}|{sentence.is_passive(token)}",
                f"subject={subject_class}|{pos}",
                f"lemma,subject={lemma}|{subject_class}",
                f"field={sentence.senses[token].field}",
                f"stem={lemma[:5]}",
                f"quoted={sentence.in_quotation[token]}|{rate_bin}",
            ]
            for child in sentence.children[token]:
                relation = sentence.lower_words[child] if deps[child] in ("prep", "prt", "mark") else deps[child]
                if relation not in ("punct", "cc"):
                    row += [f"lemma,child={lemma}|{relation}", f"leaning,child={rate_bin}|{relation}"]
                if relation in ("dobj", "acomp", "attr", "xcomp"):
                    row += [f"child={relation}|{lemmas[child]}", f"child-leaning={relation}|{rate_bins[child]}"]
                elif relation in ("poss", "compound", "amod"):
                    row.append(f"owner={relation}|{sentence.semantic_classes[child]}|{rate_bin}")
            if subclass in _REPORTING_SUBCLASSES:
                sentence_features = sentence_features or _extract_sentence_features(sentence, matches)
                row += sentence_features
        rows.append(row)
    return rows


def _extract_sentence_features(sentence: ParsedSentence, matches: LexiconMatches) -> list[str]:
    """Return sentence-level subjectivity features, since the reported clause determines a speech verb's kind."""
    tokens = [token for token, subclass in enumerate(matches.subclasses) if subclass not in _REPORTING_SUBCLASSES]
    token_counts = (matches.word_counts[token] for token in tokens)
    rates = sorted((counts.subjective / (counts.total + 1.5) for counts in token_counts), reverse=True) + [0.0] * 3
    cue_tokens = [token for token in tokens if sentence.tags[token] in _SUBJECTIVITY_CUE_TAGS]
    return [
        *(f"tone-top>{step}" for step in range(int(8 * rates[0]))),
        *(f"tone-three>{step}" for step in range(int(4 * sum(rates[:3])))),
        *(f"tone-mean>{step}" for step in range(int(30 * sum(rates) / len(sentence)))),
        f"tone-quoted={min(sum(sentence.in_quotation), 12) // 4}|{any(sentence.in_quotation)}",
        f"tone-numbers={min(sentence.pos.count('NUM'), 3)}",
        *dict.fromkeys(f"tone-subclass={matches.subclasses[token]}" for token in tokens),
        *dict.fromkeys(f"tone-word={sentence.lemmas[token]}" for token in cue_tokens),
    ]


def _extract_source_features(
    sentence: ParsedSentence, matches: LexiconMatches, rate_bins: Sequence[str]
) -> list[list[str]]:
    """Give each token its attachment, its position in its phrase, and the features of that phrase's governor."""
    tags, pos, deps, heads = sentence.tags, sentence.pos, sentence.deps, sentence.heads
    predicates_by_subject: dict[int, list[int]] = {}
    for token, subject in enumerate(sentence.subjects):
        may_be_expression = rate_bins[token][:1] > "0" or matches.subclasses[token]
        if subject is not None and pos[token] in CONTENT_POS and may_be_expression:
            predicates_by_subject.setdefault(subject, []).append(token)

    def extract_governor_features(noun: int) -> list[str]:
        first_conjunct = sentence.find_first_conjunct(noun) if deps[noun] == "conj" else noun
        governor, relation = heads[first_conjunct], deps[first_conjunct]
        if relation == "pobj":
            governor, relation = heads[governor], sentence.lower_words[governor]
        outer_governor = sentence.find_first_conjunct(governor) if relation in ("of", "appos") else governor
        noun_class = sentence.semantic_classes[noun]
        features = [
            f"governor={relation}|{sentence.lemmas[governor]}",
            f"governor-subclass={relation}|{matches.subclasses[governor]}",
            f"governor-leaning={relation}|{rate_bins[governor]}|{pos[governor]}",
            f"governor-above={relation}|{deps[outer_governor]}|{matches.subclasses[heads[outer_governor]]}",
            f"noun={sentence.lemmas[noun]}",
            f"noun-class={noun_class}|{relation}",
        ]
        for predicate in predicates_by_subject.get(first_conjunct, ())[:_MAX_PREDICATES]:
            features += [
                f"predicate={sentence.lemmas[predicate]}",
                f"predicate-leaning={rate_bins[predicate]}|{deps[predicate]}|{sentence.is_passive(predicate)}",
                f"predicate-subclass={matches.subclasses[predicate]}|{noun_class}",
            ]
        return features

    phrase_heads = list(range(len(sentence)))
    for token in sentence.breadth_first_order:
        if deps[token] in _MODIFIER_DEPS and pos[heads[token]] != "VERB":
            phrase_heads[token] = phrase_heads[heads[token]]
    nouns = sentence.noun_phrases.keys() & phrase_heads
    governor_features = {noun: extract_governor_features(noun) for noun in nouns}
    rows = []
    for token, phrase_head in enumerate(phrase_heads):
        start, end = sentence.subtrees[phrase_head]
        side = (token > phrase_head) - (token < phrase_head)
        position = f"{token == start}|{token == end - 1}|{side}"
        governor = heads[phrase_head]
        attachment = sentence.lower_words[token] if pos[token] in ("ADP", "PUNCT", "CCONJ") else deps[token]
        rows.append(
            [
                f"tag,dep={tags[token]}|{deps[token]}",
                f"place={position}|{deps[phrase_head]}",
                f"place,tag={position}|{tags[token]}",
                f"entity={sentence.entity_types[token]}|{sentence.entity_types[token - 1] if token else ''}",
                f"deps={deps[token]}|{deps[phrase_head]}|{deps[governor]}",
                f"hangs={attachment}|{deps[governor]}|{matches.subclasses[heads[governor]]}",
                f"next={deps[token]}|{deps[token + 1] if token + 1 < len(sentence) else ''}",
                *governor_features.get(phrase_head, ()),
            ]
        )
    return rows
