"""Recipes: TOML that says how a model is made."""

from collections.abc import Collection, Iterator, Mapping
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct

from onoma.annotators.base import Spec
from onoma.annotators.chunkers import Chunker
from onoma.annotators.kinds import KINDS, spec_class
from onoma.crf.online import Online
from onoma.encoders.window.settings import Network
from onoma.errors import OnomaError, choices
from onoma.features import attributes
from onoma.features.attributes import PARENT_ATTRIBUTES
from onoma.features.templates import Template
from onoma.recipes.errors import KeyPath, RecipeFile, describe_validation_error
from onoma.tagger.training import Optimiser, TaggerConfig

_KEEP_ANNOTATORS = "To add to the annotators that a recipe inherits, write [[extra_annotator]]."
_MERGED = ("features", "inner_features", "trainer", "inner_trainer", "network", "inner_network")
"""The tables whose keys an extending recipe changes one by one. It replaces all else whole."""


class Settings(Struct, forbid_unknown_fields=True):
    """A recipe's keys. Tables of templates are named groups, which experiments can leave out."""

    description: str = ""
    extends: str | None = None
    language: str | None = None
    tokeniser: Literal["fine", "coarse"] = "fine"
    scheme: Literal["bio", "bilou"] = "bio"
    features: dict[str, list[str]] = {}
    inner_features: dict[str, list[str]] = {}
    """What the levels inside an entity see besides `features`."""
    transitions: str | None = None
    trainer: Optimiser = msgspec.field(default_factory=Online)
    inner_trainer: dict[str, Any] = {}
    """The keys of `trainer` that differ on the inner levels."""
    network: Network | None = None
    inner_network: dict[str, Any] = {}
    swap_names: bool = False
    prune: Annotated[float, Meta(ge=0)] = 0.0
    annotator: list[dict[str, Any]] = []
    extra_annotator: list[dict[str, Any]] = []
    """These follow the inherited annotators, which `annotator` would replace."""
    chunker: list[Chunker] = []


