"""The matrix's rows: a feature, an interface, and the work that is timed on each side.

A side takes `Fixtures` and a `Sample`, does the setup, and returns the function to be timed.
"""

import json
import subprocess
import sys
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import onoma
from benchmarks import corpora, peer
from onoma.experiments import Study, information_gain
from onoma.languages import language
from onoma.text.tokeniser import divide

FOLDS = 4
THRESHOLD = 0.01


class Case(NamedTuple):
    feature: str
    interface: str
    ours: Callable
    peer: str = ""
    theirs: Callable | None = None
    sentence: bool = True
    """Whether it can work on one sentence."""


def call(tool):
    return lambda fixtures, sample: partial(getattr(fixtures, tool), sample.text)


def pipe(tool):
    return lambda fixtures, sample: consuming(getattr(fixtures, tool).pipe, sample.texts)


def consuming(function, *arguments):
    return lambda: deque(function(*arguments), maxlen=0)


def run(arguments):
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    if (process := subprocess.run([sys.executable, *arguments], **streams)).returncode:
        raise RuntimeError(f"{arguments[:3]} failed: {process.stderr.decode()}")


def python(line):
    """A whole process. The words of the line may name `{fixtures.…}` and `{sample.…}`."""

    def side(fixtures, sample):
        words = [word.format(fixtures=fixtures, sample=sample) for word in line.split()]
        return partial(run, words)

    return side


def command(line):
    return python(f"-m onoma {line}")


def posted(model, route="/tag", body=lambda sample: {"texts": sample.texts}):
    def side(fixtures, sample):
        connection, request = (
            fixtures.connection(getattr(fixtures, model)),
            json.dumps(body(sample)).encode(),
        )

        def work():
            connection.request("POST", route, request)
            if (response := connection.getresponse()).status != 200:
                raise RuntimeError(response.read())
            response.read()

        return work

    return side


def in_spacy(model):
    return lambda fixtures, sample: consuming(
        fixtures.pipeline(getattr(fixtures, model)).pipe, sample.texts
    )


def in_spark(model):
    def side(fixtures, sample):
        from onoma.integrations.spark import with_entities

        frame = fixtures.spark().createDataFrame(zip(sample.texts), "text string").coalesce(1)
        return with_entities(frame, getattr(fixtures, model)).toArrow

    return side


def in_sklearn(feature, work, **more):
    """The same program, with either import."""
    ours, theirs = (partial(work, name) for name in ("onoma.sklearn", "sklearn_crfsuite"))
    return Case(feature, "scikit-learn", ours, "sklearn-crfsuite", theirs, **more)


def fit(library, fixtures, sample):
    return partial(fixtures.estimator(library).fit, *sample.dicts())


def predict(library, fixtures, sample):
    return partial(fixtures.fitted(library).predict, sample.dicts()[0])


def accuracy(library, fixtures, sample):
    return partial(fixtures.fitted(library).score, *sample.dicts())


def folds(library, fixtures, sample):
    from sklearn.model_selection import KFold

    x, y = sample.dicts()
    parts = [
        [[rows[n] for n in part] for part in fold for rows in (x, y)]
        for fold in KFold(FOLDS).split(x)
    ]
    return lambda: [fixtures.estimator(library).fit(*part[:2]).score(*part[2:]) for part in parts]


def train(recipe):
    return lambda fixtures, s: partial(
        onoma.train, s.columns, recipe=recipe, language=fixtures.code
    )


def train_peer(fixtures, sample):
    return partial(peer.train, sample.columns, str(sample.out), "pa", 10)


def evaluate(fixtures, sample):
    return partial(onoma.evaluate, fixtures.model, sample.gold)


def evaluate_in_spacy(nlp, sample):
    from spacy.training import Example

    examples = []
    for sentence in sample.gold:
        reference = nlp.make_doc(sentence.text)
        spans = (reference.char_span(e.start, e.end, e.label) for e in sentence.entities)
        reference.ents = list(filter(None, spans))
        examples.append(Example(nlp.make_doc(sentence.text), reference))
    return partial(nlp.evaluate, examples)


def score(fixtures, sample):
    return partial(onoma.score, sample.gold, list(fixtures.model.pipe(sample.gold)))


def seqeval(fixtures, sample):
    from seqeval.metrics import classification_report

    gold, found = (
        [[row.split()[-1] for row in corpora.rows(d) if row.strip()] for d in side]
        for side in (sample.gold, fixtures.model.pipe(sample.gold))
    )
    return partial(classification_report, gold, found, zero_division=0)


def convert(fixtures, sample):
    return partial(
        lambda path: onoma.write(onoma.read(path), sample.out, format="jsonl"), sample.columns
    )


def convert_in_spacy(fixtures, sample):
    from spacy.cli.convert import convert

    options = {"file_type": "json", "converter": "ner", "n_sents": 10, "msg": None}
    return partial(convert, sample.columns, sample.folder, **options)


def last_word(sample):
    start = len(sample.text) - len(sample.texts[-1])
    return {"text": sample.text, "start": start, "end": start + 1}


def explain(fixtures, sample):
    return partial(onoma.explain, fixtures.model, *last_word(sample).values())


def study(work):
    def side(fixtures, sample):
        make = partial(Study, sample.columns, folds=FOLDS, language=fixtures.code)
        return lambda: work(make())

    return side


