"""Hyperparameters for training a classic model, and the gold labels that they select."""

from dataclasses import dataclass, field

from opinor.classic.config import CLASSIC_KINDS, ScorerConfig
from opinor.classic.train.dataset import GoldLink, SentenceExample
from opinor.decoding.bio_spans import encode_bio_tags
from opinor.decoding.objective import DecoderConfig
from opinor.document import Kind
from opinor.spans import Range

SOURCE_TAG_COUNT = 3  # O, B and I

_MPQA_DECODER_CONFIG = DecoderConfig(
    keep_expression=2.95,
    discard_expression=2.5,
    keep_source=1.15,
    discard_source=0.2,
    shared_source=0.05,
    no_source=0.2,
    statement=0.75,
)


@dataclass(frozen=True, kw_only=True)
class ClassicTrainingConfig:
    """The defaults are those of the shipped model."""

    scorer_config: ScorerConfig = field(default_factory=ScorerConfig)
    kinds: tuple[Kind, ...] = CLASSIC_KINDS
    tagger_variance: float = 0.1
    link_variance: float = 0.1
    initial_decoder_config: DecoderConfig = _MPQA_DECODER_CONFIG  # the starting point for tuning

    def select_gold_links(self, example: SentenceExample) -> list[GoldLink]:
        return [link for link in example.gold_links if link.kind in self.kinds]

    def select_gold_sources(self, example: SentenceExample) -> list[Range]:
        return [link.source for link in self.select_gold_links(example) if link.source]

    def encode_expression_tags(self, example: SentenceExample) -> list[int]:
        spans = [(link.expression, CLASSIC_KINDS.index(link.kind)) for link in self.select_gold_links(example)]
        return encode_bio_tags(len(example.sentence), spans)

    def encode_source_tags(self, example: SentenceExample) -> list[int]:
        return encode_bio_tags(len(example.sentence), [(span, 0) for span in self.select_gold_sources(example)])
