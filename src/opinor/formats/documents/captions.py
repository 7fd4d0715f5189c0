"""Convert WebVTT and SRT captions to running text, with one `Name: text` paragraph per speaker turn."""

import html
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import webvtt

from opinor.document import Document
from opinor.errors import InputError
from opinor.formats.encoding import decode_text

_VOICE_START = re.compile(r"(?=<v[ .\t])")
_SPEAKER_LABEL = re.compile(r"(?P<name>[^\s:][^:!?\n]{0,59}):\s+(?=\S)")
_SPEAKER_CHANGE = re.compile(r">> ?|-(?![-\d]) ?")
_STYLE_OVERRIDE = re.compile(r"\{\\[^{}]{0,100}\}")  # such as {\an8} in SRT
_TIMING_LINE = re.compile(r"(?m)^\S{0,12}\d:\d\d\S{0,8} *-{1,3}> *\d")
_INVERTED_NAME = re.compile(r"([^\W\d][\w'’-]+), ([^\W\d][\w'’-]+(?: [A-Z]\.?)?)")
_MIN_PAUSE_MILLISECONDS = 2000
_MAX_FLASH_MILLISECONDS = 500
_MIN_LABELLED_FRACTION = 0.8


class _Utterance(NamedTuple):
    speaker: str | None  # None continues the previous speaker, and '' is a change to an unnamed one
    text: str
    follows_pause: bool


def read_document(data: bytes) -> Document:
    content = decode_text(data).lstrip().replace("\xa0", " ")  # the library drops "<v Name>" with a no-break space
    is_vtt = content.startswith("WEBVTT")
    try:
        captions = webvtt.from_string(content, format="vtt" if is_vtt else "srt")
    except webvtt.WebVTTError as error:
        raise InputError(f"The file is not valid WebVTT or SRT ({error!s:.200}). Export it again.") from error
    for issue in captions.parse_issues:  # the library skips such a block, with any speech in it
        raise InputError(f"line {issue.line} starts an invalid cue ({issue.message:.200}). Correct or remove it.")
    for caption in captions.captions:
        if _TIMING_LINE.search(html.unescape(caption.text)):
            raise InputError(f"The cue after {caption.start} has an invalid timing line. Correct or remove it.")
    return Document("", "\n\n".join(_join_turns(_split_utterances(captions.captions, is_vtt=is_vtt))))


def _split_utterances(captions: Sequence[webvtt.Caption], *, is_vtt: bool) -> Iterator[_Utterance]:
    # Zoom labels every cue with a display name, which may have any form.
    labelled_count = sum(bool(_SPEAKER_LABEL.match(caption.text)) for caption in captions)
    has_display_names = len(captions) > 1 and labelled_count >= _MIN_LABELLED_FRACTION * len(captions)
    previous_line, previous_end = "", 0
    for caption in captions:
        pause = caption.start_in_milliseconds - previous_end
        lines = list(_split_lines(caption, is_vtt=is_vtt))
        last_line = lines[-1][1] if lines else previous_line
        # Roll-up captions repeat the previous line above the new one, or alone for an instant.
        is_flash = caption.end_in_milliseconds - caption.start_in_milliseconds < _MAX_FLASH_MILLISECONDS
        if lines and lines[0] == (None, previous_line) and pause <= 0 and (len(lines) > 1 or is_flash):
            del lines[0]
        previous_line, previous_end = last_line, caption.end_in_milliseconds
        for index, (speaker, text) in enumerate(lines):
            if speaker is None and not caption.voices:
                speaker, text = _split_label(text, accept_any_name=has_display_names and index == 0)
            elif speaker is None and index == 0:
                speaker = ""
            if text:
                yield _Utterance(
                    speaker and _normalize_name(speaker), text, index == 0 and pause >= _MIN_PAUSE_MILLISECONDS
                )


def _split_lines(caption: webvtt.Caption, *, is_vtt: bool) -> Iterator[tuple[str | None, str]]:
    """Yield each line of a cue without markup, with the name of the voice span that it starts, if any."""
    spans = [caption]
    if len(caption.voices) > 1 or (caption.voices and not caption.voice):
        spans = [webvtt.Caption(text=span.strip()) for span in _VOICE_START.split(caption.raw_text) if span.strip()]
    for span in spans:
        text = span.text if is_vtt else html.unescape(span.text)
        lines = filter(None, (" ".join(line.split()) for line in _STYLE_OVERRIDE.sub("", text).splitlines()))
        for index, line in enumerate(lines):
            yield span.voice if index == 0 else None, line


def _split_label(line: str, *, accept_any_name: bool) -> tuple[str | None, str]:
    """Split a leading "Name:", or the ">>" or dash that marks a change of speaker, from the speech."""
    change = _SPEAKER_CHANGE.match(line)
    line = line[change.end() :] if change else line
    label = _SPEAKER_LABEL.match(line)
    if label and (accept_any_name or not any(map(str.islower, label["name"].partition("(")[0].split()))):
        return label["name"].strip(), line[label.end() :]
    return "" if change else None, line


def _normalize_name(name: str) -> str:
    """Convert display names such as "mara voss" and "Voss, Mara" to the form that transcripts use."""
    if inverted := _INVERTED_NAME.fullmatch(name):
        name = name if inverted[2].isupper() or inverted[2] == "PhD" else f"{inverted[2]} {inverted[1]}"
    return name.title() if name.islower() else name


def _join_turns(utterances: Iterator[_Utterance]) -> Iterator[str]:
    """Join one speaker's consecutive utterances. A pause before a capitalized word also starts a paragraph."""
    speaker = ""
    fragments: list[str] = []
    for utterance in utterances:
        is_new_speaker = utterance.speaker == "" or utterance.speaker not in (None, speaker)
        if not fragments or is_new_speaker or (utterance.follows_pause and not utterance.text[0].islower()):
            if fragments:
                yield " ".join(fragments)
            # Without a label, an unnamed speaker's words would be attributed to the previous speaker.
            speaker = (
                speaker if utterance.speaker is None else utterance.speaker or (speaker and "Unidentified Speaker")
            )
            fragments = [f"{speaker}:"] if speaker else []
        fragments.append(utterance.text)
    if fragments:
        yield " ".join(fragments)
