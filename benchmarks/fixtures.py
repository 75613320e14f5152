"""The models, servers and peers that the cases use, each made when it is first asked for."""

from contextlib import closing
from functools import cache, cached_property
from http.client import HTTPConnection
from importlib import import_module

import onoma
from benchmarks.server import served
from onoma.annotators.morfeusz.analyser import analyser

NAMES = {
    "de": "de/lexicons/germaner/inDBnachnamen.txt",
    "pl": "pl/lexicons/sgjp-geographic.tab",
    "am": "am/lexicons/BA-SingleNames-20071031.txt",
}
ITERATIONS = 20


class Fixtures:
    """Each side of each case gets its own, so that none profits from another's caches."""

    def __init__(self, code, options, folder, training=None, stack=None, spark=None):
        self.code, self.spark = code, spark
        self._options, self._folder, self._training, self._stack = options, folder, training, stack
        self.connection, self.pipeline, self.fitted = map(
            cache, (self._connection, self._pipeline, self._fitted)
        )
        self.dates_grammar = f"{code}/grammars/dates.grammar"
        analyser.cache_clear()

    @cached_property
    def model(self):
        return onoma.load(self.code)

    @cached_property
    def pos(self):
        return onoma.load_pos(self.code)

    @cached_property
    def redactor(self):
        return onoma.Redactor(self.model)

    @cached_property
    def entries(self):
        lines = (self._options.data / NAMES[self.code]).read_text("utf-8-sig").splitlines()
        return sorted({name for line in lines if (name := line.split("\t")[0].strip()).isalpha()})

    @cached_property
    def names_file(self):
        (path := self._folder / "names.txt").write_text("\n".join(self.entries), "utf-8")
        return path

    @cached_property
    def names_grammar(self):
        (path := self._folder / "names.grammar").write_text("public name = @names\n")
        return path

    @cached_property
    def names(self):
        lists = {"names": self.entries}
        return onoma.load_grammar(self.names_grammar, language=self.code, lists=lists)

    @cached_property
    def dates(self):
        return onoma.load_grammar(self.dates_grammar, language=self.code)

    @cached_property
    def ruled(self):
        return self.model.with_rules(always={"NAME": self.entries}, grammars=["dates", "money"])

    @cached_property
    def ruled_file(self):
        self.ruled.save(path := self._folder / "ruled.onoma")
        return str(path)

    def _connection(self, model):
        _, port = self._stack.enter_context(served("-m", model))
        return self._stack.enter_context(closing(HTTPConnection("127.0.0.1", port)))

    def _pipeline(self, model):
        nlp = import_module("spacy").blank(self.code)
        nlp.add_pipe("onoma", config={"model": model})
        return nlp

    def estimator(self, library):
        return import_module(library).CRF(c1=0.1, c2=0.1, max_iterations=ITERATIONS)

    def _fitted(self, library):
        return self.estimator(library).fit(*self._training.dicts())

    @cached_property
    def spacy_ner(self):
        return import_module("spacy").load(self._options.spacy, enable=["ner"])

    @cached_property
    def spacy_pos(self):
        return import_module("spacy").load(self._options.spacy, enable=["tok2vec", "tagger"])

    @cached_property
    def somajo(self):
        return import_module("somajo").SoMaJo("de_CMC")

    @cached_property
    def automaton(self):
        automaton = import_module("ahocorasick").Automaton()
        for name in self.entries:
            automaton.add_word(name, name)
        automaton.make_automaton()
        return automaton
