import io
import sys
from typing import NamedTuple

import pytest

from onoma.cli.application import run
from onoma.cli.commands import COMMANDS

PEOPLE = ("Ada Brandt", "Jan Müller", "Eva Roth", "Udo Sommer", "Ida Vogel")
PLACES = ("Bonn", "Köln", "Ulm", "Jena", "Kiel")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    def refused(self, cause):
        return self.status != 0 and len(self.err.splitlines()) == 1 and cause in self.err


def sentence(person, place):
    first, last = person.split()
    return (
        f"{first} B-PER O\n{last} I-PER O\nbesucht O O\ndie O O\n"
        f"Universität B-ORG O\n{place} I-ORG B-LOC\n. O O\n\n"
        f"Es O O\nregnet O O\nin O O\n{place} B-LOC O\n. O O\n\n"
    )


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "train.txt"
    path.write_text("".join(sentence(a, b) for a in PEOPLE for b in PLACES), "utf-8")
    return path


@pytest.fixture(scope="session")
def model(corpus):
    path = corpus.with_name("tiny.onoma")
    assert run(["train", str(corpus), "-o", str(path), "--recipe", "basic"], COMMANDS) == 0
    return path


@pytest.fixture
def command(capsys, monkeypatch, tmp_path):
    """Run a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments, stdin=b""):
        capsys.readouterr()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin))))
        status = run(list(map(str, arguments)), COMMANDS)
        out, err = capsys.readouterr()
        lines = err.splitlines(keepends=True)
        return Outcome(status, out, "".join(x for x in lines if not x.startswith("Compiling")))

    return call
