"""The package's pretrained first two layers, from which a new window network can start."""

import numpy as np
from msgspec import Struct

from onoma.encoders.window.encoder import WindowEncoder, vector_size
from onoma.errors import OnomaError
from onoma.features.batch import Batch
from onoma.languages import FOLDER
from onoma.runtime import container

PATH = FOLDER / "names.network"


class Pretrained(Struct):
    vectors: str
    """The name of the vectors that it reads."""
    from_vectors: np.ndarray
    from_words: np.ndarray

    @classmethod
    def of(cls, encoder: WindowEncoder) -> "Pretrained":
        [vectors] = encoder.vectors
        return cls(vectors, encoder.layers.from_vectors, encoder.layers.from_words)


def load_pretrained(encoder: WindowEncoder, batch: Batch) -> None:
    """Overwrite the layers that the package's network has. Further vectors keep their weights."""
    with PATH.open("rb") as stream:
        pretrained = container.decode(container.read(stream, str(PATH)), Pretrained)
    layers, first = encoder.layers, encoder.vectors[:1]
    size = vector_size([batch.vectors[name].size for name in first])
    shapes = (size, len(layers.from_words)), layers.from_words.shape
    if first != [pretrained.vectors] or shapes != (
        pretrained.from_vectors.shape,
        pretrained.from_words.shape,
    ):
        raise OnomaError(
            "The pretrained network has other units, another reach or other first vectors than "
            "the recipe's. Set pretrained = false in [network]."
        )
    layers.from_vectors[:size], layers.from_words[:] = (
        pretrained.from_vectors,
        pretrained.from_words,
    )
