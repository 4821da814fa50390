"""Two annotators and a reviewer sign in and really click, in Chromium."""

import base64
import random

import pandas as pd
import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from noria_core.settings import Service
from tests.flow.browsing import open_desk, press, sign_in, submit
from tests.flow.desks import Worker, offered, reached
from tests.people import person
from tests.samples import SQUARE, phone_photo
from tests.scans import LINE, PLACE, photographed_pages
from tests.teams import ask

TEXT = "😀😀 Flights to Paris are late"


def pictures(folder):
    """Stripes and dots in class folders, and two pictures that nobody has labelled."""
    chance = random.Random(0)
    for number in range(42):
        kind = ("stripes", "dots")[number % 2]
        image = Image.new("RGB", (96, 96), "white")
        draw, colour = ImageDraw.Draw(image), tuple(chance.randrange(160) for _ in range(3))
        for at in range(chance.randrange(8), 96, 16):
            for down in range(8, 96, 16):
                reach = 9 if kind == "stripes" else 3
                draw.rectangle((at, down - reach, at + 6, down + reach), colour)
        file = folder / ("new" if number < 2 else f"sorted/{kind}") / f"{kind}-{number}.png"
        file.parent.mkdir(parents=True, exist_ok=True)
        image.save(file)


def shown_kind(page):
    """Stripes run from the top to the bottom, so the first row of pixels has some."""
    source = page.locator("img[alt=image]").first
    expect(source).to_have_js_property("naturalWidth", 96)
    script = """image => {
        const canvas = new OffscreenCanvas(96, 96).getContext("2d");
        canvas.drawImage(image, 0, 0);
        return canvas.getImageData(0, 0, 96, 1).data.some(value => value < 200);
    }"""
    return "stripes" if source.evaluate(script) else "dots"


def drag(page, box, left, top, right, bottom):
    page.mouse.move(box["x"] + left * box["width"], box["y"] + top * box["height"])
    page.mouse.down()
    page.mouse.move(box["x"] + right * box["width"], box["y"] + bottom * box["height"], steps=8)
    page.mouse.up()


def draw_box(page, sides):
    expect(image := page.locator("img[alt=image]").first).to_have_js_property("naturalWidth", 300)
    page.locator(".lsf-label", has_text="square").click()
    drag(page, image.bounding_box(), *sides)


def mark_paris(page):
    page.keyboard.press("1")
    script = """([at, end]) => {
        const shown = document.querySelector(".lsf-htx-richtext");
        const text = document.createTreeWalker(shown, NodeFilter.SHOW_TEXT);
        const range = new Range(), node = text.nextNode();
        range.setStart(node, at);
        range.setEnd(node, end);
        return range.getBoundingClientRect().toJSON();
    }"""
    start = len(TEXT[: TEXT.index("Paris")].encode("utf-16-le")) // 2
    drag(page, page.evaluate(script, [start, start + 5]), 0.02, 0.5, 0.98, 0.5)


def correct_a_page(page, worker, team, number):
    """The last page is left to the browser, and has a pre-label."""
    *others, last = sorted(worker.tasks(number, 1), key=lambda task: bool(offered(task)))
    assert [result["type"] for result in offered(last)] == ["rectangle", "textarea"]
    for task in others:
        worker.submit(task, []).raise_for_status()
    open_desk(page, team, "Pages")
    expect(field := page.get_by_test_id("textarea-region-textarea").first).to_have_value(LINE)
    field.click()
    field.fill("合计 $5")
    field.press("Enter")
    submit(page)


