"""A tiny random encoder and a tiny invented corpus, on which a network trains in seconds."""

import json
from itertools import permutations, product

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from opinor import Document, Opinion, Span

HOLDERS = ["The mayor", "Local farmers", "Nurses", "The dock union", "Parents"]
POLARITY_BY_VERB = {"praised": "positive", "welcomed": "positive", "condemned": "negative", "fears": "negative"}
POLARITY_BY_JUDGMENT = {"splendid": "positive", "awful": "negative"}
TOPICS = ["the toll", "the new bridge", "a longer school day"]
FACT = "The ferry leaves at noon."


def write_encoder(directory, *, width=32, layers=2, heads=4, units=64):
    """Write a BERT directory in the layout of the Transformers library."""
    words = (
        " ".join([*HOLDERS, *POLARITY_BY_VERB, *POLARITY_BY_JUDGMENT, "look", *TOPICS, FACT[:-1], "said that . ,"])
        .lower()
        .split()
    )
    subwords = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", *words, "[", "]", "##s"])
    tokenizer = Tokenizer(
        models.WordPiece({subword: index for index, subword in enumerate(subwords)}, unk_token="[UNK]")
    )
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.TemplateProcessing([{"ids": [2]}, {"seq": "A"}, {"ids": [3]}])
    tokenizer.add_special_tokens(["[SEP]"])
    rng = np.random.default_rng(0)
    tables = {"word": len(subwords), "position": 512, "token_type": 2}
    weights = {f"embeddings.{name}_embeddings.weight": rng.normal(size=(n, width)) for name, n in tables.items()}
    weights["embeddings.position_embeddings.weight"] *= 0.3
    square = [f"attention.{name}" for name in ("self.query", "self.key", "self.value", "output.dense")]
    shapes = dict.fromkeys(square, (width, width)) | {
        "intermediate.dense": (units, width),
        "output.dense": (width, units),
    }
    norms = ["embeddings"]
    for layer in (f"encoder.layer.{index}" for index in range(layers)):
        norms += [f"{layer}.attention.output", f"{layer}.output"]
        for name, shape in shapes.items():
            weights[f"{layer}.{name}.weight"] = rng.normal(size=shape) / shape[1] ** 0.5
            weights[f"{layer}.{name}.bias"] = rng.normal(size=shape[0]) / 10
    for norm in norms:
        weights[f"{norm}.LayerNorm.weight"] = 1 + rng.normal(size=width) / 10
        weights[f"{norm}.LayerNorm.bias"] = rng.normal(size=width) / 10
    directory.mkdir(exist_ok=True)
    save_file({name: array.astype(np.float32) for name, array in weights.items()}, directory / "model.safetensors")
    tokenizer.save(str(directory / "tokenizer.json"))
    config = {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12}
    (directory / "config.json").write_text(
        json.dumps(config | {"num_hidden_layers": layers, "num_attention_heads": heads})
    )
    return directory


def find_span(text, phrase):
    return Span.of(text, (text.index(phrase), text.index(phrase) + len(phrase)))


def build_corpus():
    documents = []
    for index, (holder, verb, topic) in enumerate(product(HOLDERS, POLARITY_BY_VERB, TOPICS)):
        is_reported = index % 2 and holder != "The mayor"
        holder = holder.lower() if is_reported else holder
        text = f"{'The mayor said that ' * is_reported}{holder} {verb} {topic}. {FACT}"
        expression, source, target = (find_span(text, phrase) for phrase in (verb, holder, topic))
        via = ("The mayor",) * is_reported
        opinions = [Opinion(expression, source, "opinion", (target,), POLARITY_BY_VERB[verb], via=via)]
        if is_reported:
            opinions.insert(0, Opinion(find_span(text, "said"), find_span(text, "The mayor"), "statement", via=()))
        documents.append(Document(str(index), text, tuple(opinions)))
    return documents


def build_judgment_corpus():
    """Each document judges a list of one to three targets."""
    documents = []
    for count, (wording, polarity) in product((1, 2, 3), POLARITY_BY_JUDGMENT.items()):
        for topics in permutations(TOPICS, count):
            text = f"{', '.join(topics)} look {wording}."
            targets = tuple(find_span(text, topic) for topic in topics)
            judgment = Opinion(find_span(text, wording), None, "judgment", targets, polarity, via=())
            documents.append(Document(f"judgment-{len(documents)}", text, (judgment,)))
    return documents


def get_network_fields(document):
    """Return the fields that a network predicts: all but holders and confidence."""
    return [(o.kind, o.expression, o.source, o.targets, o.polarity, o.via) for o in document.opinions]
