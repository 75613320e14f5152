"""A compiled grammar, and how it runs over sentences.

A *fact* is something that may hold of a token, such as being one of a set of words; each token
gets one bit a fact. A *test* is a decision tree over facts. A *program* is an automaton whose
edges are tests. Each program reads a sentence once, in all its possible states at a time, so the
work is at most the sentence's length times the grammar's size.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct

from onoma.annotators.base import Annotator
from onoma.annotators.grammar.spellings import Spellings, require_indices
from onoma.annotators.lists.gazetteer import BEGIN, INSIDE, OUTSIDE
from onoma.features.batch import Batch
from onoma.runtime.arrays import Bytes, Ints, Keys, require, require_array, require_bounds
from onoma.runtime.kernel import helper, kernel
from onoma.runtime.keys import ABSENT, SEED, KeyIndex, extend_key, find

ALWAYS = 0
"""The fact that holds of every token."""
FAIL, PASS = -2, -1
EPSILON, TOKEN, WITH, WITHOUT = range(4)
"""What an edge needs: nothing, a token that passes a test, or a context's presence or absence."""
AT_START, AT_END, FIRST_CONTEXT = range(3)
"""Contexts are numbered: a sentence's two ends, then the programs that are not public rules."""
FIRST, WITHIN, LAST = range(3)
"""A list's three facts, counted from its own number: where a token is in a match."""

_ONE = np.uint64(1)
_CACHE_SLOTS, _SLOT_SIZE = 4096, 32


class ValueFacts(Struct):
    """The facts that each value of one attribute makes true."""

    attribute: str
    values: KeyIndex
    facts: np.ndarray
    """Shape (values + 1, width). The last row is for a value that the grammar does not name."""

    def __post_init__(self) -> None:
        require_array(self.facts, np.uint64, (len(self.values) + 1, None), "tests")

    def mark(self, columns: dict[str, Keys], facts: Keys) -> None:
        if (column := columns.get(self.attribute)) is not None:
            _mark_values(column, self.values.keys, self.values.directory, self.facts, facts)


