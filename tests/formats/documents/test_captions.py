import pytest
from helpers.input_files import convert_document

DIALOGUE = "Tom Breck: I oppose the levy & the toll.\n\nMara Voss: I support it."


def build_captions(*cue_texts, suffix=".vtt", pause_seconds=0):
    separator = "." if suffix == ".vtt" else ","
    starts = [index * (2 + pause_seconds) for index in range(len(cue_texts))]
    cues = [
        f"{number}\n00:00:{start:02}{separator}000 --> 00:00:{start + 2:02}{separator}000\n{text}\n"
        for number, (start, text) in enumerate(zip(starts, cue_texts, strict=True), 1)
    ]
    return "\n".join(["WEBVTT\n", *cues] if suffix == ".vtt" else cues)


@pytest.mark.parametrize(
    ("suffix", "cue_texts"),
    [
        (".vtt", ["Tom Breck: I oppose the", "Tom Breck: levy &amp; the toll.", "mara voss: I support it."]),
        (
            ".vtt",
            ["<v Breck, Tom>I oppose\nthe</v>", "<v Breck, Tom>levy &amp; the toll.", "<v\xa0Mara Voss>I support it."],
        ),
        (".vtt", ["<v Tom Breck>I oppose the levy &amp; the toll.</v> <v.loud Mara Voss>I <i>support</i> it.</v>"]),
        (".srt", ["{\\an8}Tom Breck: I <i>oppose</i>", "the levy & the toll.\n- Mara Voss: I support it."]),
    ],
    ids=["zoom", "teams", "two voices", "srt"],
)
def test_cues_become_speaker_turns(tmp_path, suffix, cue_texts):
    content = build_captions(*cue_texts, suffix=suffix).replace("\n", "\r\n").encode("utf-8-sig")
    assert convert_document(tmp_path / f"a{suffix}", content).text == DIALOGUE


@pytest.mark.parametrize(
    ("cue_texts", "pause_seconds", "expected"),
    [
        (["Tom: We are live", "Tom: I hate", "Tom: the toll."], 3, "Tom: We are live\n\nTom: I hate the toll."),
        (["we hate", "we hate\nthe new", "the new\ntoll"], 0, "we hate the new toll"),
        (["No.", "No."], 0, "No. No."),
        (["Here is the thing: I", "hate it.", "Truly."], 3, "Here is the thing: I hate it.\n\nTruly."),
        (["TOM: I hate it.", "&gt;&gt; I love it."], 0, "TOM: I hate it.\n\nUnidentified Speaker: I love it."),
    ],
    ids=["pause", "roll-up", "repetition", "colon", "unnamed speaker"],
)
def test_cue_joining(tmp_path, cue_texts, pause_seconds, expected):
    assert (
        convert_document(tmp_path / "a.vtt", build_captions(*cue_texts, pause_seconds=pause_seconds)).text == expected
    )


@pytest.mark.parametrize(("suffix", "expected"), [(".vtt", "line 7 starts an invalid cue"), (".srt", "invalid timing")])
def test_invalid_cue_is_reported_instead_of_skipped(tmp_path, suffix, expected):
    content = build_captions("One.", "Two.", suffix=suffix).replace("000 --> 00:00:04", "000 -> 00:00:04")
    assert expected in convert_document(tmp_path / f"a{suffix}", content).error


def test_file_without_cues_fails(tmp_path):
    assert "not valid WebVTT or SRT" in convert_document(tmp_path / "a.vtt", "She praised it.").error
