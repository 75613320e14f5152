from msgspec import to_builtins
from stored.making import DISTILLED, TEXTS

import onoma


def test_a_distilled_model_is_served(serving):
    model = onoma.load(DISTILLED)
    status, answer = serving({"small": model})("/tag", {"text": TEXTS[0]})
    assert status == 200 and answer["entities"] == to_builtins(model(TEXTS[0]).entities) != []
