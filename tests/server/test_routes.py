import asyncio
import json
import logging
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.openapi.models import OpenAPI
from hypothesis import given
from hypothesis import strategies as st
from invented import generated
from msgspec import to_builtins

import onoma
from onoma.server import create_app
from onoma.server.batching import Batcher

TEXT = "The Bank of Kalomiburg sold a mitavo ."


@pytest.fixture(scope="module")
def client(serving, model):
    return serving({"one": model})


def record(model, text):
    return {"text": text, "entities": to_builtins(model(text).entities)}


def test_the_answer_is_the_line_that_tag_writes(client, model, tmp_path):
    document = model(onoma.Document(f"😀 {TEXT}\r\n", id="7"))
    assert [entity.depth for entity in document.entities][-2:] == [0, 1]
    onoma.write([document], tmp_path / "out.jsonl")
    connection = client.connect()
    connection.request("POST", "/tag", json.dumps({"text": document.text, "id": 7}))
    assert connection.getresponse().read() == (tmp_path / "out.jsonl").read_bytes()
    connection.close()


@pytest.mark.parametrize("text", ["", " ", f"\ud83d {TEXT}", "\0", TEXT * 500], ids=len)
def test_any_text_is_tagged(client, model, text):
    assert client("/tag", {"text": text}) == (200, record(model, text))


@pytest.mark.parametrize("texts", [[], [TEXT], [TEXT, "", "We met Kalomi ."] * 200], ids=len)
def test_a_batch_is_answered_in_order(client, model, texts):
    expected = {text: record(model, text) for text in set(texts)}
    assert client("/tag", {"texts": texts}) == (200, [expected[text] for text in texts])


def test_concurrent_clients_get_their_own_answers(serving, model, other):
    models = {"one": model, "other": other}
    client = serving(models)
    asked = [{"text": d.text, "model": name} for d in generated(80, seed=1) for name in models]
    with ThreadPoolExecutor(32) as pool:
        answers = list(pool.map(lambda body: client("/tag", body), asked))
    assert answers == [(200, record(models[body["model"]], body["text"])) for body in asked]


def test_waiting_texts_share_calls_of_a_bounded_size(model):
    texts, sizes = [document.text for document in generated(151, seed=2)], []

    class Counted(onoma.Model):
        def pipe(self, batch, **settings):
            sizes.append(len(batch))
            return model.pipe(batch, **settings)

    async def tag_all():
        given_up, *futures = map(Batcher(Counted(model.parts)).tag, texts)
        given_up.cancel()
        return await asyncio.gather(*futures)

    assert asyncio.run(tag_all()) == list(model.pipe(texts[1:]))
    assert sizes == [63, 64, 23]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 400, "not JSON"),
        ('{"text": "Köln"}'.encode("latin-1"), 400, "UTF-8"),
        pytest.param(b"[" * 100_000, 400, "not JSON", id="deep"),
        ({}, 422, 'either "text" or "texts"'),
        ({"text": "a", "texts": []}, 422, 'either "text" or "texts"'),
        ({"texts": [], "id": 1}, 422, '"id" goes with "text"'),
        ({"text": 3}, 422, "$.text"),
        ({"texts": ["a", None]}, 422, "$.texts[1]"),
        ({"text": "a", "modle": "one"}, 422, "modle"),
        ({"text": "a", "\ud800": 1}, 400, "Send"),
        (["a"], 422, '{"texts": ['),
        ({"text": "a", "model": "de"}, 404, "Choose from: one."),
    ],
)
def test_a_bad_request_is_told_the_cause(client, body, status, cause):
    code, answer = client("/tag", body)
    assert code == status and cause in answer["detail"]


@given(
    st.dictionaries(
        st.sampled_from(["text", "texts", "id", "model"]),
        st.recursive(st.none() | st.integers() | st.floats() | st.text(), st.lists, max_leaves=3),
    )
)
def test_no_body_makes_the_server_fail(client, body):
    assert client("/tag", body)[0] in (200, 404, 422)


