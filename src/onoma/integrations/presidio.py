"""Onoma's entities for Presidio's analyser, and so for its anonymiser."""

import sys
from collections import defaultdict
from collections.abc import Mapping

import onoma
from onoma.document import outermost
from onoma.errors import OnomaError, choices
from onoma.formats.nesting import assign_depths
from onoma.mentions.labels import kind_of
from onoma.model.recogniser import Model
from onoma.runtime.extras import require_extra
from onoma.runtime.paths import PathLike
from onoma.scoring.measures import span_and_type

with require_extra("presidio", "The Presidio recogniser"):
    import spacy
    from presidio_analyzer import (
        AnalysisExplanation,
        AnalyzerEngine,
        LocalRecognizer,
        RecognizerResult,
    )
    from presidio_analyzer.nlp_engine import NlpArtifacts, SpacyNlpEngine
    from presidio_analyzer.nlp_engine.ner_model_configuration import (
        MODEL_TO_PRESIDIO_ENTITY_MAPPING,
    )
    from presidio_analyzer.predefined_recognizers import EmailRecognizer
    from spacy.language import Language
    from spacy.tokens import Doc
    from tldextract import TLDExtract


class OnomaRecognizer(LocalRecognizer):
    """Reports entities at every depth, with their confidences as scores.

    `names` maps a model's labels to Presidio's entity names, or to None to leave them out, over
    and above the usual mapping. `language` is by default the model's.
    """

    def __init__(
        self,
        model: Model | PathLike,
        *,
        language: str | None = None,
        names: Mapping[str, str | None] | None = None,
    ) -> None:
        self.model = model if isinstance(model, Model) else onoma.load(model)
        if not (language := language or self.model.language.code):
            raise OnomaError('The model has no language. Give one, as in language="en".')
        labels = self.model.labels
        for label in names or ():
            if label not in labels:
                raise OnomaError(f'The model has no label "{label}". {choices(label, labels)}')
        all_names = {label: _default_name(label) for label in labels} | dict(names or {})
        self.names = {label: name for label, name in all_names.items() if name}
        super().__init__(
            sorted(set(self.names.values())), supported_language=language, version=onoma.__version__
        )

    def load(self) -> None:
        """Do nothing: the constructor loads the model, whose labels decide the entities."""

    def analyze(
        self, text: str, entities: list[str], nlp_artifacts: NlpArtifacts | None = None
    ) -> list[RecognizerResult]:
        found, by_name = self.model(text).entities, defaultdict(list)
        for entity in found:
            if (name := self.names.get(entity.label)) and (not entities or name in entities):
                by_name[name].append(entity)
        # A surname inside a person is not a second person, but a town inside a firm is a town.
        kept = {
            span_and_type(e): e for own in by_name.values() for e in outermost(assign_depths(own))
        }
        results = []
        for entity in filter(None, (kept.pop(span_and_type(e), None) for e in found)):
            name = self.names[entity.label]
            reason = f"Onoma labels it {entity.label}."
            explanation = AnalysisExplanation(
                type(self).__name__, entity.confidence, textual_explanation=reason
            )
            results.append(
                RecognizerResult(name, entity.start, entity.end, entity.confidence, explanation)
            )
        return results


def analyzer_engine(*models: Model | PathLike | OnomaRecognizer) -> AnalyzerEngine:
    """An analyser with these models beside Presidio's own patterns. It downloads nothing."""
    if not models:
        raise OnomaError('Name at least one model, as in analyzer_engine("de").')
    recognisers = [m if isinstance(m, OnomaRecognizer) else OnomaRecognizer(m) for m in models]
    codes = sorted({recogniser.supported_language for recogniser in recognisers})
    engine = SpacyNlpEngine([{"lang_code": code, "model_name": "blank"} for code in codes])
    engine.nlp = {code: _blank_pipeline(code) for code in codes}  # type: ignore[assignment]
    analyser = AnalyzerEngine(nlp_engine=engine, supported_languages=codes)
    for name in ("SpacyRecognizer", "EmailRecognizer"):
        analyser.registry.remove_recognizer(name)
    mail = [_Mail(supported_language=code, name="EmailRecognizer") for code in codes]
    for recogniser in (*recognisers, *mail):
        analyser.registry.add_recognizer(recogniser)
    return analyser


class _Mail(EmailRecognizer):
    """Presidio's mail recogniser, with tldextract's copy of the public suffixes, not a download."""

    _extract_domain = TLDExtract(cache_dir=None, suffix_list_urls=())

    def validate_result(self, pattern_text: str) -> bool:
        return bool(self._extract_domain(pattern_text).fqdn)


def _default_name(label: str) -> str:
    """A label that Presidio has no name for keeps its own, so that it is anonymised too."""
    general = kind_of(label).upper()
    return MODEL_TO_PRESIDIO_ENTITY_MAPPING.get(general, general)


def _blank_pipeline(code: str) -> Language:
    try:
        nlp = spacy.blank(code)
    except ImportError:  # spaCy has no rules for this language
        nlp = spacy.blank("xx")
    nlp.max_length = sys.maxsize  # the limit is for spaCy's parser and recogniser
    nlp.add_pipe("onoma_words_as_lemmas")
    return nlp


@Language.component("onoma_words_as_lemmas")
def _words_as_lemmas(doc: Doc) -> Doc:
    """Presidio's patterns look for their context words, such as "pesel", among the lemmas."""
    for token in doc:
        token.lemma = token.lower
    return doc