def test_an_election_and_an_inspection_with_a_rejected_batch_train_a_model(team, new_page, tmp_path):
    portal, client = team.context.settings.link_to(Service.PORTAL), team.client
    pictures(tmp_path)
    client.datasets.create("patterns", tmp_path / "sorted")
    client.datasets.append("patterns", tmp_path / "new")
    client.datasets.create("photos", phone_photo(tmp_path / "IMG_1.JPG"))
    client.datasets.create("posts", pd.DataFrame({"text": [TEXT]}), types={"text": "text"})
    client.datasets.create("scans", photographed_pages(tmp_path / "scans", 2))
    workers = Worker(team), Worker(team), Worker(team, "reviewer")
    one, two, reviewer = pages = [new_page() for _ in workers]
    for page, worker in zip(pages, workers, strict=True):
        sign_in(page, portal, worker.person)

    organiser = new_page()
    sign_in(organiser, f"{portal}/w/{team.code}/datasets/patterns", person(team.context, "project-admin"))
    organiser.get_by_role("link", name="Have it labelled").click()
    organiser.get_by_label("Name", exact=True).fill("Patterns")
    organiser.get_by_role("combobox", name="Project").fill("Fabrics")
    for worker in workers[:2]:
        organiser.locator(f"[name=annotators][value={worker.name}]").check()
    organiser.get_by_label("Copies of each item").fill("2")
    organiser.locator(f"[name=reviewers_0][value={workers[2].name}]").check()
    organiser.locator("[name=sampling_rate_0]").fill("0")
    press(organiser, "Start assignment")
    organiser.wait_for_url("**/assignments/*")
    assignment_page = organiser.url
    # That page would refresh itself all through the test.
    organiser.goto("about:blank")
    inspected = {"annotators": [workers[0].name], "reviews": [{"reviewers": [workers[2].name]}]}
    boxes = client.assignments.create(
        "Boxes", "fabrics", "photos", tool="image-boxes", labels=["square"], **inspected
    )
    spans = client.assignments.create(
        "Spans", "fabrics", "posts", tool="text-spans", labels=["place"], annotators=[workers[1].name]
    )
    read = client.assignments.create(
        "Pages", "fabrics", "scans", tool="image-text-boxes", picking={}, annotators=[workers[1].name]
    )

    for page in (one, two):
        open_desk(page, team, "Patterns")
        for _ in range(2):
            page.get_by_role("radio", name=shown_kind(page) if page is one else "dots").click()
            submit(page)
    open_desk(two, team, "Spans")
    mark_paris(two)
    submit(two)
    open_desk(one, team, "Boxes")
    draw_box(one, (0.1, 0.6, 0.5, 0.9))
    submit(one)

    open_desk(reviewer, team, "Patterns")
    expect(reviewer.get_by_text("The votes did not settle this item.")).to_be_visible()
    reviewer.get_by_role("radio", name="stripes").click()
    reviewer.get_by_role("radio", name="Correct").click()
    submit(reviewer)
    open_desk(reviewer, team, "Boxes")
    reviewer.get_by_role("radio", name="Reject").click()
    reviewer.get_by_placeholder("The reason").fill("The box is not on the square.")
    assert workers[0].name not in reviewer.content()
    submit(reviewer)

    correct_a_page(two, workers[1], team, read["id"])
    open_desk(one, team, "Boxes", "Round 3")
    expect(one.get_by_text("The box is not on the square.")).to_be_visible()
    one.get_by_text("square", exact=True).last.click()
    one.keyboard.press("Backspace")
    draw_box(one, SQUARE)
    submit(one)
    workers[2].desk(boxes["id"], 4)
    open_desk(reviewer, team, "Boxes")
    reviewer.get_by_role("radio", name="Accept").click()
    submit(reviewer)

    rounds = reached(team, boxes["id"])["rounds"]
    assert [batch["passed"] for each in rounds for batch in each["batches"].values()] == [False, True]
    ((box,),) = (item["answer"] for item in client.labels.find("photos"))
    assert max(abs(drawn - side) for drawn, side in zip(box["points"], SQUARE, strict=True)) < 0.02
    reached(team, spans["id"])
    ((span,),) = (item["answer"] for item in client.labels.find("posts", "place"))
    assert TEXT[slice(*span["points"])] == span["text"] == "Paris"
    reached(team, read["id"])
    (line,) = (mark for item in client.labels.find("scans") for mark in item["answer"])
    assert (line["text"], line["points"]) == ("合计 $5", pytest.approx(PLACE, abs=0.05))

    for page in pages:
        page.close()
    organiser.goto(assignment_page)
    organiser.get_by_role("link", name="Train", exact=True).click()
    assert [item["answer"][0]["label"] for item in client.labels.find("patterns")[-2:]] == ["dots", "stripes"]
    organiser.get_by_label("Seconds for the search").fill("3")
    organiser.get_by_label("Publish it if it wins").check()
    press(organiser, "Start training")
    organiser.wait_for_url("**/trainings/*")
    trained = team.wait(organiser.url.rpartition("/")[2])
    assert (trained.state, trained.data.labelled) == ("trained", 42)
    row = {"file": base64.b64encode((tmp_path / "new/stripes-0.png").read_bytes()).decode()}
    answer = ask(trained.listing.endpoint, client.models.new_key("patterns")["api_key"], row)
    assert answer.json()["predictions"][0]["label"] == "stripes"
