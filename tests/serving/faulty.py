"""Real models that hang or crash inside LightGBM when a row's age is over 80."""

import hashlib
import json

from tests.serving.models import AGE, ROW, write_model

POISON = ROW | {AGE: 90}
_TREES = """tree
version=v4
num_class=1
num_tree_per_iteration=1
label_index=0
max_feature_idx=6
objective=regression
feature_names=a b c d e f g
feature_infos=[0:90] none none none none none none

Tree=0
num_leaves=2
num_cat=0
split_feature=0
split_gain=1
threshold=80
decision_type=2
left_child=-1
right_child={child}
leaf_value=1 2
is_linear=0
shrinkage=1

end of trees
"""


def write_hanging(folder):
    """The tree's root is its own child."""
    return _write(folder, child=0)


def write_crashing(folder):
    """The root's child lies far outside the tree's memory."""
    return _write(folder, child=2_000_000_000)


def _write(folder, child):
    trees, file = _TREES.format(child=child).encode(), write_model(folder, classes=()) / "manifest.json"
    (folder / "trees.txt").write_bytes(trees)
    manifest = json.loads(file.read_bytes()) | {"files": {"trees.txt": hashlib.sha256(trees).hexdigest()}}
    file.write_text(json.dumps(manifest))
    return folder
