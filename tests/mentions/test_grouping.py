"""Grouping a document's entities, with no model and no redactor."""

import pytest
from invented import marked

from onoma.languages import language
from onoma.mentions.grouping import group_mentions
from onoma.mentions.mention import Mention
from onoma.mentions.name_forms import NameForms


@pytest.mark.parametrize(
    ("code", "text", "groups"),
    [
        ("de", "[PER Roths ] Hut , [PER Eva Roth ] , [PERpart Roth-Preis ]", [0, 0, 0]),
        ("de", "[PER Eva Roth ] , [PER Udo Roth ] , [PER Roth ] , [PER E. Roth ]", [0, 1, 1, 0]),
        ("de", "[ORG Deutsche Bank ] , [ORG Bank ] , [ORG Deutschen Bank ]", [0, 1, 0]),
        ("pl", "[persName Kowalski ] , [persName Kowalska ] , [persName Kowalskiej ]", [0, 1, 1]),
        ("pl", "[placeName Polski ] , [placeName Polska ] , [placeName Polsce ]", [0, 0, 0]),
    ],
)
def test_the_forms_of_a_name_make_one_group(code, text, groups):
    forms = NameForms(language(code))
    names = group_mentions([Mention.of(entity, forms) for entity in marked(text).entities], forms)
    assert list(map(names.index, names)) == groups
