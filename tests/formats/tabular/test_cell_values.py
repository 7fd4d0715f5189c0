import pytest

from opinor.formats.tabular.cell_values import escape_formula


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "  =1", "-1+cmd|x"])
def test_formula_is_escaped(text):
    assert escape_formula(text) == "'" + text


@pytest.mark.parametrize("text", ["-5", "+1.5e3", "-1,200.50", "007", "a=b", "", "-"])
def test_number_or_plain_text_is_unchanged(text):
    assert escape_formula(text) == text
