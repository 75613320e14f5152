"""The list of commands. Each has a module here, and what they share is in the folder above."""

PANELS = {
    "Main commands": ("tag", "redact", "train", "distil"),
    "Use a model": ("serve", "nbest", "amend"),
    "Evaluate a model": ("evaluate", "score", "explain", "inspect"),
    "Prepare for training": ("convert", "check", "split", "rank", "recipes", "vectors"),
    "Experiment": ("crossval", "compare", "ablate", "gain", "reduce"),
    "Lists and grammars": ("match", "extend", "derive"),
    "Parts of speech and scripts": ("train_pos", "tag_pos", "evaluate_pos", "transliterate"),
}
"""The commands, as `--help` groups them."""
COMMANDS = tuple(name for names in PANELS.values() for name in names)
"""Each is the function of that name in NAME.py, and only the one that is run is imported.
`--help` imports them all, so they reach numpy and numba only from inside a function."""
