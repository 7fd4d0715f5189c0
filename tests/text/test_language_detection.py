import pytest

from opinor.text.language_detection import is_non_english


@pytest.mark.parametrize(
    "text",
    [
        "Die Bürgermeisterin lobte am Montag die neue Hafengebühr, was in der Stadt an vielen Orten für Ärger sorgt.",
        "La alcaldesa elogió el lunes el nuevo peaje del puerto y pidió a los concejales que lo amplíen pronto.",
        "Мэр похвалила новый портовый сбор.",
        "市长周一赞扬了新的港口通行费并敦促议会扩大其范围",
    ],
)
def test_other_languages_are_detected(text):
    assert is_non_english(text)


@pytest.mark.parametrize("text", ["", "12 345", "Harbour toll divides Port Averil", "Inés said «да» to the plan. " * 9])
def test_english_and_short_texts_are_not_flagged(text):
    assert not is_non_english(text)


def test_real_articles_are_not_flagged(data):
    articles = sorted((data / "polnear" / "dev" / "text").iterdir())
    assert articles and not [path.name for path in articles if is_non_english(path.read_text(encoding="utf-8"))]
