"""A run with `label` on images or sounds, from its screen to its samples, with no service running."""

import pandas as pd
import pytest
from sqlalchemy import update

from noria_components.intake.samples import samples_of
from noria_components.kinds.media import media_kind
from noria_components.kinds.reading import OCR
from noria_components.labels.answers import dump_answer
from noria_components.labels.selection import job
from noria_components.tables.schema import Goal, ReadOptions
from noria_components.tables.table import Table
from noria_core.database.tables import Handout, Job, Training
from noria_core.errors import Refusal
from noria_core.jobs import queue
from noria_core.jobs.records import JobState
from noria_core.nodes.head import enrol_head
from noria_core.states import HandoutState, ItemState
from noria_pipelines.accounts.users import ensure_admin
from noria_pipelines.datasets.content import Content
from noria_pipelines.labelling import picking, storing, voting
from noria_pipelines.labelling.fitting import tool_for
from noria_pipelines.labelling.lookup import Work
from noria_pipelines.labelling.showing import tasks_for
from noria_pipelines.local.auditing import audit_file
from noria_pipelines.runs import label
from noria_pipelines.runs.ingest import ingest
from noria_pipelines.runs.train import training_content
from tests.components.labels.formats.samples import encoded
from tests.embedded import PITCHES, beep
from tests.furniture import uploaded, zipped
from tests.pictures import in_folders, scenery, squares
from tests.scans import LINE, PLACE, photographed_pages
from tests.writing import box, transcript


class Run:
    def __init__(self, context, folder, files, **params):
        ensure_admin(context.settings)
        enrol_head(context.settings)
        upload = uploaded(context, zipped(folder / "set.zip", files))
        self.context = context
        self.training = ingest(
            context, f"run_{upload}", {"upload": upload, "label": True, "votes": 1} | params
        )
        self.assignment = label.assignment_for(context, self.training)

    @property
    def work(self):
        return Work.of(self.context, self.assignment)

    def next_round(self):
        """Each handout with its item, and its task as Label Studio gets it."""
        waiting = picking.pick(self.work)
        assert job.run(queue.lead_shard(self.context, picking.job_key(self.work))) == 0
        self.context.update(self.context.get(Job, waiting.id), state=JobState.SUCCEEDED)
        assert picking.pick(self.work) is None
        work = self.work
        assert voting.give_out(work)
        handouts, items = (
            work.handouts(Handout.state == HandoutState.OPEN),
            {one.id: one for one in work.items()},
        )
        tasks = tasks_for(work, handouts, {number: one.item for number, one in items.items()})
        return [(one, items[one.item_id], task) for one, task in zip(handouts, tasks, strict=True)]

    def vote(self, handout, results):
        answer = dump_answer(self.work.screen.read(results, {}).answer)
        voter = f"{self.context.actor}{handout.id}"
        cast = {"person": voter, "state": HandoutState.ANSWERED, "answer": answer}
        with self.context.writing() as session:
            session.execute(update(Handout).filter_by(id=handout.id).values(cast))

    def samples(self):
        voting.settle(self.work, self.work.current_round())
        storing.store_accepted(self.work)
        label.apply_labels(self.context, self.training)
        training = self.context.get(Training, self.training)
        content = training_content(self.context, training)
        return samples_of(content.table, content.items, media_kind(training.goal["kind"]), str)


def blank(size):
    return {f"{seed}.png": encoded(scenery(seed, size)) for seed in range(3)}


@pytest.mark.parametrize(
    ("files", "asked", "tool", "count"),
    [
        (blank((60, 40)), {"classes": ["a", "b"]}, "image-classes", 3),
        (squares(2) | {"JPEGImages/new.png": blank((60, 40))["0.png"]}, {}, "image-boxes", 1),
        (in_folders(seeds=range(4)), {"kind": "object-detection", "classes": ["a"]}, "image-boxes", 4),
    ],
)
def test_a_run_opens_its_kinds_screen_for_the_files_that_lack_such_labels(
    context, tmp_path, files, asked, tool, count
):
    work = Run(context, tmp_path, files, **asked).work
    assert (work.plan.tool, len(work.items(ItemState.POOL))) == (tool, count)