class Grammar(Annotator, tag="grammar"):
    """For a public rule NAME it writes `batch.spans[NAME]`, and the column NAME: B, I or O."""

    names: list[str]
    values: list[ValueFacts]
    spellings: list[Spellings]
    lists: dict[str, int]
    tests: np.ndarray
    """Shape (nodes, 3): a fact, then the earlier node to go to if it holds, and if not."""
    first_edges: np.ndarray
    edges: np.ndarray
    """Shape (edges, 3): the need, its test or context, and the target."""
    programs: np.ndarray
    """Shape (programs, 3): start, goal, and 1 if it reads forwards. The public rules come last."""
    triggers: np.ndarray
    """Shape (programs, width): facts, one of which must hold of the first token that is read."""

    def __post_init__(self) -> None:
        for table in (self.tests, self.edges, self.programs):
            require_array(table, np.int32, (None, 3), "grammar")
        require_array(self.triggers, np.uint64, (len(self.programs), None), "grammar")
        require_bounds(self.first_edges, len(self.edges), "grammar")
        width, states = self.triggers.shape[1], len(self.first_edges) - 1
        require(width and 0 < len(self.names) <= len(self.programs), "grammar")
        require(all(part.facts.shape[1] == width for part in self.values), "grammar")
        require(all(part.facts.shape[1] == width for part in self.spellings), "grammar")
        require(all(0 <= fact < 64 * width - LAST for fact in self.lists.values()), "grammar")
        require_indices(self.tests[:, 0], 0, 64 * width, "tests")
        require_indices(self.tests[:, 1:], FAIL, len(self.tests), "tests")
        require((np.arange(len(self.tests)) > self.tests[:, 1:].T).all(), "tests")
        needs, arguments, targets = self.edges.T
        require_indices(needs, EPSILON, WITHOUT + 1, "grammar")
        require_indices(arguments[needs == TOKEN], FAIL, len(self.tests), "grammar")
        require_indices(arguments[needs >= WITH], 0, self._contexts, "grammar")
        require_indices(targets, 0, states, "grammar")
        require_indices(self.programs[:, :2], 0, states, "grammar")
        require(not self.programs[-len(self.names) :, 2].any(), "grammar")

    @cached_property
    def _contexts(self) -> int:
        return FIRST_CONTEXT + len(self.programs) - len(self.names)

    def spans(self) -> list[str]:
        return self.names

    def attributes(self) -> list[str]:
        return self.names

    def reads(self) -> list[str]:
        return [part.attribute for part in self.values]

    def can_follow(self, earlier: Sequence[Annotator]) -> bool:
        matched = {name for annotator in earlier for name in annotator.spans()}
        return matched >= self.lists.keys() and all(s.can_follow(earlier) for s in self.spellings)

    def annotate(self, batch: Batch) -> None:
        rules, tokens = len(self.names), len(batch)
        gaps = int((batch.sentences[1:] - batch.sentences[:-1]).max(initial=0)) + 1
        columns = np.empty((rules, tokens), np.uint64)
        spans, counts = np.empty((rules, 2, tokens), np.int32), np.zeros(rules, np.int32)
        _match(
            *(batch.sentences, self._facts(batch), self.tests, self.first_edges, self.edges),
            *(self.programs, self.triggers),
            contexts=np.zeros((self._contexts, gaps), np.uint8),
            reach=np.empty(gaps, np.int32),
            present=np.empty(self.triggers.shape[1], np.uint64),
            situations=np.empty(gaps, np.uint64),
            cached_keys=np.zeros(_CACHE_SLOTS, np.uint64),
            cached_states=np.empty((_CACHE_SLOTS, _SLOT_SIZE), np.int32),
            work=np.zeros((_ROWS, len(self.first_edges)), np.int64),
            columns=columns,
            spans=spans,
            counts=counts,
        )
        batch.token_columns.update(zip(self.names, columns, strict=True))
        batch.add_spans(self.names, spans, counts)

    def _facts(self, batch: Batch) -> Keys:
        """Shape (tokens, width)."""
        batch.compute([part.attribute for part in self.values])
        facts = np.zeros((batch.words.size, self.triggers.shape[1]), np.uint64)
        facts[:, 0] = 1 << ALWAYS
        for spellings in self.spellings:
            spellings.mark(batch, facts)
        for part in self.values:
            if part.attribute not in batch.token_columns:
                part.mark(batch.word_columns, facts)
        facts = facts.take(batch.word_numbers, axis=0)
        for part in self.values:
            part.mark(batch.token_columns, facts)
        for name, fact in self.lists.items():
            starts, ends, _ = batch.spans[name]
            if len(starts):
                _mark_spans(starts, ends, fact, facts)
        return facts


@kernel
def _mark_values(column: Keys, keys: Keys, directory: Ints, known: Keys, facts: Keys) -> None:
    for i in range(len(column)):
        if column[i] != ABSENT:
            row = find(keys, directory, column[i])  # -1 is the last
            for part in range(facts.shape[1]):
                facts[i, part] |= known[row, part]


@helper
def _set_fact(facts: Keys, token: int, fact: int) -> None:
    facts[token, fact >> 6] |= _ONE << np.uint64(fact & 63)


@kernel
def _mark_spans(starts: Ints, ends: Ints, fact: int, facts: Keys) -> None:
    for i in range(len(starts)):
        _set_fact(facts, starts[i], fact + FIRST)
        _set_fact(facts, ends[i] - 1, fact + LAST)
        for token in range(starts[i], ends[i]):
            _set_fact(facts, token, fact + WITHIN)


# Rows of the workspace. Two lists of threads alternate. Each has a row of states and of origins.
_THREADS, _ORIGINS, _STACK, _SEEN, _QUEUED, _ROWS = 0, 2, 4, 5, 6, 7


@helper
def _passes(tests: Ints, node: int, facts: Keys, token: int) -> bool:
    while node >= 0:
        fact = tests[node, 0]
        holds = facts[token, fact >> 6] >> np.uint64(fact & 63) & _ONE
        node = tests[node, 1] if holds else tests[node, 2]
    return node == PASS


