from tests.components.labels.formats.samples import PNG, answers, mark, said


def vote(label, **more):
    return {"result": [{"from_name": "pet", "type": "choices", "value": {"choices": [label]}}], **more}


def test_a_projects_export_is_matched_to_its_files(read):
    tasks = [
        {
            "data": {"img": "/data/upload/3/0a1b2c3d-1.png"},
            "annotations": [vote("a", ground_truth=True), vote("b")],
        },
        {"data": {"img": "/data/local-files/?d=x/2%20b.png"}, "annotations": [{"result": []}]},
        {"data": {"img": "s3://bucket/3.png"}, "annotations": [vote("a", was_cancelled=True)]},
    ]
    found = read({"1.png": PNG, "2 b.png": PNG, "3.png": PNG, "export.json": tasks})
    assert answers(found) == {"1.png": (mark("class", "a"),), "2 b.png": (), "3.png": None}
    assert "differ" in said(found)


def test_spans_point_into_the_cell_that_holds_their_characters(read):
    value = {"start": 3, "end": 7, "text": "Oslo", "labels": ["city"]}
    result = {"from_name": "label", "to_name": "text", "type": "labels", "value": value}
    task = {"data": {"source": "a longer cell", "body": "😀 Oslo"}, "annotations": [{"result": [result]}]}
    (one,) = read({"export.json": [task]}).items
    assert (one.text_column, one.answer) == ("body", (mark("span", "city", 2, 6, text="Oslo"),))
