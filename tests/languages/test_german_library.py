"""The German grammars, over the lists that ship."""

import pytest
from invented import marked

import onoma
from onoma import Document, languages
from onoma.annotators.base import BuildContext
from onoma.features.batch import Batch
from onoma.model.recipe import load_recipe


@pytest.fixture(scope="module")
def matches():
    context = BuildContext(languages.language("de"))
    for spec in load_recipe("german-ling").specs():
        context.built.append(spec.build(context))

    def find(rule, words):
        batch = Batch.of([Document.from_sentences([words])], context.language)
        for annotator in context.built:
            annotator.annotate(batch)
        starts, ends, _ = batch.spans[rule]
        return [" ".join(words[start:end]) for start, end in zip(starts, ends, strict=True)]

    return find


@pytest.mark.parametrize(
    ("rule", "sentence"),
    [
        ("person", "Dann kam [X Anna von Quorzig ] herein"),
        ("location", "Sie wohnt in der [X Quorzigstraße ] allein"),
        ("organisation", "Sie lehrt an der [X Technischen Universität Dresden ] gern"),
        ("organisation", "Er spielt am [X Berliner Theater ] mit"),
        ("other", "Sie gewann den [X Quorzig-Preis ] zweimal"),
        ("person_deriv", "Das sind die [X Keplerschen ] Gesetze"),
        ("location_deriv", "Er mag die [X asiatischen ] Märkte"),
        ("organisation_deriv", "Der [X Bundesligist ] verlor"),
        ("other_deriv", "Das ist [X lateinisch ] geschrieben"),
        ("person_part", "Der [X Hamiltonoperator ] wirkt"),
        ("location_part", "Die [X Afrikareise ] beginnt"),
        ("organisation_part", "Alle [X Bundesligaspiele ] fallen aus"),
        ("other_part", "Ein [X deutschsprachiges ] Buch"),
    ],
)
def test_each_class_has_a_rule(matches, rule, sentence):
    document = marked(sentence)
    assert matches(rule, document.sentences()[0]) == [document.entities[0].text]


def test_the_recipe_trains_as_installed_and_names_what_it_lacks():
    with pytest.warns(onoma.OnomaWarning, match="morphy/forms.tsv.gz"):
        model = onoma.train([marked("Sie wohnt in [LOC Ulm ] .")] * 5, recipe="german-ling")
    assert [entity.text for entity in model("Sie wohnt in Bonn.").entities] == ["Bonn"]
