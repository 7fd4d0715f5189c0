import json
from dataclasses import replace

from helpers.marked_text import parse_markup

from opinor import Document
from opinor.holders.mention_ranker import load_holder_model
from opinor.holders.resolver import resolve_holders
from opinor.holders.target_network import TargetNetwork
from opinor.holders.train.scoring import count_outcomes, remove_labels
from opinor.holders.train.trainer import train_holder_model
from opinor.text.segmentation import segment_text


def resolve_document(document, model):
    inputs = [remove_labels(opinion) for opinion in document.opinions]
    return [opinion for opinion, _ in resolve_holders(segment_text(document.text), inputs, model)]


def test_training_learns_the_antecedent_that_the_labels_give():
    text, [opinion] = parse_markup("Ines Varga met Maya Holt. ⟦She⟧ {objected}.")
    for holder in ("Ines Varga", "Maya Holt"):
        document = Document("1", text, (replace(opinion, holder=holder),))
        [resolved] = resolve_document(document, train_holder_model([document] * 20, round_count=1))
        assert resolved.holder == holder


def test_training_learns_the_entity_that_the_labels_give_and_saving_preserves_it(tmp_path):
    text, [opinion] = parse_markup("⟦Pilots⟧ {oppose} <the deal of Norvale with Averil>.")
    for entity in ("Norvale", "Averil", None):
        labelled = replace(opinion, targets=(replace(opinion.targets[0], entity=entity),))
        document = Document("1", text, (labelled,))
        model = train_holder_model([document] * 20, round_count=1)
        model.target_network.write_npz(tmp_path / "network.npz")
        reloaded = replace(model, target_network=TargetNetwork.read_npz(tmp_path / "network.npz"))
        assert [resolve_document(document, each)[0].targets[0].entity for each in (model, reloaded)] == [entity] * 2


def test_the_shipped_model_keeps_its_accuracy_on_the_development_documents(data):
    with (data / "open-corpus/dev.jsonl").open(encoding="utf-8") as lines:
        documents = [Document.from_dict(json.loads(line)) for line in lines]
    counts = count_outcomes(
        pair
        for document in documents
        for pair in zip(resolve_document(document, load_holder_model()), document.opinions, strict=True)
    )
    assert counts["right"] / counts["holders"] > 0.88
    assert counts["wrong name"] / counts["holders"] < 0.05
    assert 2 * counts["matched entities"] / (counts["predicted entities"] + counts["gold entities"]) > 0.64
