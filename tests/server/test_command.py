"""`onoma serve` as a process."""

import os
import signal
import socket
import sys

import psutil
import pytest

from benchmarks.server import served
from onoma.cli.application import run
from onoma.cli.commands import COMMANDS


@pytest.fixture(scope="module")
def path(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("served") / "news.onoma"
    model.save(path)
    return path


def test_it_listens_on_loopback_logs_nothing_and_stops_quietly(path, client_of):
    with served("-m", path) as (process, port):
        client = client_of(port)
        assert client("/tag?text=Kalomi", {"text": "We met Kalomi .", "model": "news"})[0] == 200
        assert client("/tag", {"Kalomi": 1})[0] == 422
        assert client("/models", Host="elsewhere.invalid")[0] == 403
        with socket.create_connection(("127.0.0.1", port)) as quitter:
            quitter.sendall(b"POST /tag HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{")
        assert client("/health", Host=f"localhost:{port}")[0] == 200
        sockets = psutil.Process(process.pid).net_connections()
        assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
        process.terminate()
        assert (process.stderr.read(), process.wait()) == ("", 128 + signal.SIGTERM)


def test_the_key_may_come_from_the_environment_and_allows_a_proxy(path, client_of):
    with served("-m", path, variables=os.environ | {"ONOMA_API_KEY": "sesame"}) as (_, port):
        client = client_of(port)
        assert client("/models")[0] == 401
        assert client("/models", Authorization="Bearer sesame", Host="proxy.invalid")[0] == 200


def test_a_mistake_gets_one_line(path, capsys, monkeypatch):
    def refusal(*arguments):
        assert run(["serve", "-m", str(path), *map(str, arguments)], COMMANDS) == 1
        [line] = capsys.readouterr().err.splitlines()
        return line

    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in refusal("--port", taken.getsockname()[1])
    assert 'both be "news"' in refusal("-m", "elsewhere/news.onoma")
    assert "no model file" in refusal("-m", "absent", "--port", 0)
    monkeypatch.setenv("ONOMA_API_KEY", "")
    assert "API key" in refusal("--port", 0)
    monkeypatch.delattr("onoma.server")
    monkeypatch.delitem(sys.modules, "onoma.server")
    monkeypatch.setitem(sys.modules, "fastapi", None)
    assert 'install "fastapi>=' in refusal()
