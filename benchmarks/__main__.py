"""Runs every benchmark, and writes what each prints to `results/`. It takes about four hours."""

import argparse
import ast
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).parent

# The name of each file of results, and the benchmark with its options.
SCORED = {
    "answers-main-tags": "annotation --only main_tags",
    "answers-all-tags": "annotation --only all_tags",
    "answers-field": "annotation --field --only all_tags",
    "answers-context": "annotation --only frequency context interval",
    "answers-outlook": "annotation --quick --only outlook noise exception second_tags",
    "answers-kinds": "annotation --quick --only kinds singletons guessers",
    "answers-lexicon": "answers",
    "no-labels": "no_labels",
    "field": "field",
    "forecast": "forecast",
    "raw-text": "raw_text",
    "raw-text-universals": "raw_text --namer universals",
    "dictionary": "dictionary --quick",
    "encoder": "encoder",
    "encoder-teaching": "encoder_costs teacher --quick",
    "classes": "classes",
    "universals": "universals",
    "universals-ablations": "universals --ablations",
    "ablations": "ablations",
    "supervised": "supervised --only treebanks",
    "segmentation": "segmentation",
    "audit": "audit --quick",
    "sampling": "sampling NLTK_DATA",
    "kills": "kills",
}
# These run one at a time, after the others. Any times that the others print are rough.
TIMED = {
    "speed-interfaces": "interfaces --nltk-data NLTK_DATA --release RELEASE",
    "speed-tag": "speed --nltk-data NLTK_DATA",
    "speed-induce": "induce_speed --nltk-data NLTK_DATA --release RELEASE",
    "speed-cluster": "cluster_speed --nltk-data NLTK_DATA",
    "speed-search": "search_speed",
    "speed-annotator": "annotation_speed",
    "speed-encoder": "encoder_costs brown",
    "scripture": "scripture",
    "universals-brown": "universals_brown",
    "supervised-brown": "supervised --only brown lexicon scaling xpos",
    "brill": "brill --nltk",
    "udpipe": "udpipe --release RELEASE",
}


def record(name: str, folders: dict[str, str]) -> None:
    command = (SCORED | TIMED)[name]
    module, *options = command.split()
    arguments = [
        sys.executable,
        "-m",
        f"benchmarks.{module}",
        *(folders.get(o, o) for o in options),
    ]
    done = subprocess.run(arguments, stdout=subprocess.PIPE, encoding="utf-8", check=True)
    source = HERE / module / "__main__.py" if (HERE / module).is_dir() else HERE / f"{module}.py"
    blocks = [f"# {name}", ast.get_docstring(ast.parse(source.read_bytes())) or ""]
    blocks.append(f"This is what `python -m benchmarks.{command}` printed.")
    # Each line is a paragraph, unless it goes on with a table.
    blocks.append(re.sub(r"\n++(?:(?!\|)|(?=.*\n\|---))", "\n\n", done.stdout.strip()))
    text = "\n\n".join(blocks)
    (HERE / "results" / f"{name}.md").write_text(text + "\n", encoding="utf-8")
    print("Wrote", name, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nltk_data", help="the folder of NLTK's corpora")
    parser.add_argument("release", help="a checkout of the last release")
    parser.add_argument("--only", nargs="+", choices=SCORED | TIMED, default=SCORED | TIMED)
    options = parser.parse_args()
    folders = {"NLTK_DATA": options.nltk_data, "RELEASE": options.release}
    for names, at_once in (SCORED, 2), (TIMED, 1):
        with ThreadPoolExecutor(at_once) as pool:
            runs = [pool.submit(record, name, folders) for name in names if name in options.only]
        for run in runs:
            run.result()


if __name__ == "__main__":
    main()
