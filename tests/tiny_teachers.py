"""Transformers that are small enough to build in a test, and text for them to label."""

import re
import string

import torch
import transformers
from invented import SYLLABLES

from onoma.distillation.corpus import Words
from onoma.distillation.pretrained import Pretrained, quietly
from onoma.distillation.transformer import TransformerTeacher

SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
FIRST_NAMES, SURNAMES = ["Ada", "Jan", "Eva", "Udo"], ["Roth", "Vogel", "Wendt", "Brandt"]
PLACES = ["Ulm", "Bonn", "Jena", "Kiel"]
TAGS = {
    **dict.fromkeys(FIRST_NAMES, "B-PER"),
    **dict.fromkeys(SURNAMES, "I-PER"),
    **dict.fromkeys(PLACES, "B-LOC"),
}
FRAMES = [
    "Doctor [PER {first} {last} ] sold the {word} {word} .",
    "The {word} of the {word} lives in [LOC {place} ] .",
    "We met [PER {first} {last} ] near a {word} in [LOC {place} ] .",
    "A {word} is no {word} .",
]
NESTED = "The [ORG Bank of [LOC {place} ] ] sold a {word} ."


def lines(count, frames=FRAMES, seed=0):
    """Sentences with their entities in brackets. Nearly all are distinct."""
    generator = torch.Generator().manual_seed(seed)
    fillers = {"first": FIRST_NAMES, "last": SURNAMES, "place": PLACES}

    def draw(options):
        return options[torch.randint(len(options), (), generator=generator)]

    def fill(match):
        if match[1] == "word":
            return "".join(draw(SYLLABLES) for _ in range(3))
        return draw(fillers[match[1]])

    return [re.sub(r"{(\w+)}", fill, draw(frames)) for _ in range(count)]


def texts(count, frames=FRAMES, seed=0):
    return [re.sub(r"\[\S+ | \]", "", line) for line in lines(count, frames, seed)]


def words(*sentences):
    return [Words(tuple(own), (" ",) * len(own)) for own in (s.split(" ") for s in sentences)]


def save(model, vocabulary, folder):
    numbers = {piece: number for number, piece in enumerate(vocabulary)}
    with quietly():
        model.save_pretrained(folder)
        transformers.BertTokenizer(numbers, do_lower_case=False).save_pretrained(folder)
    return folder


def vocabulary_with(known):
    pieces = [*string.ascii_letters, *SYLLABLES]
    return list(dict.fromkeys([*SPECIAL, *known, ".", *pieces, *(f"##{p}" for p in pieces)]))


def config_for(vocabulary, **settings):
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    return transformers.BertConfig(
        vocab_size=len(vocabulary), num_hidden_layers=1, **sizes, **settings
    )


def save_tagger(folder, tags=TAGS, **settings):
    """A BERT whose weights are set so that it gives each of these words its tag, and others O."""
    names, vocabulary = ["O", *sorted(set(tags.values()))], vocabulary_with(tags)
    config = config_for(vocabulary, id2label=dict(enumerate(names)), **settings)
    model = transformers.BertForTokenClassification(config).requires_grad_(False)
    for name, parameter in model.named_parameters():
        if "LayerNorm" not in name:
            parameter.zero_()
    for number, piece in enumerate(vocabulary):
        model.get_input_embeddings().weight[number, names.index(tags.get(piece, "O"))] = 1
    model.classifier.weight[:] = 2 * torch.eye(len(names), config.hidden_size)
    return save(model, vocabulary, folder)


def save_encoder(folder):
    """An untrained BERT without a head."""
    vocabulary = vocabulary_with([*TAGS, *re.findall(r"\w+", " ".join([*FRAMES, NESTED]))])
    torch.manual_seed(0)
    return save(transformers.BertModel(config_for(vocabulary)), vocabulary, folder)


def teacher_in(folder):
    return TransformerTeacher(Pretrained(str(folder)))


def best_tags(teacher, *sentences):
    """Each depth's likeliest tags, as one string."""
    levels = zip(teacher.tag_sets, teacher.probabilities(words(*sentences)), strict=True)
    return [" ".join(tags.names()[n] for n in level.argmax(axis=1)) for tags, level in levels]
