"""Rebuild the tables of vectors that ship in the package.

python scripts/vectors.py subwords         needs huggingface_hub, safetensors and sentencepiece
python scripts/vectors.py de SPACY_MODEL   the folder of de_core_news_lg; needs spaCy
python scripts/vectors.py pl SPACY_MODEL   the folder of pl_core_news_md; needs spaCy
python scripts/vectors.py am DATA          the folder of corpora, for am/news
"""

import html
import re
import sys
import tarfile
from pathlib import Path

import numpy as np

from onoma.annotators.vectors.compression import costs_by_rank, quantise_vectors, table_of, whiten
from onoma.languages import FOLDER, language
from onoma.runtime import container
from onoma.text.strings import Strings
from onoma.text.words import normalise

XLM_R = "FacebookAI/xlm-roberta-base"
SPECIAL_PIECES = 3
FAIRSEQ_OFFSET = 1
"""XLM-R's row for a piece is SentencePiece's number plus this."""


def subwords():
    from huggingface_hub import hf_hub_download
    from safetensors import safe_open
    from sentencepiece import SentencePieceProcessor

    model = SentencePieceProcessor(hf_hub_download(XLM_R, "sentencepiece.bpe.model"))
    numbers = list(range(SPECIAL_PIECES, len(model)))
    with safe_open(hf_hub_download(XLM_R, "model.safetensors"), "np") as weights:
        vectors = weights.get_tensor("roberta.embeddings.word_embeddings.weight")
    vectors = whiten(vectors[np.array(numbers) + FAIRSEQ_OFFSET], 256)
    pieces, costs = model.id_to_piece(numbers), -np.array(model.get_score(numbers), np.float32)
    # Amharic words are looked up with their homophones folded, so folded pieces are entries too.
    order = costs.argsort(kind="stable")
    folded = normalise(Strings.of([pieces[row] for row in order]), language("am")).texts()
    aliases = [(piece, row) for piece, row in zip(folded, order, strict=True) if is_ethiopic(piece)]
    entries = Strings.of([*(piece for piece, _ in aliases), *pieces])
    rows = np.array([*(row for _, row in aliases), *range(len(pieces))])
    table = table_of(entries, costs[rows], rows, quantise_vectors(vectors, 1024, 64), pieces=True)
    table.credit = f"The input embeddings of {XLM_R} (Conneau et al., Facebook AI). MIT."
    save(table, "subwords")


def is_ethiopic(text):
    return any("ሀ" <= character <= "ፚ" for character in text)


def from_spacy(code, folder, most, dimensions, clusters, code_bytes):
    """spaCy lists the words in order of frequency. Several may share one vector."""
    from spacy.vocab import Vocab

    vocabulary = Vocab().from_disk(Path(folder, "vocab"))
    listed = [(vocabulary.strings[key], row) for key, row in vocabulary.vectors.key2row.items()]
    ranks = [rank for rank, (word, _) in enumerate(listed) if rank < 20_000 or is_word(word)][:most]
    used, rows = np.unique([listed[rank][1] for rank in ranks], return_inverse=True)
    stored = quantise_vectors(
        whiten(vocabulary.vectors.data[used], dimensions), clusters, code_bytes
    )
    words = normalise(Strings.of([listed[rank][0] for rank in ranks]), language(code))
    table = table_of(words, costs_by_rank(len(listed))[ranks], rows, stored)
    table.credit = "Explosion's fastText vectors, from Wikipedia and OSCAR, as in spaCy. CC0."
    save(table, f"{code}/words")


def is_word(text):
    return re.fullmatch(r"[^\W\d_][\w&'.-]*", text) and not re.search(r"\d{3}|\.\w{3}", text)


def amharic(data):
    from onoma.annotators.vectors.skip_gram import learn_table

    with tarfile.open(Path(data, "am/news/enh-corpus.tar.gz")) as archive:
        pages = [archive.extractfile(entry).read().decode() for entry in archive if entry.isfile()]
    lines = (line for page in pages for line in re.split(r"</?(?:p|h\d|title|br)\b[^>]*>", page))
    texts = (" ".join(html.unescape(re.sub(r"<[^>]*>", " ", line)).split()) for line in lines)
    table = learn_table(dict.fromkeys(filter(is_ethiopic, texts)), language("am"), epochs=15)
    table.credit = "Learnt from Ethiopian News Headlines (Ge'ez Frontier Foundation). CC0."
    save(table, "am/words")


def save(table, name):
    with (FOLDER / f"{name}.vectors").open("wb") as stream:
        container.write(table, stream)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["subwords"]:
            subwords()
        case ["de", folder]:
            from_spacy("de", folder, 460_000, 192, 2048, 28)
        case ["pl", folder]:
            from_spacy("pl", folder, 500_000, 128, 20_000, 0)
        case ["am", data]:
            amharic(data)
        case _:
            sys.exit(__doc__)