class Recipe(NamedTuple):
    name: str
    table: dict[str, Any]
    """The TOML's content, merged with that of the recipes it extends."""
    sources: tuple[RecipeFile, ...]
    """Its own file, then those that it extends."""

    @property
    def settings(self) -> Settings:
        settings: Settings = self._convert(self.table, Settings, ())
        return settings

    def changed(self, **keys: Any) -> "Recipe":
        """The recipe that extends this one with these keys."""
        return self._replace(table=merge_tables(self.table, keys))

    def specs(self) -> Iterator[Spec]:
        for key in ("annotator", "extra_annotator"):
            for number, table in enumerate(getattr(self.settings, key)):
                kind = str(table.get("kind", ""))
                if kind not in KINDS:
                    problem = f'"{kind}" is not a kind of annotator. {choices(kind, KINDS)}'
                    raise self.error_at((key, number, "kind"), problem)
                yield self._convert(table, spec_class(kind), (key, number))

    def tagger_config(self, depth: int) -> TaggerConfig:
        """Return the settings of the tagger at one level of nesting."""
        settings, trainer = self.settings, self.settings.trainer
        network = settings.network
        templates = [template for _, template in self._templates("features")]
        if not templates:
            raise self.error_at(("features",), 'No templates. Add [features] words = ["word[0]"].')
        if depth:
            inner = [template for _, template in self._templates("inner_features")]
            templates += inner or [Template.parse("parent[0]")]
            table = merge_tables(self.table, {"trainer": settings.inner_trainer})["trainer"]
            trainer = self._convert(table, Optimiser, ("inner_trainer",))
            if network:
                table = self.table["network"] | settings.inner_network
                network = self._convert(table, Network, ("inner_network",))
                network.attributes = list(dict.fromkeys([*network.attributes, "parent"]))
        transitions = next((template for _, template in self._templates("transitions")), None)
        if transitions and transitions.places > 1:
            raise self.error_at(("transitions",), "Expected one offset, such as shape[-1].")
        return TaggerConfig(templates, trainer, transitions, settings.prune, network)

    def attributes(self) -> set[str]:
        """Return the attributes that the recipe's taggers read, at any depth."""
        config = self.tagger_config(depth=1)
        templates = [*config.templates, *filter(None, [config.transitions])]
        networks = filter(None, (config.network, self.settings.network))
        of_networks = (network.attributes for network in networks)
        return set[str]().union(*(template.attributes for template in templates), *of_networks)

    def check_attributes(
        self, columns: Collection[str], forms: Collection[str], vectors: Collection[str] = ()
    ) -> None:
        """Require that each attribute is built in, among these columns, or a view of a form."""
        for key in ("features", "transitions", "network", "inner_features", "inner_network"):
            known = [*columns, *(PARENT_ATTRIBUTES if key.startswith("inner") else ())]
            for path, name in self._attributes(key):
                if name not in known and not attributes.is_built_in(name, forms):
                    valid = choices(name, [*attributes.NAMES, *forms, *known])
                    problem = f'There is no attribute "{name}". {valid}'
                    raise self._missing_error(path, f'"{name}"', problem)
        for key in ("network", "inner_network"):
            for name in (self.table.get(key) or {}).get("vectors", ()):
                if name not in vectors:
                    remedy = choices(name, vectors) if vectors else _KEEP_ANNOTATORS
                    problem = f'No annotator gives the vectors "{name}". {remedy}'
                    raise self._missing_error(
                        (key, "vectors", name), f'the vectors "{name}"', problem
                    )

    def _missing_error(self, path: KeyPath, what: str, problem: str) -> OnomaError:
        """Report a missing attribute. If an inherited key reads it, blame the new annotators."""
        for source in self.sources[:-1]:
            if source.place(path):
                break
            if place := source.place(("annotator",)):
                cause = f"[[annotator]] replaces the inherited annotators, which give {what}."
                return OnomaError(f"{place}: {cause} {_KEEP_ANNOTATORS}")
        return self.error_at(path, problem)

    def _attributes(self, key: str) -> list[tuple[KeyPath, str]]:
        if key.endswith("network"):
            names = (self.table.get(key) or {}).get("attributes", ())
            return [((key, "attributes", name), name) for name in names]
        return [(path, name) for path, t in self._templates(key) for name in t.attributes]

    def error_at(self, path: KeyPath, problem: str) -> OnomaError:
        """An error that names the file and line of the key or value at this path."""
        places = (
            source.place(path[:depth])
            for depth in range(len(path), 0, -1)
            for source in self.sources
        )
        return OnomaError(f"{next(filter(None, places), self.name)}: {problem}")

    def _templates(self, key: str) -> Iterator[tuple[KeyPath, Template]]:
        value = getattr(self.settings, key)
        texts: dict[KeyPath, str] = {(key,): value} if isinstance(value, str) else {}
        for group, templates in value.items() if isinstance(value, dict) else ():
            texts |= {(key, group, text): text for text in templates}
        for path, text in texts.items():
            try:
                yield path, Template.parse(text)
            except OnomaError as error:
                raise self.error_at(path, str(error)) from None

    def _convert(self, table: object, kind: Any, path: KeyPath) -> Any:
        try:
            return msgspec.convert(table, kind)
        except msgspec.ValidationError as error:
            inner_path, problem = describe_validation_error(error, table, kind)
            raise self.error_at((*path, *inner_path), problem) from None


def merge_tables(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = {**base, **changes}
    if isinstance(earlier := base.get("extra_annotator"), list):
        if "extra_annotator" not in changes:
            del merged["extra_annotator"]
        if "annotator" not in changes:
            merged["annotator"] = [*base.get("annotator", ()), *earlier]
    for key in _MERGED:
        old, new = base.get(key), changes.get(key)
        if isinstance(old, dict) and isinstance(new, dict):
            algorithm = old.get("algorithm")
            if key != "trainer" or new.get("algorithm", algorithm) == algorithm:
                merged[key] = old | new
            elif "inner_trainer" not in changes:  # the old settings were for another algorithm
                merged.pop("inner_trainer", None)
    return merged
