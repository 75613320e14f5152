"""Token accuracy, for a tagger that gives each token one value in each column."""

import msgspec
from msgspec import Struct

from onoma.runtime.tabulation import format_table


class Accuracy(Struct, frozen=True):
    tokens: int
    correct: dict[str, int]
    """The number of correct tokens in each column."""

    def __getitem__(self, column: str) -> float:
        """The column's accuracy, in percent."""
        return 100 * self.correct[column] / self.tokens

    def to_json(self) -> str:
        accuracy = {column: self[column] for column in self.correct}
        return msgspec.json.encode({**msgspec.structs.asdict(self), "accuracy": accuracy}).decode()

    def __str__(self) -> str:
        rows = [["column", "accuracy", "correct", "tokens"]]
        for column, count in self.correct.items():
            rows.append([column, f"{self[column]:.2f}", f"{count:,}", f"{self.tokens:,}"])
        return format_table(rows)