@kernel
def _match(
    sentences: Ints,
    facts: Keys,
    tests: Ints,
    first_edges: Ints,
    edges: Ints,
    programs: Ints,
    triggers: Keys,
    contexts: Bytes,
    reach: Ints,
    present: Keys,
    situations: Keys,
    cached_keys: Keys,
    cached_states: Ints,
    work: Ints,
    columns: Keys,
    spans: Ints,
    counts: Ints,
) -> None:
    # This simulates the NFA as a Pike VM does. A gap is a position between tokens. A thread is a
    # state and the gap at which it started. Older threads move first, and the first to reach a
    # state keeps it, so a rule that reads backwards finds the longest match from every gap in one
    # pass.
    # A rule's first step is its costliest, and depends only on the gap's situation: the contexts
    # there, and the facts of the token before. Few situations differ, so the step is cached. A slot
    # of `cached_states` holds how many states the step led to, and then those states.
    first_rule, generation = len(programs) - len(counts), 0
    for sentence in range(len(sentences) - 1):
        first = sentences[sentence]
        length = sentences[sentence + 1] - first
        for gap in range(length + 1):
            contexts[AT_START, gap], contexts[AT_END, gap] = gap == 0, gap == length
            situations[gap] = extend_key(SEED, np.uint64((gap == 0) + 2 * (gap == length)))
        for part in range(len(present)):
            present[part] = 0
            for gap in range(1, length + 1):
                present[part] |= facts[first + gap - 1, part]
                situations[gap] = extend_key(situations[gap], facts[first + gap - 1, part])
        for program in range(len(programs)):
            # Most programs have no trigger in most sentences.
            possible = np.uint64(0)
            for part in range(len(present)):
                possible |= triggers[program, part] & present[part]
            for gap in range(length + 1):
                reach[gap] = -1
            start, goal, forwards = programs[program, 0], programs[program, 1], programs[program, 2]
            count, turn, is_rule = 0, 0, program >= first_rule
            for step in range(length + 1 if possible else 0):
                gap = step if forwards else length - step
                token = first + (gap if forwards else gap - 1)
                triggered = triggers[program, 0] & _ONE
                if step < length:
                    for part in range(facts.shape[1]):
                        triggered |= triggers[program, part] & facts[token, part]
                if not triggered and not count:
                    continue
                key = extend_key(situations[gap], np.uint64(program))
                slot = np.int64(key % np.uint64(_CACHE_SLOTS))
                is_cached = triggered != 0 and cached_keys[slot] == key
                generation += 1
                following = 0
                for thread in range(count + (1 if triggered and not is_cached else 0)):
                    state = work[_THREADS + turn, thread] if thread < count else start
                    origin = work[_ORIGINS + turn, thread] if thread < count else gap
                    depth = 1 if work[_SEEN, state] != generation else 0
                    work[_STACK, 0], work[_SEEN, state] = state, generation
                    while depth:
                        depth -= 1
                        state = work[_STACK, depth]
                        if state == goal:
                            reach[gap] = origin
                        for edge in range(first_edges[state], first_edges[state + 1]):
                            need, argument, target = edges[edge, 0], edges[edge, 1], edges[edge, 2]
                            if need == TOKEN:
                                wanted = step < length and work[_QUEUED, target] != generation
                                if wanted and _passes(tests, argument, facts, token):
                                    work[_QUEUED, target] = generation
                                    work[_THREADS + 1 - turn, following] = target
                                    work[_ORIGINS + 1 - turn, following] = origin
                                    following += 1
                            elif work[_SEEN, target] != generation and (
                                need == EPSILON or contexts[argument, gap] == (need == WITH)
                            ):
                                work[_STACK, depth], work[_SEEN, target] = target, generation
                                depth += 1
                if is_cached:
                    for place in range(1, 1 + cached_states[slot, 0]):
                        if work[_QUEUED, cached_states[slot, place]] != generation:
                            work[_THREADS + 1 - turn, following] = cached_states[slot, place]
                            work[_ORIGINS + 1 - turn, following] = gap
                            following += 1
                elif is_rule and not count and reach[gap] < 0 and following < _SLOT_SIZE:
                    cached_keys[slot], cached_states[slot, 0] = key, following
                    for place in range(following):
                        cached_states[slot, 1 + place] = work[_THREADS + 1 - turn, place]
                count, turn = following, 1 - turn
            if not is_rule:
                for gap in range(length + 1):
                    contexts[FIRST_CONTEXT + program, gap] = reach[gap] >= 0
                    if reach[gap] >= 0:
                        situations[gap] = extend_key(situations[gap], np.uint64(program))
                continue
            rule, end = program - first_rule, 0
            for gap in range(length):
                mark = INSIDE if gap < end else OUTSIDE
                if end <= gap < reach[gap]:
                    mark, end = BEGIN, reach[gap]
                    spans[rule, 0, counts[rule]] = first + gap
                    spans[rule, 1, counts[rule]] = first + end
                    counts[rule] += 1
                columns[rule, first + gap] = mark
