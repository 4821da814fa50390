"""Reads LightGBM's text model. What the runtime gets is written anew, from the numbers that were checked."""

import json
import re
from collections.abc import Iterable
from functools import partial
from typing import Any

import lightgbm

from noria_components.algorithms.tree_reading import TreeModel, read_trees
from noria_components.algorithms.tree_text import for_serving, model_text
from noria_components.importing.booster_folder import Booster, column_names, one_logit, seen_levels, spelt
from noria_components.importing.protocol import Request
from noria_components.runtime.manifest import Output
from noria_core.errors import Refusal

_PLAIN = {"regression", "regression_l1", "huber", "fair", "quantile", "mape", "lambdarank", "rank_xendcg"}
_LOG_LINK = {"poisson", "gamma", "tweedie"}
_TWO_CLASSES = {"binary", "cross_entropy"}
_END, _CATEGORIES = "\nend of trees", "\npandas_categorical:"


def read_lightgbm(request: Request) -> Booster:
    text = request.path.read_text(encoding="utf-8-sig")
    if text.lstrip().startswith("{"):
        raise Refusal(f"{request.name} is a dump, which LightGBM cannot load. Save it with save_model().")
    model = read_trees(text)
    if int(model.header["num_class"]) != model.outputs:
        raise ValueError("its counts of classes differ")
    classes, output = _objective(model, request.name)
    names = _names(model, request)
    levels = _levels(model, text, names, request)
    trees = one_logit(model.trees, [0, 1] * (len(model.trees) // 2)) if model.outputs == 2 else model.trees
    try:
        # Without `tree_sizes` it parses in one thread, where a fault is an exception and not a crash.
        own = lightgbm.Booster(model_str=for_serving(text.partition(_END)[0]).decode() + _END + "\n")
    except lightgbm.basic.LightGBMError as error:
        raise ValueError(str(error)) from error
    return Booster(
        version=lightgbm.__version__,
        columns=names,
        levels=levels,
        classes=classes,
        trees=trees,
        content=model_text(trees, model.features, len(output.offset)),
        output=output,
        predict=partial(own.predict, num_threads=1),
    )


def _objective(model: TreeModel, name: str) -> tuple[int, Output]:
    """The count of classes, and what makes the trees' sum a logit or a value."""
    objective, *words = model.header.get("objective", "custom").split(" ")
    settings = dict(word.partition(":")[::2] for word in words)
    scale = model.outputs / len(model.trees) if "average_output" in model.header else 1.0
    if objective == "multiclass" and int(settings["num_class"]) == model.outputs > 1:
        return model.outputs, Output(offset=(0.0,) * (model.outputs if model.outputs > 2 else 1), scale=scale)
    if objective in _TWO_CLASSES and model.outputs == 1:
        return 2, Output(offset=(0.0,), scale=scale * float(settings.get("sigmoid", 1)))
    if objective in {"custom", *_PLAIN, *_LOG_LINK} and model.outputs == 1 and "sqrt" not in settings:
        return 0, Output(offset=(0.0,), scale=scale, link="exp" if objective in _LOG_LINK else "identity")
    raise Refusal(
        f"{name} has the objective {model.header.get('objective', 'custom')[:60]!r}, which Noria "
        f"cannot import. It takes multiclass, {', '.join(sorted(_TWO_CLASSES | _PLAIN | _LOG_LINK))}."
    )


def _names(model: TreeModel, request: Request) -> list[str]:
    """LightGBM writes a space in a name as an underscore, so only the data can tell which it was."""
    own = model.header["feature_names"].split(" ")
    if len(own) != model.features:
        raise ValueError(f"it names {len(own)} of its {model.features} features")
    typed = {column.name.replace(" ", "_"): column.name for column in request.columns}
    unnamed = own[0] == "Column_0"
    return column_names(request, () if unnamed else [typed.get(name, name) for name in own], model.features)


def _levels(model: TreeModel, text: str, names: list[str], request: Request) -> dict[int, list[Any]]:
    """The file lists the categories of pandas' columns in order, and not which features those were."""
    rest, listed, line = text.rpartition(_CATEGORIES)
    if not listed and not text.rstrip().endswith("\nend of parameters"):
        raise ValueError("its last lines are missing")
    if not (lists := json.loads(line) if listed else None):
        return {}
    infos = model.header["feature_infos"].split(" ")
    declared = re.search(r"^\[categorical_feature: ([\d,]+)\]", rest, re.MULTILINE)
    coded = {int(number) for number in declared[1].split(",")} if declared else set()
    coded |= {feature for feature, info in enumerate(infos) if info != "none" and info[0] != "["}
    fits = [{at for at, info in enumerate(infos) if _has_codes(info, len(levels))} for levels in lists]
    if len(coded) == len(lists) and all(at in fit for at, fit in zip(sorted(coded), fits, strict=True)):
        return dict(zip(sorted(coded), lists, strict=True))
    # An ordered category counts as a number, and a number may have been declared a category.
    if request.rows:
        seen = [set(seen_levels(request, name)) for name in names]
        fits = [
            {at for at in fit if not seen[at] or 2 * len(seen[at] & set(spelt(levels))) > len(seen[at])}
            for fit, levels in zip(fits, lists, strict=True)
        ]
    first, last = _earliest(fits), _earliest({-at for at in fit} for fit in reversed(fits))
    if len(first) < len(lists) or first != [-at for at in reversed(last)]:
        fix = "The data does not settle it" if request.rows else "Give some of its data with --data"
        raise Refusal(f"{request.name} does not say which of its columns were pandas categories. {fix}.")
    return dict(zip(first, lists, strict=True))


def _has_codes(info: str, count: int) -> bool:
    """`info` is a feature's range, its codes with -1 for the missing, or "none" if it never varied."""
    values = [] if info == "none" else map(float, info.strip("[]").split(":"))
    return all(value.is_integer() and -1 <= value < count for value in values)


def _earliest(choices: Iterable[set[int]]) -> list[int]:
    """The least rising numbers that are one from each set. It is too short if there are none."""
    taken: list[int] = []
    for choice in choices:
        taken += sorted(at for at in choice if not taken or at > taken[-1])[:1]
    return taken
