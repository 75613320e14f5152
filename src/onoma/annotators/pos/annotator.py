"""The annotator that holds a trained part-of-speech tagger."""

from functools import cached_property

from onoma.annotators.amharic import AmharicForms
from onoma.annotators.base import Annotator
from onoma.features import attributes
from onoma.features.batch import Batch
from onoma.runtime.arrays import Ints, Keys, require
from onoma.tagger.tagger import Tagger
from onoma.text.strings import Strings


class PartsOfSpeech(Annotator, tag="pos"):
    column: str
    tagger: Tagger
    spellings: AmharicForms | None = None
    """Adds the forms that the tagger reads besides the word itself."""

    def __post_init__(self) -> None:
        forms = self.spellings.forms() if self.spellings else []
        require(self.tagger.tags.scheme == "plain", "tags")
        require(not self.tagger.transition_feature and not self.tagger.encoders, "tagger")
        require(all(attributes.is_built_in(a, forms) for a in self.tagger.attributes()), "tagger")

    def attributes(self) -> list[str]:
        return [self.column]

    def annotate(self, batch: Batch) -> None:
        batch.token_columns[self.column] = self._keys.take(self._numbers(batch))

    def texts(self, batch: Batch) -> dict[str, list[str]]:
        """Return the column as strings, in place of hash keys."""
        labels = self.tagger.tags.labels
        return {self.column: [labels[number] for number in self._numbers(batch).tolist()]}

    @cached_property
    def _keys(self) -> Keys:
        return Strings.of(self.tagger.tags.labels).keys()

    def _numbers(self, batch: Batch) -> Ints:
        if self.spellings:
            self.spellings.annotate(batch)
        return self.tagger.plain_tags(batch)
