"""Fitting a new assignment to its dataset: the tool, the labels, and what cannot work."""

import re

from noria_components.intake.samples import answers_in, marks_for
from noria_components.kinds.media import MediaKind, media_kind
from noria_components.labels import own_config
from noria_components.labels.answers import Shape, folded
from noria_components.labels.media_table import HEIGHT, TYPE, WIDTH
from noria_components.labels.screens import Screen
from noria_components.labels.tools import Tool
from noria_components.tables.schema import REGRESSION, TEXT_CLASSIFICATION, ColumnType
from noria_components.tables.wording import require_columns
from noria_core.context import Context
from noria_core.database.tables import DatasetVersion
from noria_core.errors import Refusal
from noria_pipelines.datasets.content import Content
from noria_pipelines.datasets.labels import label_names
from noria_pipelines.labelling.lookup import Work, column_for
from noria_pipelines.labelling.media import MEDIA_TAGS
from noria_pipelines.labelling.plans import NewAssignment, Plan, Scope
from noria_pipelines.labelling.vocabulary import find_category, own_category

_SHAPES = {"classes": Shape.CLASS, "spans": Shape.SPAN, "boxes": Shape.BOX, "polygons": Shape.POLYGON}
_SHAPES |= {"masks": Shape.MASK, "points": Shape.POINT, "segments": Shape.SEGMENT, "tracks": Shape.TRACK}
# An image that is this many times as wide as it is high, or has at most so many rows of pixels, is one line.
_LINE_WIDTH, _LINE_PIXELS = 3, 100


def tool_for(kind: MediaKind, content: Content) -> Tool:
    """Whether texts are lines or pages follows the labels so far, or else the images' shape."""
    if Shape.CLASS in kind.shapes:
        return Tool(f"{kind.reads}-classes")
    if Shape.TEXT not in kind.shapes:
        return Tool.IMAGE_BOXES
    answers = answers_in(content.table, content.items)
    shapes = {mark.shape for answer in answers for mark in marks_for(kind, answer) or ()}
    width, height = (content.table.frame[side].median() for side in (WIDTH, HEIGHT))
    lines = Shape.TEXT in shapes if shapes else width >= _LINE_WIDTH * height or height <= _LINE_PIXELS
    return Tool.IMAGE_TRANSCRIPTION if lines else Tool.IMAGE_TEXT_BOXES


def completed(plan: Plan, content: Content, version: DatasetVersion) -> Plan:
    """With the tool and the text column that the dataset suggests, where none is named."""
    goal, frame, tool, column = version.dataset.goal, content.table.frame, plan.tool, plan.column
    texts = [
        one.name
        for one in content.table.columns
        if one.type is ColumnType.TEXT and one.name != goal["target"]
    ]
    if not (tool or plan.config) and (kind := media_kind(goal["kind"])):
        tool = tool_for(kind, content)
    if not (tool or plan.config):
        inputs = frame.columns.difference([goal["target"] or "", *goal["drop"]])
        shows = (
            "text" if column or goal["kind"] == TEXT_CLASSIFICATION or list(inputs) == texts[:1] else "row"
        )
        shows = frame[TYPE].mode()[0] if version.dataset.holds == "media" else shows
        tool = Tool.ROW_NUMBER if goal["kind"] == REGRESSION else Tool(f"{shows}-classes")
    has_text = tool.shows == "text" if tool else re.search(r"\$text\b", str(plan.config))
    if has_text and not column:
        if "text" not in frame and len(texts) != 1:
            raise Refusal("Name the column that holds the text to label.")
        column = "text" if "text" in frame else texts[0]
    return plan.model_copy(update={"tool": tool, "column": column if has_text else None})


def category_for(
    context: Context, new: NewAssignment, plan: Plan, content: Content, version: DatasetVersion
) -> int | None:
    if plan.tool and not plan.tool.has_labels:
        return None
    if new.category:
        if new.labels:
            raise Refusal("Give a category or labels, and not both. The catalogue adds labels to a category.")
        return find_category(context, new.category)
    if plan.tool is None:
        return own_category(context, plan.name, own_config.label_names(str(plan.config)))
    shape = _SHAPES[plan.tool.asks]
    labels = [*label_names(content, version.dataset, shape), *new.labels]
    if len(set(map(folded, labels))) < (2 if shape is Shape.CLASS else 1):
        raise Refusal(
            "People need labels to choose from: two or more classes, or a label for regions. "
            "Name them (in a run, with --class), or a category."
        )
    code = version.dataset.code
    return own_category(context, code if shape is Shape.CLASS else f"{code} {plan.tool.asks}", labels)


def require_fit(work: Work) -> None:
    dataset, frame, plan, screen = work.row.dataset, work.content.table.frame, work.plan, work.screen
    tags = set(screen.fields.values())
    if len(tags & MEDIA_TAGS.keys()) != int(dataset.holds == "media"):
        raise Refusal(f'This tool cannot show what "{dataset.code}" holds. Choose another.')
    if plan.tool and plan.tool.has_labels and not work.vocabulary.offered:
        raise Refusal("The category has no labels. Add some to it first.")
    named = [
        column_for(work, name) for name, tag in screen.fields.items() if tag not in (*MEDIA_TAGS, "Table")
    ]
    named += [rule.column for rule in plan.rules]
    inputs = [name for name in frame if name != dataset.goal["target"]]
    require_columns(dataset.name, list(map(str, inputs)), named, "Correct the assignment.")
    if secret := [name for name in named if name in dataset.sensitive]:
        raise Refusal(f'"{secret[0]}" is sensitive, so people and rules cannot label by it.')
    _require_able_machines(plan, screen)
    target = dataset.goal["target"]
    if target and screen.shapes & {Shape.CLASS, Shape.NUMBER} == {
        Shape.CLASS if frame[target].dtype.kind == "f" else Shape.NUMBER
    }:
        raise Refusal(f'This tool does not give what the target "{target}" holds. Choose another.')
    for rule in plan.rules:
        rule.fires(frame.head(1))


def _require_able_machines(plan: Plan, screen: Screen) -> None:
    if (plan.rules or plan.scope is Scope.SUSPECT) and not screen.gives_one_class:
        raise Refusal("Rules vote, and a model doubts labels, only where each item gets exactly one class.")
    if (plan.picking or plan.scope is Scope.SUSPECT) and screen.kind is None:
        raise Refusal(
            "A model picks for one class of a row, text, image or sound, and for boxes or text in images. "
            "Choose such a tool, or do without the model."
        )
    if plan.picking and plan.picking.accept_above and not screen.gives_one_class:
        raise Refusal(
            "Only classes can be accepted by their confidence, which says nothing of a box or word that "
            "the model missed. Leave that setting out."
        )