def aho_corasick(fixtures, sample):
    """The longest matches that are whole words."""
    automaton, texts = fixtures.automaton, [f" {text} " for text in sample.texts]
    return lambda: [
        [
            (last - len(name), last, name)
            for last, name in automaton.iter_long(text)
            if not (text[last - len(name)].isalnum() or text[last + 1].isalnum())
        ]
        for text in texts
    ]


def tokenise(fixtures, sample):
    return partial(divide, sample.text, language(fixtures.code))


def somajo(fixtures, sample):
    return consuming(fixtures.somajo.tokenize_text, sample.texts)


CALL, PIPE, COMMAND = "call", "pipe", "command"
LINES = "{sample.lines} --lines -o {sample.out}.jsonl"
MATCHED = "{sample.records} --language {fixtures.code} --json"
STUDY = f"{{sample.columns}} --recipe basic --language {{fixtures.code}} -k {FOLDS}"
CASES = [
    Case("train", CALL, train("basic"), "python-crfsuite", train_peer),
    Case(
        "train",
        COMMAND,
        command("train {sample.columns} --recipe basic --language {fixtures.code} -o {sample.out}"),
        "python-crfsuite",
        python("-m benchmarks.peer train {sample.columns} {sample.out} pa 10"),
    ),
    in_sklearn("train", fit),
    Case("train-default", CALL, train("default")),
    Case("tag", CALL, call("model"), "spaCy", call("spacy_ner")),
    Case("tag", PIPE, pipe("model"), "spaCy", pipe("spacy_ner")),
    Case("tag", COMMAND, command("tag -m {fixtures.code} " + LINES)),
    in_sklearn("tag", predict),
    Case("tag", "spaCy", in_spacy("code"), "spaCy", pipe("spacy_ner")),
    Case("tag", "HTTP", posted("code")),
    Case("tag", "Spark", in_spark("code")),
    Case("evaluate", CALL, evaluate, "spaCy", lambda k, s: evaluate_in_spacy(k.spacy_ner, s)),
    Case("evaluate", COMMAND, command("evaluate -m {fixtures.code} {sample.columns}")),
    in_sklearn("evaluate", accuracy),
    Case(
        "evaluate",
        "spaCy",
        lambda fixtures, sample: evaluate_in_spacy(fixtures.pipeline(fixtures.code), sample),
        "spaCy",
        lambda fixtures, sample: evaluate_in_spacy(fixtures.spacy_ner, sample),
    ),
    Case("score", CALL, score, "seqeval", seqeval),
    Case("convert", CALL, convert, "spaCy", convert_in_spacy),
    Case(
        "convert",
        COMMAND,
        command("convert {sample.columns} -o {sample.out}.jsonl"),
        "spaCy",
        python("-m spacy convert {sample.columns} {sample.folder} -c ner -t json -n 10"),
    ),
    Case("check", CALL, lambda fixtures, s: partial(onoma.check, s.columns)),
    Case("check", COMMAND, command("check {sample.columns}")),
    Case("redact", CALL, call("redactor")),
    Case("redact", PIPE, pipe("redactor")),
    Case(
        "redact",
        COMMAND,
        command("redact -m {fixtures.code} {sample.lines} --from lines -o {sample.out}"),
    ),
    Case("explain", CALL, explain),
    Case("explain", COMMAND, command("explain -m {fixtures.code} {sample.text:.30000} 0:1")),
    Case("explain", "HTTP", posted("code", "/explain", last_word)),
    Case("crossval", CALL, study(lambda study: study.score("basic")), sentence=False),
    Case("crossval", COMMAND, command(f"crossval {STUDY}"), sentence=False),
    in_sklearn("crossval", folds, sentence=False),
    Case(
        "selection",
        CALL,
        study(lambda s: information_gain(s, "basic", [THRESHOLD])),
        sentence=False,
    ),
    Case("selection", COMMAND, command(f"gain {STUDY} --threshold {THRESHOLD}"), sentence=False),
    Case("lists", CALL, call("names")),
    Case("lists", PIPE, pipe("names"), "pyahocorasick", aho_corasick),
    Case(
        "lists",
        COMMAND,
        command("match {fixtures.names_grammar} --list names={fixtures.names_file} " + MATCHED),
    ),
    Case("grammars", CALL, call("dates")),
    Case("grammars", PIPE, pipe("dates")),
    Case(
        "grammars",
        COMMAND,
        command("match {fixtures.dates_grammar} " + MATCHED),
    ),
    Case("rules", CALL, call("ruled")),
    Case("rules", PIPE, pipe("ruled")),
    Case("rules", COMMAND, command("tag -m {fixtures.ruled_file} " + LINES)),
    Case("rules", "spaCy", in_spacy("ruled_file")),
    Case("rules", "HTTP", posted("ruled_file")),
    Case("rules", "Spark", in_spark("ruled_file")),
    Case("pos", CALL, call("pos"), "spaCy", call("spacy_pos")),
    Case("pos", PIPE, pipe("pos"), "spaCy", pipe("spacy_pos")),
    Case(
        "pos",
        COMMAND,
        command("tag-pos -m {fixtures.code} {sample.lines} --lines -o {sample.out}.tsv"),
    ),
    Case("nbest", CALL, lambda fixtures, sample: partial(onoma.nbest, fixtures.model, sample.text)),
    Case("nbest", COMMAND, command("nbest -m {fixtures.code} " + LINES)),
    Case("rank", PIPE, lambda fixtures, sample: partial(onoma.rank, fixtures.model, sample.texts)),
    Case("rank", COMMAND, command("rank -m {fixtures.code} " + LINES)),
    Case("tokenise", CALL, tokenise, "SoMaJo", somajo),
]
