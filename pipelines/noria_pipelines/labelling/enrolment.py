"""Making an assignment from a dataset, and adding items to it or reopening them."""

from collections.abc import Collection, Mapping

from sqlalchemy import insert, select, update

from noria_components.labels import own_config
from noria_components.labels.answers import Answer, dump_answer, relabelled
from noria_components.labels.media_table import TYPE
from noria_core.context import Context
from noria_core.database.tables import AssignedItem, Assignment, Cycle, DatasetVersion, Handout, Training
from noria_core.errors import NotFound, Refusal, TooLarge
from noria_core.states import Gap, ItemState, Origin
from noria_pipelines.datasets.labels import answers_of, label_names
from noria_pipelines.datasets.lookup import get_version
from noria_pipelines.datasets.versions import load_content
from noria_pipelines.labelling.fitting import category_for, completed, require_fit
from noria_pipelines.labelling.lookup import Values, Work, change_all
from noria_pipelines.labelling.media import MEDIA_TAGS
from noria_pipelines.labelling.plans import MAX_ITEMS, MAX_VOTES, ItemChoice, NewAssignment, Plan, Scope
from noria_pipelines.labelling.vocabulary import Vocabulary

_MOST_KNOWN = 500


def enrol(
    context: Context,
    new: NewAssignment,
    project_id: int,
    version: DatasetVersion,
    but: Collection[str] = (),
    *,
    owner: Training | Cycle | None = None,
) -> int:
    """Store the assignment with its items, and return its id. `but` names items to leave out.

    `owner` gets the id in the same transaction, so that a step which is killed here makes no second one.
    """
    content, dataset = load_content(context, version), version.dataset
    plan = completed(Plan(**new.model_dump(include=set(Plan.model_fields))), content, version)
    category_id = category_for(context, new, plan, content, version)
    vocabulary = Vocabulary(context, category_id)
    rules = tuple(rule.model_copy(update={"label": vocabulary.require(rule.label)}) for rule in plan.rules)
    config = plan.config and own_config.with_codes(plan.config, vocabulary.require)
    row = Assignment(
        workspace=context.workspace,
        project_id=project_id,
        dataset_id=dataset.id,
        version=version.number,
        category_id=category_id,
        plan=plan.model_copy(update={"rules": rules, "config": config}).model_dump(mode="json"),
        created_by=context.actor,
    )
    work = Work(context, Assignment(plan=row.plan, category_id=category_id, dataset=dataset))
    work.content = content
    require_fit(work)
    items = _first_items(work, but)
    with context.writing() as session:
        session.add(row)
        session.flush()
        shared = {"workspace": context.workspace, "assignment_id": row.id}
        session.connection().execute(insert(AssignedItem), [shared | item for item in items])
        if owner:
            session.execute(update(type(owner)).filter_by(id=owner.id).values(assignment_id=row.id))
    return row.id


def add_items(work: Work, choice: ItemChoice) -> int:
    """Returns how many items are now due. A reopened one's votes and reviews stay, and no longer count."""
    context, latest = work.context, get_version(work.context, work.row.dataset.code)
    work.content, there = load_content(context, latest), {item.item: item for item in work.items()}
    answers, shown = _answers(work), _shown(work)
    if unknown := [one for one in choice.items if one not in shown]:
        raise NotFound(f'The dataset has no item "{unknown[0]}" that this tool can show.')
    spare = (ItemState.KNOWN, ItemState.POOL)
    settled = (*spare, ItemState.DONE, ItemState.MISSING)
    if lost := [one for one, item in there.items() if one not in shown and item.state not in settled]:
        raise Refusal(
            f"The latest version lacks {len(lost):,} items that are being labelled. Finish them first."
        )
    chosen, resumed = set(choice.items), {}
    if choice.label:
        code = work.vocabulary.require(choice.label)
        chosen |= {one for one, answer in answers.items() if any(mark.label == code for mark in answer or ())}
    elif not chosen:
        chosen = shown.keys() - answers.keys() - there.keys()
        missing = [item for item in there.values() if item.state is ItemState.MISSING and item.item in shown]
        chosen |= {item.item for item in missing if item.gap != Gap.NO_REVIEWER}
        # These lack only a reviewer, so their votes stand.
        resumed = {
            item.id: {"state": ItemState.REVIEW if item.answer else ItemState.UNDECIDED, "gap": None}
            for item in missing
            if item.gap == Gap.NO_REVIEWER
        }
    chosen = {one for one in chosen & shown.keys() if one not in there or there[one].state in settled}
    _require_room(work.plan, len(chosen | there.keys()))
    state = ItemState.POOL if work.plan.picking and not (choice.items or choice.label) else ItemState.DUE
    fresh = {one: _item(work, one, shown[one], state, answers.get(one)) for one in chosen}
    again = dict.fromkeys(("confidence", "origin", "gap", "stored_in")) | {"level": 0, "returns": 0}
    reopened = {there[one].id: again | fresh.pop(one) for one in chosen & there.keys()}
    with context.writing() as session:
        change_all(session, AssignedItem, reopened | resumed)
        earlier = session.execute(select(Handout.id, Handout.item_id).filter_by(assignment_id=work.id))
        change_all(session, Handout, {one: {"counts": False} for one, item in earlier if item in reopened})
        if fresh:
            shared = {"workspace": context.workspace, "assignment_id": work.id}
            session.connection().execute(insert(AssignedItem), [shared | item for item in fresh.values()])
        gone = {item.id for one, item in there.items() if one not in shown and item.state in spare}
        change_all(
            session, AssignedItem, {one: {"state": ItemState.MISSING, "gap": Gap.GONE} for one in gone}
        )
        session.execute(update(Assignment).filter_by(id=work.id).values(version=latest.number))
    return len(chosen) + len(resumed)


