"""Every method of `train`: accuracy on treebanks and on Brown, and the cost of training.

`--quick` scores every fourth treebank on its dev set, and leaves out Brown. The first full run
also trains CRFsuite on Brown, which takes about three minutes.

The treebanks are those with over 10,000 training words, and the peers' scores on them are reference
figures. On Brown every tenth sentence is the test set. The CRF's constants were tuned on dev sets,
on held-out parts of the training sets, and on another tenth of Brown. Our times are of the whole
command, and CRFsuite's of its training call with feature extraction. The lexicon lists each word's
tags in all of Brown with equal weights, and the pruned one drops those under 10% of its uses.
"""

import argparse
import csv
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.corpora import BROWN, SHARED, treebanks
from benchmarks.no_labels import print_table
from benchmarks.peers import crfsuite_on_brown, split_brown
from benchmarks.speed import run
from tagsprout.core.corpus import Corpus
from tagsprout.evaluate.measures import calibration_error
from tagsprout.project.reading import ReadOptions, read_corpus
from tagsprout.project.train import TrainOptions, train
from tagsprout.taggers import METHODS
from tagsprout.taggers.model import Model, load_model

PARTS = ("treebanks", "brown", "lexicon", "xpos", "scaling")


def score(model: Model, test: Corpus) -> float:
    """A tag that training never met is wrong, and an untagged word is not scored."""
    return 100 * np.mean((model.tag(test).tags == test.tags_in(model.tagset))[test.tags >= 0])


def on_treebanks(quick: bool) -> None:
    with (SHARED / "reference" / "peers-supervised.tsv").open(encoding="utf-8") as file:
        peers = {row["treebank"]: row for row in csv.DictReader(file, delimiter="\t")}
    chosen = [bank for bank in treebanks() if bank.name in peers]
    rows, errors = {}, []
    for bank in [bank for bank in chosen if bank.files("dev")][::4] if quick else chosen:
        test = bank.gold("dev" if quick else "test")
        models = {method: train(bank.files("train"), TrainOptions(method)) for method in METHODS}
        rows[bank.name] = [score(model, test) for model in models.values()]
        rows[bank.name] += (
            [] if quick else [float(peers[bank.name][p]) for p in ("crfsuite", "udpipe")]
        )
        tagging = models["crf"].tag(test, details=True)
        errors.append(
            calibration_error(tagging.confidence, tagging.tags == test.tags_in(tagging.tagset))
        )
    print_table([*METHODS, *([] if quick else ["CRFsuite", "UDPipe"])], rows, places=2)
    print(f"The CRF's calibration error: {np.mean(errors):.3f}")
    if not quick:
        ahead = sum(row[0] > max(row[-2:]) for row in rows.values())
        print(f"The CRF is ahead of both peers on {ahead} of {len(rows)}.")
        print("NLTK's TnT scores 90.7, and its Brill tagger 89.1.")


def write_tagged(corpus: Corpus, path: Path) -> Path:
    """As a vertical file."""
    tags = np.array(corpus.tagset.names)[corpus.tags].tolist()
    with path.open("w", encoding="utf-8") as file:
        for start, words in zip(corpus.offsets.tolist(), corpus.sentences(), strict=False):
            file.writelines(f"{word}\t{tags[at]}\n" for at, word in enumerate(words, start))
            file.write("\n")
    return path


def trained(label: str, test: Corpus, folder: Path, *arguments: object) -> float:
    """Runs the whole command on one thread, prints how it did, and returns its CPU seconds."""
    model = folder / "model.sprout"
    cost = run("train", *arguments, "--threads", 1, "-o", model)
    print(
        f"| {label} | {score(load_model(model), test):.2f} | {cost.cpu:.1f} "
        f"| {cost.megabytes:.0f} | {model.stat().st_size / 1e6:.1f} |",
        flush=True,
    )
    return cost.cpu


def heading(title: str) -> None:
    print(f"\n| {title} | Accuracy | CPU s | Peak MB | Model MB |\n|---|--:|--:|--:|--:|")


def on_brown(corpus: Corpus, folder: Path) -> None:
    training, test = split_brown(corpus)
    path, peer = write_tagged(training, folder / "brown.vert"), crfsuite_on_brown()
    heading("Brown")
    seconds = {
        method: trained(method, test, folder, path, "--method", method) for method in METHODS
    }
    print(f"| CRFsuite | {100 * peer['accuracy']:.2f} | {peer['training_seconds']:.1f} | | |")
    print(f"The CRF trains {peer['training_seconds'] / seconds['crf']:.1f} times as fast.")


def from_lexicon(corpus: Corpus, folder: Path) -> None:
    """Tags are listed in alphabetical order with equal weights, so the order tells nothing."""
    training, test = split_brown(corpus)
    raw, lexicon = folder / "brown.tok", folder / "lexicon.tsv"
    raw.write_text("".join(" ".join(words) + "\n" for words in training.sentences()), "utf-8")
    counts = np.zeros((len(corpus.vocabulary), len(corpus.tagset)))
    np.add.at(counts, (corpus.word_ids, corpus.tags), 1)
    heading("Brown, from a lexicon alone")
    for name, least in (("pruned", 0.1), ("unpruned", 0)):
        kept = (counts > 0) & (counts / corpus.counts[:, None] >= least)
        lines = [
            f"{corpus.vocabulary.words[word]}\t{corpus.tagset.names[tag]}\t1\n"
            for word, tag in np.argwhere(kept).tolist()
        ]
        lexicon.write_text("word\ttags\tweights\n" + "".join(lines), encoding="utf-8")
        for method in ("hmm", "brill"):
            given = "--raw", raw, "--lexicon", lexicon, "--method", method
            trained(f"{method}, {name}", test, folder, *given)


def with_original_tags(folder: Path) -> None:
    training, test = split_brown(read_corpus([BROWN], ReadOptions(column="xpos")).corpus)
    path = write_tagged(training, folder / "original.vert")
    heading(f"Brown, {len(training.tagset)} original tags")
    for method in ("crf", "hmm", "baseline"):
        trained(method, test, folder, path, "--method", method)


def scaling(corpus: Corpus, folder: Path) -> None:
    training, test = split_brown(corpus)
    tenth = training.select(np.arange(0, training.sentence_count, 10))
    heading("Ten times the text")
    for method in ("crf", "hmm"):
        short, long = (
            trained(
                f"{method}, {len(part):,} words",
                test,
                folder,
                write_tagged(part, folder / "part.vert"),
                "--method",
                method,
            )
            for part in (tenth, training)
        )
        print(f"| {method}: the ratio | | {long / short:.1f} | | |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    if "treebanks" in arguments.only:
        on_treebanks(arguments.quick)
    if arguments.quick:
        return
    corpus = read_corpus([BROWN]).corpus
    with tempfile.TemporaryDirectory() as folder:
        for name, part in (("brown", on_brown), ("lexicon", from_lexicon), ("scaling", scaling)):
            if name in arguments.only:
                part(corpus, Path(folder))
        if "xpos" in arguments.only:
            with_original_tags(Path(folder))


if __name__ == "__main__":
    main()
