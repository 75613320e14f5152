"""Loading a Hugging Face model by name or from a folder, without running any code of its own."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import transformers
from transformers.models.auto.configuration_auto import CONFIG_MAPPING, CONFIG_MAPPING_NAMES
from transformers.models.auto.modeling_auto import MODEL_FOR_TOKEN_CLASSIFICATION_MAPPING_NAMES
from transformers.utils import cached_file

from onoma.errors import OnomaError

_DEFAULT_LABEL = "LABEL_0"


class Pretrained:
    """Making one reads the configuration and the tokeniser, so that mistakes show at once."""

    def __init__(self, name: str) -> None:
        self.name = name
        with self._loading():
            try:
                self._config_file = Path(cached_file(name, "config.json") or "")
                settings = json.loads(self._config_file.read_bytes())
            except (OSError, ValueError):
                raise OnomaError(
                    f'The teacher "{name}" is no Onoma model, no folder with a config.json, and '
                    "no model that huggingface.co gives. Check the name and the network."
                ) from None
            self.config: Any = CONFIG_MAPPING[self._model_type(settings)].from_dict(settings)
            self.tokeniser: Any = transformers.AutoTokenizer.from_pretrained(
                name, config=self.config, add_prefix_space=True, trust_remote_code=False
            )
            self._check_tokeniser()

    @property
    def has_head(self) -> bool:
        return any("ForTokenClassification" in name for name in self.config.architectures or ())

    def tag_names(self) -> list[str]:
        names = [self.config.id2label[number] for number in range(self.config.num_labels)]
        if _DEFAULT_LABEL in names or "O" not in names or len(names) == 1:
            more = ", and so on" if names[4:] else ""
            raise OnomaError(
                f'The teacher "{self.name}" has the tags {", ".join(names[:4])}{more}. '
                "Expected O and entity tags such as B-PER, under id2label in its config.json."
            )
        return names

    def identity(self) -> list[object]:
        """Return what changes if the weights do. A download's folder is named by its commit."""
        folder = self._config_file.parent
        if not Path(self.name).is_dir():
            return [self.name, folder.name]
        files = sorted(path for path in folder.iterdir() if path.is_file())
        return [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]

    def load(self, new_tags: Sequence[str] = ()) -> Any:
        """Return the model with its own head, or with an untrained one for these tags."""
        settings = self.config.to_dict()
        if new_tags:
            settings |= {
                "id2label": dict(enumerate(new_tags)),
                "label2id": {name: number for number, name in enumerate(new_tags)},
                "attention_probs_dropout_prob": 0.0,
            }
        with self._loading():
            # On short sentences, plain attention is faster than the fused kernels.
            model, report = transformers.AutoModelForTokenClassification.from_pretrained(
                self.name,
                config=type(self.config).from_dict(settings),
                attn_implementation="eager",
                dtype="float32",
                ignore_mismatched_sizes=True,
                output_loading_info=True,
                trust_remote_code=False,
            )
        # transformers fills in random numbers for the weights that it does not find.
        absent = {*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])}
        needed = f"{model.base_model_prefix}." if new_tags else ""
        if absent := {key for key in absent if key.startswith(needed)}:
            raise OnomaError(
                f'The teacher "{self.name}" has no weights that fit {min(absent)}. It is '
                "incomplete, or it needs its own code, which Onoma never runs. Name another."
            )
        return model

    def _check_tokeniser(self) -> None:
        """Where its files are missing, transformers makes a tokeniser without a vocabulary."""
        tokeniser = self.tokeniser
        if not tokeniser.is_fast or len(tokeniser) <= len(tokeniser.all_special_ids) + 1:
            raise OnomaError(
                f'The teacher "{self.name}" has no fast tokeniser, which is needed to match its '
                "pieces to words. Save one beside the weights, as tokenizer.json."
            )
        # Many tokenisers do not state their model's limit. RoBERTa reserves two positions.
        if (positions := getattr(self.config, "max_position_embeddings", 0)) > 0:
            tokeniser.model_max_length = min(tokeniser.model_max_length, positions - 2)

    def _model_type(self, settings: dict[str, Any]) -> str:
        """Older configurations name only an architecture, such as BertForMaskedLM."""
        [architecture, *_] = settings.get("architectures") or [""]
        config_class = f"{architecture.partition('For')[0].removesuffix('Model')}Config"
        named = (kind for kind, name in CONFIG_MAPPING_NAMES.items() if name == config_class)
        kind = str(settings.get("model_type") or next(named, ""))
        if kind not in MODEL_FOR_TOKEN_CLASSIFICATION_MAPPING_NAMES:
            raise OnomaError(
                f'The teacher "{self.name}" is of the type "{kind}", for which transformers has no '
                "token classifier. Onoma runs no code from a model's repository."
            )
        return kind

    @contextmanager
    def _loading(self) -> Iterator[None]:
        with quietly():
            try:
                yield
            except OnomaError:
                raise
            except Exception as error:  # each library below has its own kinds
                cause = str(error).strip().partition("\n")[0]
                raise OnomaError(f'The teacher "{self.name}" cannot be loaded: {cause}') from None


@contextmanager
def quietly() -> Iterator[None]:
    """Silence transformers' reports and progress bars, which would garble Onoma's."""
    log = transformers.logging
    level, has_bars = log.get_verbosity(), log.is_progress_bar_enabled()
    log.set_verbosity_error()
    log.disable_progress_bar()
    try:
        yield
    finally:
        log.set_verbosity(level)
        if has_bars:
            log.enable_progress_bar()
