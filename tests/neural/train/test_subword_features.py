import numpy as np
import torch
from helpers import tiny_model

from opinor.neural.pretrained import read_pretrained
from opinor.neural.tokenization import POOLED_PADDING_ID, SubwordTokenizer, split_words
from opinor.neural.train.subword_features import compute_subword_features
from opinor.neural.train.torch_model import TorchNetwork


def test_the_exported_embeddings_include_the_projection_of_every_subword(tmp_path):
    encoder = read_pretrained(tiny_model.write_encoder(tmp_path))
    tokenizer, embeddings = SubwordTokenizer(encoder.tokenizer_path), encoder.weights["pieces.weight"]
    features = compute_subword_features(TorchNetwork(encoder).eval(), embeddings, tokenizer.special_ids)
    torch.manual_seed(0)
    network = TorchNetwork(encoder, trains_embeddings=True, subword_features=features).eval()
    assert np.array_equal(network.export_trained_weights()["pieces.weight"], embeddings)

    torch.nn.init.normal_(network.subword_projection.down.weight)
    weights = network.export_trained_weights()
    is_unchanged = (weights["pieces.weight"] == embeddings).all(axis=1)
    assert np.flatnonzero(is_unchanged).tolist() == [POOLED_PADDING_ID]

    exported = TorchNetwork(encoder._replace(weights=encoder.weights | weights)).eval()
    network.uses_bfloat16 = exported.uses_bfloat16 = False
    inputs = tokenizer.build_inputs(tokenizer.tokenize_sentences([split_words("Nurses praised the toll.")]), [0])
    assert np.allclose(exported.run_encoder(inputs).tag_logits, network.run_encoder(inputs).tag_logits, atol=1e-4)
