"""Integer products and the convolutions against plain numpy, in each instruction set."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from onoma.encoders.contextual.convolutions import Convolutions
from onoma.encoders.contextual.dot_products import processor_features
from onoma.encoders.contextual.quantised import Linear, dequantise, quantise
from onoma.encoders.contextual.rows import EPSILON, STEPS, ZERO

PROCESSORS = {
    "AVX-512 VNNI": ("x86-64-v4", "+avx2,+avx512f,+avx512bw,+avx512vl,+avx512vnni"),
    "AVX-VNNI": ("x86-64-v3", "+avx2,+avxvnni"),
    "AVX2": ("x86-64-v3", "+avx2"),
    "ARM dot product": ("generic", "+dotprod"),
    "portable": ("generic", ""),
}


def layer(random, inputs, outputs):
    weights = random.normal(0, inputs**-0.5, (inputs, outputs)).astype("f")
    return Linear.of(weights, random.normal(0, 0.1, outputs))


def network(width=64):
    random = np.random.RandomState(0)
    convolutions = Convolutions([1, 2, 5], [layer(random, 3 * width, width) for _ in range(3)])
    sentences = np.cumsum([0, 1, 7, 2, 130, 1, 30, 25, 3]).astype("i")
    word_states, table = (random.normal(size=(count, width)).astype("f") for count in (50, 4))
    words = random.randint(50, size=sentences[-1]).astype("i")
    attributes = random.randint(-1, 4, (sentences[-1], 2)).astype("i")
    return convolutions, (word_states, words, table, attributes, sentences)


def check_product(rows, inputs, outputs, extreme=None):
    random = np.random.RandomState(rows)
    weights = random.randint(-128, 128, (inputs, outputs)).astype(np.int8)
    codes = random.randint(128, size=(rows + 3, inputs)).astype(np.uint8)
    if extreme:
        weights[:], codes[:] = extreme, 127
    linear = Linear(weights, np.full(outputs, STEPS, "f"), np.zeros(outputs, "f"))
    chosen = random.permutation(len(codes))[:rows].astype("i")
    exact = (codes[chosen].astype(np.int64) - ZERO) @ weights.astype(np.int64)
    assert np.array_equal(linear.apply(codes, chosen), exact.astype("f"))


def check_products():
    for shape in [(0, 8, 1), (1, 8, 1), (3, 24, 8), (4, 64, 64), (9, 1000, 72), (70, 384, 200)]:
        for extreme in (None, -128, 127):
            check_product(*shape, extreme)


def test_products_are_exact_and_never_saturate():
    check_products()


def test_quantising_rounds_and_clips():
    values = np.array([[0, 1, -1, 0.03, 0.04, 9, -9, np.nan]], "f")
    assert dequantise(quantise(values)).tolist() == [[0, 1, -1, 0, 1 / 16, 63 / 16, -4, -4]]


def test_the_convolutions_compute_what_their_formulas_say():
    convolutions, inputs = network()
    word_states, words, table, attributes, sentences = inputs

    def normalised(x):
        scaled = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + EPSILON)
        return np.rint(scaled * 16).clip(-64, 63) / 16

    every = word_states[words] + (table[attributes] * (attributes >= 0)[..., None]).sum(axis=1)
    expected = []
    for x in np.split(every.astype(float), sentences[1:-1]):
        for d, linear in zip(convolutions.dilations, convolutions.layers, strict=True):
            n = np.pad(normalised(x), ((d, d), (0, 0)))
            window = np.hstack([n[: -2 * d], n[d:-d], n[2 * d :]])
            x = x + np.maximum(window @ (linear.weights * linear.scales) + linear.biases, 0)
        expected.append(normalised(x))
    steps = abs(dequantise(convolutions.run(*inputs)) - np.vstack(expected)) * STEPS
    # In double precision, a value at the edge of a step now and then rounds the other way.
    assert steps.max() <= 1 and steps.mean() < 0.01


@pytest.mark.slow
@pytest.mark.parametrize("name", PROCESSORS)
def test_every_instruction_set_gives_the_same_bytes(name, tmp_path):
    processor, features = PROCESSORS[name]
    if not processor_features().issuperset(filter(None, features.split(","))):
        pytest.skip(f"this {platform.machine()} processor has no {name}")
    script = f"""if True:
        import runpy, sys
        from onoma.encoders.contextual.dot_products import INSTRUCTIONS

        assert INSTRUCTIONS.name == {name!r}, INSTRUCTIONS.name
        tests = runpy.run_path({str(Path(__file__))!r})
        tests["check_products"]()
        convolutions, inputs = tests["network"]()
        sys.stdout.buffer.write(convolutions.run(*inputs).tobytes())
    """
    settings = {"NUMBA_CPU_NAME": processor, "NUMBA_CPU_FEATURES": features}
    environment = os.environ | settings | {"NUMBA_CACHE_DIR": str(tmp_path)}
    convolutions, inputs = network()
    output = subprocess.check_output([sys.executable, "-c", script], env=environment)
    assert output == convolutions.run(*inputs).tobytes()