def _first_items(work: Work, but: Collection[str]) -> list[Values]:
    plan, answers = work.plan, _answers(work)
    shown = {item: test for item, test in _shown(work).items() if item not in but}
    wanted = {Scope.UNLABELLED: shown.keys() - answers.keys(), Scope.SUSPECT: answers.keys()}.get(
        plan.scope, shown
    )
    state = ItemState.POOL if plan.picking or plan.scope is Scope.SUSPECT else ItemState.DUE
    items = [_item(work, one, test, state, answers.get(one)) for one, test in shown.items() if one in wanted]
    if not items:
        raise Refusal("The dataset has no items of that sort for this tool.")
    _require_room(plan, len(items))
    if not plan.known_share:
        return items
    origins = work.content.items.set_index("item")["origin"]
    by_people = set(origins.index[~origins.isin([Origin.MODEL, Origin.RULES])])
    known = [one for one in shown if answers.get(one) is not None and one in by_people and one not in wanted]
    if not known:
        raise Refusal("Known answers come from items that have a label already, and there are none to spare.")
    return items + [
        _item(work, one, shown[one], ItemState.KNOWN, None) | {"answer": dump_answer(answers[one] or ())}
        for one in work.chance.sample(known, min(len(known), _MOST_KNOWN))
    ]


def _item(work: Work, item: str, test: bool, state: ItemState, answer: Answer | None) -> Values:
    suggestion = dump_answer(answer) if answer else None
    return {
        "item": item,
        "test": test,
        "state": state,
        "wanted": work.plan.copies,
        "suggestion": suggestion,
        "answer": None,
    }


def _shown(work: Work) -> dict[str, bool]:
    """The items that the screen can show, and whether each is a test item."""
    items, frame = work.content.items, work.content.table.frame
    for tag in MEDIA_TAGS.keys() & work.screen.fields.values():
        items = items[frame[TYPE] == MEDIA_TAGS[tag]]
    if work.plan.column:
        items = items[frame[work.plan.column].notna()[items.index]]
    return dict(zip(items["item"], items["split"] == "test", strict=True))


def _answers(work: Work) -> Mapping[str, Answer | None]:
    """Each item that has a label of the screen's kind: by code or, if the screen cannot give it, None."""
    content, found = work.content, {}
    codes = {name: content.codes.get(name, "") for name in label_names(content, work.row.dataset)}
    codes = {
        name: work.vocabulary.code_of(code) or work.vocabulary.code_of(name) or name
        for name, code in codes.items()
    }
    for item, answer in answers_of(content, work.row.dataset).items():
        if (marks := tuple(mark for mark in answer if mark.shape in work.screen.shapes)) or not answer:
            found[item] = work.screen.admit(relabelled(marks, codes))
    return found


def _require_room(plan: Plan, count: int) -> None:
    if count > MAX_ITEMS:
        raise TooLarge(f"That makes {count:,} items, and an assignment holds {MAX_ITEMS:,} at most.")
    given_out = min(count, plan.picking.budget or count) if plan.picking else count
    if (votes := given_out * plan.copies) > MAX_VOTES:
        raise TooLarge(
            f"That asks for {votes:,} votes, and an assignment asks for {MAX_VOTES:,} at most. "
            "Use fewer items or copies, and max_copies for the items that stay undecided."
        )
