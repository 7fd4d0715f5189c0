"""Word lists that segmentation and holder resolution share. All entries are in lower case."""

from functools import cache
from pathlib import Path

DATA_DIRECTORY = Path(__file__).with_name("data")
COMMON_WORDS_PATH = DATA_DIRECTORY / "common_words.txt"


def read_word_list(path: Path) -> frozenset[str]:
    """Read whitespace-separated entries. Lines that start with "#" are comments, and "_" stands for a space."""
    lines = (line for line in path.read_text("utf-8").splitlines() if not line.startswith("#"))
    return frozenset(word.replace("_", " ") for line in lines for word in line.split())


@cache
def load_common_words() -> frozenset[str]:
    """Return the words that are often written in lower case, so that a capital does not make them a name."""
    return read_word_list(COMMON_WORDS_PATH)


def is_common_word(word: str) -> bool:
    """Return whether the lower-case `word` is a common word or the plural of one."""
    common_words = load_common_words()
    return word in common_words or (word[-1:] == "s" and word[:-1] in common_words and word not in GIVEN_NAMES)


GIVEN_NAMES = {
    name: pronoun
    for pronoun, list_name in (("he", "male"), ("she", "female"), ("", "unisex"))
    for name in read_word_list(DATA_DIRECTORY / f"{list_name}_given_names.txt")
}
"""Maps each given name to its usual pronoun, or to "" if it takes either."""
TITLES = read_word_list(DATA_DIRECTORY / "titles.txt")
PLACES = read_word_list(DATA_DIRECTORY / "places.txt")
HONORIFICS = frozenset("mr mrs ms miss mx dr sir dame madam cde comrade".split())
PARTICLES = frozenset("bin ibn van von der den de del della di da dos du la le al el ben".split())
SPEECH_VERBS = frozenset(
    "said says say saying told tells added adds adding asked asks wrote writes writing explained explains explaining "
    "continued continues noted notes noting stated states stating replied replies responded according declared tweeted "
    "argued argues stressed insisted warned recalled concluded commented remarked posted testified answered claimed "
    "observed complained shouted exclaimed announced admitted".split()
)
UPPERCASE_LETTER = "[A-ZÀ-ÖØ-ÞĆČĐĞİŁŐŘŚŞŠŻŽ]"
"""A regular expression for the first letter of a name."""
