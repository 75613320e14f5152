"""A recipe's table for a grammar."""

from onoma.annotators.base import BuildContext, Spec
from onoma.annotators.grammar.matcher import Grammar


class GrammarSpec(Spec, tag="grammar"):
    file: str | None = None
    rules: str | None = None
    """The grammar itself, in place of a file."""

    def __post_init__(self) -> None:
        if (self.file is None) == (self.rules is None):
            raise ValueError("a grammar needs either `file` or `rules`")

    def build(self, context: BuildContext) -> Grammar:
        from onoma.annotators.grammar.compiler import compile_grammar  # tagging needs no parser

        path = None if self.file is None else context.locate(self.file)
        return compile_grammar(path or self.rules or "", context)
