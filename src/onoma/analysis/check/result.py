"""The result of checking corpora, as a table with findings under it, or as JSON."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from onoma.formats.source import Finding, format_count, printable
from onoma.runtime.tabulation import format_table

FAULTS = {
    "tags": "Illegal tags",
    "sequences": "Tags out of sequence, which reading repairs",
    "shift": "Offsets that are systematically shifted",
    "offsets": "Offsets that miss their text",
    "crossing": "Entities that cross, of which training leaves the later out",
    "labels": "Labels that differ only in case or punctuation",
}
REMARKS = {
    "reading": "Remarks on reading",
    "repeated": "Entities that are there twice",
    "alignment": "Entities that do not fit the tokens",
    "overlap": "Sentences that an earlier corpus has too, which flatter a score",
    "doubts": "The likeliest errors of annotation, by the model's probability",
}
_FINDINGS_PER_KIND = 10


class Contents(msgspec.Struct):
    name: str
    documents: int
    sentences: int
    tokens: int
    entities: dict[str, int]


class Checkup(NamedTuple):
    """`str(checkup)` shows the first findings of each kind."""

    corpora: list[Contents]
    findings: list[Finding]

    @property
    def faults(self) -> list[Finding]:
        """The findings that need a correction. The other findings may be intended."""
        return [finding for finding in self.findings if finding.kind in FAULTS]

    def to_json(self) -> str:
        findings = [finding._asdict() for finding in self.findings]
        whole = {"corpora": msgspec.to_builtins(self.corpora), "findings": findings}
        return json.dumps(whole, ensure_ascii=False, indent=2)

    def __str__(self) -> str:
        return self.to_text(_FINDINGS_PER_KIND)

    def to_text(self, most: int | None = None) -> str:
        faults, remarks = len(self.faults), len(self.findings) - len(self.faults)
        verdict = f"{format_count(faults, 'fault')} and {format_count(remarks, 'remark')}."
        return "\n\n".join([self._table(), *self._sections(most), verdict])

    def _table(self) -> str:
        totals = sum((Counter(corpus.entities) for corpus in self.corpora), Counter[str]())
        rows = [
            [size, *(f"{getattr(corpus, size):,}" for corpus in self.corpora)]
            for size in ("documents", "sentences", "tokens")
        ]
        rows.append(["entities", *(f"{sum(c.entities.values()):,}" for c in self.corpora)])
        rows += [
            [f"  {printable(label)}", *(f"{c.entities.get(label, 0):,}" for c in self.corpora)]
            for label, _ in totals.most_common()
        ]
        return format_table([["", *(corpus.name for corpus in self.corpora)], *rows])

    def _sections(self, limit: int | None) -> Iterator[str]:
        for kind, title in (FAULTS | REMARKS).items():
            if found := [finding for finding in self.findings if finding.kind == kind]:
                lines = [f"{title}: {len(found):,}", *(f"  {finding}" for finding in found[:limit])]
                if limit is not None and len(found) > limit:
                    lines.append(f"  and {len(found) - limit:,} more, which --all lists")
                yield "\n".join(lines)