def test_one_of_several_models_must_be_named_and_no_file_is_loaded(serving, model, other, tmp_path):
    client = serving({"one": model, "other": other})
    listed = client("/models")[1]
    assert listed[1] == {"name": "other", "language": None, "labels": other.labels}
    status, answer = client("/tag", {"text": TEXT})
    assert status == 422 and "one, other" in answer["detail"]
    model.save(tmp_path / "m")
    assert client("/tag", {"text": TEXT, "model": str(tmp_path / "m")})[0] == 404


def test_a_span_is_explained(client, model):
    for label in (None, "PER"):
        asked = {"text": TEXT, "start": 12, "end": 22, "label": label}
        assert client("/explain", asked) == (200, to_builtins(onoma.explain(model, **asked)))
    status, answer = client("/explain", {"text": TEXT, "start": 12, "end": 10**30})
    assert status == 422 and "outside the text" in answer["detail"]


def test_a_key_guards_everything_that_uses_a_model(serving, model):
    client = serving({"one": model}, api_key="sesame")
    for path, body in [("/tag", {}), ("/explain", {}), ("/draw", {}), ("/models", None)]:
        assert client(path, body)[0] == 401
        for wrong in ("Bearer", "Bearer sesam", "Bearer sésame", "Basic sesame"):
            assert client(path, body, Authorization=wrong)[0] == 401
        assert client(path, body, Authorization="bearer sesame")[0] in (200, 422)
    assert client("/health") == (200, {"status": "ok"})
    assert client("/openapi.json")[1]["paths"]["/tag"]["post"]["security"] == [{"key": []}]
    with pytest.raises(onoma.OnomaError, match="API key"):
        create_app({"one": model}, api_key="")


def test_a_large_body_is_refused_before_it_is_sent(serving, model):
    client = serving({"one": model}, max_bytes=100)
    for header, value, start in [
        ("Content-Length", "101", b""),
        ("Transfer-Encoding", "chunked", b"65\r\n" + b" " * 101 + b"\r\n"),
    ]:
        connection = client.connect()
        connection.putrequest("POST", "/tag")
        connection.putheader(header, value)
        connection.endheaders(start)
        response = connection.getresponse()
        assert response.status == 413 and b"--max-bytes" in response.read()
        connection.close()
    assert client("/tag", b'{"text": ""}'.ljust(100))[0] == 200
    assert client("/tag", b" " * 20_000_000)[0] == 413  # a client that sends all before it reads


def test_long_requests_hold_up_no_short_one_and_do_not_pile_up(serving, model, monkeypatch):
    monkeypatch.setattr("onoma.server.guard._MAX_WAITING_BYTES", 1000)
    entered, released = threading.Event(), threading.Event()

    class Slow(onoma.Model):
        def __call__(self, text):
            entered.set()
            released.wait(120)
            return model(text)

    client = serving({"slow": Slow(model.parts)})
    with ThreadPoolExecutor() as pool:
        long = pool.submit(client, "/tag", {"text": TEXT * 1000})
        assert entered.wait(120)
        assert (client("/health")[0], client("/tag", {"text": TEXT})[0]) == (200, 200)
        status, refusal = client("/tag", {"text": TEXT * 1000})
        assert status == 503 and "Try again" in refusal["detail"] and not long.done()
        released.set()
        assert long.result()[0] == client("/tag", {"text": TEXT * 1000})[0] == 200


def test_a_failure_is_logged_without_the_text(serving, model, caplog):
    class Broken(onoma.Model):
        def pipe(self, texts, **_):
            raise KeyError(*texts)

    client = serving({"broken": Broken(model.parts)})
    with caplog.at_level(logging.DEBUG):
        for body in ({"text": TEXT}, {"texts": [TEXT]}):
            assert client("/tag", body)[0] == 500
    assert "KeyError" in caplog.text and "Kalomiburg" not in caplog.text


def test_openapi_is_valid_and_complete(client):
    description = client("/openapi.json")[1]
    OpenAPI.model_validate(description)
    assert set(description["paths"]) == {"/tag", "/explain", "/models", "/health"}
    schemas = description["components"]["schemas"]
    assert set(re.findall(r"#/components/schemas/(\w+)", json.dumps(description))) == set(schemas)
    entity = client("/tag", {"text": TEXT})[1]["entities"][0]
    assert list(schemas["Entity"]["properties"]) == list(entity)
