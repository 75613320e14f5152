import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from onoma.crf.windows import add_windows
from onoma.encoders.matmul import multiply, multiply_transposed


@given(st.integers(0, 20), st.integers(0, 30), st.integers(1, 5))
def test_products_are_numpys_and_a_row_does_not_depend_on_the_others(rows, terms, vectors):
    random = np.random.default_rng([rows, terms])
    left, right = (random.normal(size=s).astype("f") for s in [(rows, terms), (terms, 8 * vectors)])
    product, other = np.full((2, rows, 8 * vectors), np.nan, "f")
    multiply(left, right, product)
    np.testing.assert_allclose(product, left.astype(float) @ right, atol=1e-4)
    multiply_transposed(left.T.copy(), right, other)
    assert np.array_equal(product, other)
    multiply(left[1:], right, other[:-1])
    assert np.array_equal(product[1:], other[:-1])


@given(st.integers(0, 3), st.integers(0, 99))
def test_windows_forward_and_backward(reach, seed):
    random = np.random.default_rng(seed)
    table = random.normal(size=(6, 2 * reach + 1, 16)).astype("f")
    numbers, items = random.integers(-1, 6, (4, 2), np.int32), random.integers(0, 4, 12, np.int32)
    sequences = np.array([[0, 3, 0, 3], [5, 7, 3, 11], [8, 9, 3, 11], [11, 12, 11, 12]], np.int32)
    errors = random.normal(size=(7, 16)).astype("f")
    rows, gradient = np.zeros_like(errors), np.zeros_like(table)
    tagged = [(t, range(*context)) for a, b, *context in sequences for t in range(a, b)]
    for row, (token, context) in enumerate(tagged):
        for near in (near for near in context if abs(near - token) <= reach):
            for number in numbers[items[near]][numbers[items[near]] >= 0]:
                rows[row] += table[number, token - near + reach]
                gradient[number, token - near + reach] += errors[row]
    forward, backward = np.zeros_like(errors), np.zeros((6, table[0].size), "f")
    add_windows(table.reshape(6, -1), numbers, items, sequences, forward, False)
    add_windows(backward, numbers, items, sequences, errors, True)
    np.testing.assert_allclose(forward, rows, atol=1e-5)
    np.testing.assert_allclose(backward.reshape(table.shape), gradient, atol=1e-5)
