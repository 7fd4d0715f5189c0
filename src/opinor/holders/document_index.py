"""Look up the sentence, quotation and speaker turn at a position."""

from bisect import bisect_right

from opinor.holders.entity_registry import DiscourseEntity, EntityRegistry
from opinor.holders.name_parser import Name, parse_name
from opinor.text.normalization import normalize_line
from opinor.text.quotations import Quotation, find_quotation_at
from opinor.text.segmentation import SegmentedText
from opinor.text.speaker_turns import is_role_label
from opinor.text.word_lists import HONORIFICS


class DocumentIndex:
    def __init__(self, segmented: SegmentedText, registry: EntityRegistry, author: str | None) -> None:
        self.segmented, self.text, self.turns = segmented, segmented.plain_text, segmented.turns
        self.author = DiscourseEntity(author, "author")
        self.sentence_starts = [start for start, _ in segmented.sentences] or [0]
        self._registry = registry
        self._quotations = segmented.quotations
        self._quotation_starts = [quotation.start for quotation in segmented.quotations]
        self._label_starts = [turn.label[0] for turn in segmented.turns]
        self._speakers_by_label: dict[str, DiscourseEntity] = {}

    def find_sentence(self, position: int) -> int:
        return (bisect_right(self.sentence_starts, position) or 1) - 1

    def find_outer_quotation(self, position: int) -> Quotation | None:
        return find_quotation_at(self._quotations, position)

    def find_quotation(self, position: int) -> Quotation | None:
        """Return the innermost quotation that contains `position`."""
        index = bisect_right(self._quotation_starts, position) - 1
        if index < 0 or position >= (outer := self._quotations[index]).end:
            return None
        return (outer.nested and find_quotation_at(outer.nested, position)) or outer

    def find_turn(self, position: int) -> int | None:
        """Return the index of the turn that contains `position`, in its label or after it."""
        index = bisect_right(self._label_starts, position) - 1
        return index if index >= 0 and position < self.turns[index].end else None

    def is_in_label(self, start: int, end: int) -> bool:
        index = bisect_right(self._label_starts, start) - 1
        return index >= 0 and end <= self.turns[index].start

    def get_narrator(self, position: int) -> DiscourseEntity:
        """Return who speaks at `position` outside quotations: the turn's speaker or the author."""
        turn_index = self.find_turn(position)
        return self.author if turn_index is None else self.get_turn_speaker(turn_index)

    def get_turn_speaker(self, turn_index: int) -> DiscourseEntity:
        start, end = self.turns[turn_index].speaker
        label = self.text[start:end]
        if label not in self._speakers_by_label:
            self._speakers_by_label[label] = self._resolve_label(normalize_line(label), start)
        return self._speakers_by_label[label]

    def expand_initials(self) -> None:
        """Rename a speaker labelled "IV" to "Ines Varga", if that is the only person with those initials."""
        abbreviated = [
            speaker for label, speaker in self._speakers_by_label.items() if label.isupper() and 1 < len(label) < 4
        ]
        persons = self._registry.index_by_initials() if abbreviated else {}
        for speaker in abbreviated:
            if len(speaker.words) == 1 and (person := persons.get(speaker.words[0])):
                speaker.name = person.name

    def _resolve_label(self, label: str, position: int) -> DiscourseEntity:
        words = tuple(label.lower().replace(".", "").split())
        if is_role_label(words):  # "Speaker 1" and "THE COURT" are not names
            return DiscourseEntity(label, "person", head=words[-1], is_speaker_label=True)
        name = parse_name(label)
        if not name or not name.is_personal:
            title_count = 1 if len(words) > 1 and words[0] in HONORIFICS else 0
            is_organization = name and name.entity_type in ("group", "place") and len(words) > 1 + title_count
            text = " ".join(label.split()[title_count:])
            name = name if name and is_organization else Name("person", text, words[title_count:])
        speaker = self._registry.resolve_name(name, position)
        speaker.is_speaker_label = True
        if speaker.entity_type == "name":
            speaker.entity_type = "person"
        return speaker
