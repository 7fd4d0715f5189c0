import pytest
from hypothesis import given
from hypothesis import strategies as st

from opinor.neural.tokenization import SubwordTokenizer, compute_word_offsets, split_words, to_char_range
from opinor.neural.types import MAX_POSITIONS
from opinor.text.sentences import split_windows

BOS_ID, EOS_ID = 2, 3


def build_inputs(encoder, *sentences, is_compact=False):
    tokenizer = SubwordTokenizer(encoder.tokenizer_path, is_compact=is_compact)
    return tokenizer.build_inputs(tokenizer.tokenize_sentences(sentences), range(len(sentences)))


@given(st.text(st.characters() | st.sampled_from(" .-'s"), max_size=80))
def test_words_cover_every_window_and_map_to_its_offsets(text):
    for window in split_windows(text):
        words = split_words(window.text)
        offsets = compute_word_offsets(words)
        assert "".join(words) == window.text
        for index, word in enumerate(words):
            assert window.text[slice(*to_char_range(words, offsets, (index, index + 1)))] == word.lstrip(" ")


def test_a_possessive_or_a_clitic_is_a_separate_word():
    expected = ["We", "'ve", " seen", " O", "'", "Hara", "'s", " café", "--", "twice", "..."]
    assert split_words("We've seen O'Hara's café--twice...") == expected


def test_a_special_token_in_the_text_stays_text(encoder):
    subword_ids = build_inputs(encoder, split_words("the [SEP] toll")).subword_ids[0].tolist()
    assert (subword_ids[0], subword_ids.index(EOS_ID)) == (BOS_ID, len(subword_ids) - 1)


def test_word_positions_skip_special_tokens_continuations_and_padding(encoder):
    inputs = build_inputs(encoder, ["toll"], ["tolls", " \u0301", " toll"])
    assert inputs.mask.sum(axis=1).tolist() == [3, 6]
    assert inputs.word_positions.tolist() == [1, 7, 9, 10]


def test_a_compact_encoder_gets_one_position_for_each_word(encoder):
    inputs = build_inputs(encoder, ["toll"], ["tolls", " toll" + "s" * 9], is_compact=True)
    assert inputs.word_positions.tolist() == [0, 2, 3]
    assert (inputs.subword_ids[inputs.mask] != 0).sum(axis=1).tolist() == [1, 2, 3]


@pytest.mark.parametrize("is_compact", [False, True])
def test_a_window_of_long_words_fits_the_encoder_and_keeps_every_word(encoder, is_compact):
    inputs = build_inputs(encoder, [" toll" + "s" * 9] * 200, is_compact=is_compact)
    assert len(set(inputs.word_positions.tolist())) == 200
    assert inputs.mask.shape[1] <= MAX_POSITIONS