@pytest.mark.parametrize(
    ("size", "answer", "tool"),
    [
        ((400, 120), None, "image-transcription"),
        ((60, 40), None, "image-transcription"),
        ((200, 120), None, "image-text-boxes"),
        ((200, 120), dump_answer((transcript("a"),)), "image-transcription"),
        ((60, 40), dump_answer((box("a", 0, 0, 1, 1),)), "image-text-boxes"),
    ],
)
def test_labels_or_else_the_images_shape_tell_lines_from_pages(size, answer, tool):
    frame = pd.DataFrame([(*size, None)], columns=["width", "height", "label"])
    assert tool_for(OCR, Content(Table(frame, ()), pd.DataFrame({"answer": [answer]}))) == tool


def test_boxes_need_a_label_and_a_set_that_has_them_all_needs_no_assignment(context, tmp_path):
    assert Run(context, tmp_path, squares(2)).assignment is None
    with pytest.raises(Refusal, match="--class"):
        Run(context, tmp_path, blank((60, 40)), kind="object-detection", name="other")


def test_pages_on_their_side_are_read_in_place_and_votes_settle_each_box_with_its_text(context, tmp_path):
    pages = {file.name: file.read_bytes() for file in photographed_pages(tmp_path / "pages", 2).iterdir()}
    run = Run(context, tmp_path, pages, kind="ocr", votes=3)
    handouts = run.next_round()
    assert ["predictions" in task for *_, task in handouts] == [not item.test for _, item, _ in handouts]
    asked, task = next((item, task) for _, item, task in handouts if not item.test)
    place, says = task["predictions"][0]["result"]
    assert (place["original_width"], place["original_height"], says["value"]["text"]) == (320, 400, [LINE])

    stray = {"x": 50, "y": 80, "width": 10, "height": 10, "text": ["?"]}
    votes = [
        [place, says | {"value": {"text": ["TOTAL 12.80"]}}],
        [place, says | {"value": {"text": ["TOTAI 12.80"]}}],
        [place, says, *(one | {"id": "b", "value": stray} for one in (place, says))],
    ]
    for handout, results in zip((one for one, item, _ in handouts if item == asked), votes, strict=True):
        run.vote(handout, results)
    context.update(run.work.row, ending=True)
    ((line,),) = (sample.marks for sample in run.samples())
    assert (line.text, line.points) == ("TOTAL 12.80", pytest.approx(PLACE, abs=0.04))


def test_sounds_are_pre_labelled_from_the_classes_that_some_have(context, tmp_path):
    files = {f"{pitch}-{seed}.wav": beep(pitch, seed) for pitch in PITCHES for seed in range(8)}
    rows = [f"{pitch}-{seed}.wav,{pitch}" for pitch in PITCHES for seed in range(5)]
    run = Run(context, tmp_path, files | {"labels.csv": "\n".join(["file,label", *rows])})
    guessed = [
        (one, task["predictions"][0]["result"]) for one, item, task in run.next_round() if not item.test
    ]
    for handout, results in guessed:
        run.vote(handout, results)
    context.update(run.work.row, ending=True)
    right = [sample.name.startswith(sample.marks[0].label) for sample in run.samples()]
    assert guessed
    assert right == [True] * (len(rows) + len(guessed))


def test_the_audit_names_the_sound_that_is_in_the_wrong_folder(tmp_path):
    one, other, *_ = PITCHES
    files = {f"{pitch}/{seed}.wav": beep(pitch, seed) for pitch in PITCHES for seed in range(8)}
    sounds = zipped(tmp_path / "set.zip", files | {f"{one}/stray.wav": beep(other, 9)})
    _, *lines = audit_file(sounds, ReadOptions(), Goal(), print)
    assert [line[:3] for line in lines] == [[f"{one}/stray.wav", one, other]]
