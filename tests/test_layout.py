import ast
from collections import Counter
from pathlib import Path

import tagsprout

MODULES = sorted(Path(tagsprout.__file__).parent.rglob("*.py"))


def test_no_folder_has_more_than_twenty_modules():
    sizes = Counter(path.parent for path in MODULES if path.parent.name != "commands")
    assert [folder for folder, size in sizes.items() if size > 20] == []


def test_a_search_for_a_class_finds_one():
    trees = (ast.parse(path.read_text(encoding="utf-8")) for path in MODULES)
    names = Counter(n.name for tree in trees for n in tree.body if isinstance(n, ast.ClassDef))
    assert len(names) > 100
    assert [name for name, times in names.items() if times > 1] == []
