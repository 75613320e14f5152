import os
import stat
import threading
from itertools import count, islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from onoma import OnomaError
from onoma.runtime import atomic, decoding, simd
from onoma.runtime.arrays import bounds_of, positions
from onoma.runtime.kernel import kernel
from onoma.runtime.keys import KeyIndex, key_of, unique_keys
from onoma.runtime.threads import ThreadTeam, parallel_map, run_concurrently, thread_count

KEYS = st.lists(st.integers(0, 2**64 - 1) | st.integers(0, 5))


@given(KEYS, KEYS)
def test_an_index_finds_each_keys_rank(stored, others):
    index, ranked = KeyIndex(unique_keys(np.array(stored, np.uint64))), sorted(set(stored) - {0})
    found = index.find(np.array(stored + others, np.uint64)).tolist()
    assert found == [ranked.index(key) if key in ranked else -1 for key in stored + others]


def test_keys_are_part_of_the_file_format():
    assert key_of("Köln") == 0x90AD00D05FAB53DE


@given(st.lists(st.tuples(st.integers(0, 50), st.integers(0, 4))))
def test_positions_and_bounds(ranges):
    starts, lengths = np.array(ranges, np.int32).reshape(-1, 2).T
    expected = [place for start, size in ranges for place in range(start, start + size)]
    assert positions(starts, starts + lengths).tolist() == expected
    assert np.diff(bounds_of(lengths)).tolist() == lengths.tolist()


def test_large_arrays_start_on_a_vector():
    assert all(simd.zeros((size, 100)).ctypes.data % 32 == 0 for size in range(100, 120))


def test_the_vector_exponential():
    def exponentiate(values):
        for place in range(0, len(values), simd.LANES):
            simd.store(values, place, simd.exp(simd.load(values, place)))

    arguments = np.append(np.linspace(-59.9, 0, 4000), [-60.1, -1e4, -1e30, -np.inf] * 2)
    values = simd.zeros(arguments.shape)
    values[:] = arguments = arguments.astype(np.float32)
    kernel(exponentiate)(values)
    np.testing.assert_allclose(values[:-8], np.exp(arguments[:-8].astype(float)), rtol=3e-6)
    assert values[-9] == 1 and not values[-8:].any()


def test_the_thread_count(monkeypatch):
    monkeypatch.delenv("ONOMA_THREADS", raising=False)
    assert 1 <= thread_count(None) <= os.cpu_count()
    monkeypatch.setenv("ONOMA_THREADS", " 3 ")
    assert (thread_count(None), thread_count(5)) == (3, 5)
    for bad in ("0", "-1", "two", "1.5", "1000"):
        monkeypatch.setenv("ONOMA_THREADS", bad)
        with pytest.raises(OnomaError, match=f'ONOMA_THREADS is "{bad}"'):
            thread_count(None)


def test_a_team_works_at_once_and_passes_errors_on():
    meeting = threading.Barrier(3, timeout=30)
    with ThreadTeam(3) as team:
        assert team.run(lambda part: (meeting.wait(), part)[1], 3) == [0, 1, 2]
        with pytest.raises(ZeroDivisionError):
            team.run(lambda part: 1 / (part - 2), 3)


@pytest.mark.parametrize("threads", [1, 4])
def test_in_order_is_lazy(threads):
    source = count()
    assert list(islice(parallel_map(str, source, threads), 20)) == list(map(str, range(20)))
    assert next(source) <= 20 + threads


def test_a_failed_write_costs_nothing_and_a_good_one_keeps_mode_and_link(tmp_path):
    path, link = tmp_path / "old", tmp_path / "link"
    path.write_bytes(b"old")
    path.chmod(0o600)
    link.symlink_to(path)
    with pytest.raises(KeyboardInterrupt), atomic.atomic_file(link) as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert path.read_bytes() == b"old"
    with atomic.atomic_file(link) as stream:
        stream.write(b"new")
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (b"new", 0o600)
    assert link.is_symlink() and set(tmp_path.iterdir()) == {path, link}


def test_decoding_follows_the_mark_and_names_a_bad_line():
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert decoding.decode("Köln\r\n".encode(encoding), "f") == "Köln\r\n"
    with pytest.raises(OnomaError, match="f:2: not UTF-8"):
        decoding.decode("a\nKöln".encode("latin-1"), "f")


def test_work_alongside_ends_when_the_main_work_fails():
    def endless(check):
        while True:
            check()

    assert run_concurrently(lambda: 1, lambda check: 2) == (1, 2)
    with pytest.raises(ZeroDivisionError):
        run_concurrently(lambda: 1 / 0, endless)
