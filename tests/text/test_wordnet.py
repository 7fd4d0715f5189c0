from opinor.text.wordnet import is_word, load_senses


def test_wordnet_gives_inflections_and_semantic_classes():
    assert all(map(is_word, ["Condemned", "denies", "stopping", "hoping", "themselves"]))
    assert not is_word("wellknown")
    classes = [load_senses()[f"{noun}.n"].semantic_class for noun in ("newspaper", "senator", "farmer", "bridge")]
    assert classes == ["media", "authority", "human", ""]
