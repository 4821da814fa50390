import pytest
from pydantic import ValidationError

from benchmarks.capabilities.papers import Placed, forms
from noria_components.capabilities.ocr import finding
from noria_components.capabilities.ocr.checks import checks_of
from noria_components.capabilities.ocr.finding import Search, recognised, strips_of
from noria_components.capabilities.ocr.templates import Form, built_in
from noria_components.capabilities.ocr.values import amount_in, capitals_in, day_in, second_mrz_line
from noria_components.runtime.values import InputError
from tests.papers import page_of, strips_in, values_in

FORMS = forms()


def form_with(*rules, type="text", **more):
    return Form(name="own", fields=[{"name": "it", "type": type, "find": rules}], **more)


def results(template, written):
    form = built_in()[template]
    return {check.name: check.result for check in checks_of(form, values_in(form, written))}


def test_every_built_in_template_has_a_document():
    assert {one["template"] for one in FORMS} == set(built_in())


@pytest.mark.parametrize("paper", FORMS, ids=[one["template"] for one in FORMS])
def test_a_document_is_recognised_and_gives_its_fields_and_no_others(paper):
    form = built_in()[paper["template"]]
    assert values_in(form, paper["page"]) == paper["values"]
    assert "failed" not in results(form.name, paper["page"]).values()
    signs = {name: one.signs for name, one in built_in().items()}
    assert recognised(signs, strips_in(paper["page"])) == (form.name if form.signs else None)


@pytest.mark.parametrize(
    ("template", "right", "wrong", "failing"),
    [
        ("identity-card", "002X", "0021", "number: check digit"),
        ("identity-card", "12 月", "10 月", "number holds born"),
        ("identity-card", "女", "男", "number holds sex"),
        ("identity-card", "2035", "2005", "valid_from ≤ valid_until"),
        ("bank-card", "0005", "0006", "number: check digit"),
        ("business-licence", "0Y43", "0Y44", "credit_code: check digit"),
        ("vehicle-licence", "042788", "042789", "vin: check digit"),
        ("passport", "7408122", "7408132", "mrz_2: check digit"),
        ("passport", "<<10", "<<11", "mrz_2: check digit"),
        ("passport", " L898902C3", " L898902C8", "printed_number = number"),
        ("vat-invoice", "￥1306.50", "￥1306.60", "net + tax = total"),
        ("vat-invoice", "叁佰", "肆佰", "total_in_capitals = total"),
        ("receipt", "7.50", "7.60", "total + change = paid"),
    ],
)
def test_one_wrong_character_fails_its_check_and_no_other(template, right, wrong, failing):
    page = next(one["page"] for one in FORMS if one["template"] == template)
    assert results(template, page)[failing] == "passed"
    assert [
        name for name, how in results(template, page.replace(right, wrong)).items() if how == "failed"
    ] == [failing]


def test_a_check_without_its_fields_is_not_made():
    assert set(results("vat-invoice", "Nothing here").values()) == {"not made"}


def test_a_buyer_without_a_tax_number_does_not_get_the_sellers():
    found = values_in(built_in()["vat-invoice"], "纳税人识别号：\n\n纳税人识别号：91350100MOOO100Y43")
    assert found == {"seller_tax_id": "91350100M000100Y43"}


def test_a_value_that_was_printed_off_its_row_is_found():
    strips = strips_of([page_of([Placed("Total", 50, 100), Placed("4.20", 400, 122)])])
    assert Search(form_with({"after": ["total"]}, type="amount"), strips).fields()["it"].value == "4.20"


def test_a_label_is_a_whole_word_and_may_be_given_in_two_languages():
    assert values_in(form_with({"after": ["name", "姓名"]}), "Surname: No\n姓 名   Name   某某") == {
        "it": "某某"
    }


@pytest.mark.parametrize(
    ("printed", "plain"),
    [
        ("壹仟零伍圆叁角", "1005.30"),
        ("拾万元整", "100000.00"),
        ("壹亿零贰佰万零叁元零肆分", "102000003.04"),
        ("玖角捌分", "0.98"),
    ],
)
def test_capitals_are_read_as_an_amount(printed, plain):
    assert capitals_in(printed) == plain


def test_amounts_and_dates_are_written_plainly():
    assert [amount_in(one) for one in ("1,200.50", "1.200,50", "553.0", "1,200", "-0. 05")] == [
        *("1200.50", "1200.50", "553.00", "1200.00", "-0.05")
    ]
    dates = [("03/04/24", False), ("03/04/24", True), ("12/28/2017", False), ("二〇二〇年十月二十日", False)]
    assert [day_in(*one, years_ahead=0) for one in dates] == [
        "2024-04-03",
        "2024-03-04",
        "2017-12-28",
        "2020-10-20",
    ]


@pytest.mark.parametrize(
    ("sort", "printed"), [("date", "31/02/2024"), ("capitals", "壹贰圆"), ("amount", "6.00%")]
)
def test_what_only_looks_like_a_value_is_none(sort, printed):
    assert values_in(form_with({}, type=sort), printed) == {}


def test_miscounted_fillers_of_a_passport_are_mended():
    assert second_mrz_line("L898902C36UT074O8122F1204159ZE184226B<<<10").endswith(
        "UTO7408122F1204159ZE184226B<<<<<10"
    )


@pytest.mark.parametrize(
    ("rule", "more", "cause"),
    [
        ({"pattern": "(?<=a)b"}, {}, "no RE2 pattern"),
        ({"pattern": r"\p{Han}{900}"}, {}, "too large"),
        ({"of": "it"}, {}, "no earlier field"),
        ({"after": ["a"], "below": ["b"]}, {}, "only one"),
        ({}, {"checks": [{"check": "equal", "fields": ["it", "other"]}]}, '"other", which is no field'),
        ({}, {"checks": [{"check": "sum", "fields": ["it"] * 3}]}, "takes amounts"),
        ({}, {"checks": [{"check": "born", "fields": ["it"]}]}, "takes 2 fields"),
    ],
)
def test_a_faulty_template_is_refused_with_the_cause(rule, more, cause):
    with pytest.raises(ValidationError, match=cause):
        form_with(rule, **more)


def test_a_template_with_too_many_labels_is_refused():
    with pytest.raises(ValidationError, match="over 500 labels"):
        form_with(*[{"after": ["a"] * 40, "unless": ["b"] * 40}] * 7)


def test_a_pattern_that_would_backtrack_for_ever_just_finds_nothing():
    assert values_in(form_with({"pattern": "^(a+)+$"}), "a" * 900 + "!") == {}


def test_a_template_that_uses_up_its_time_is_refused(monkeypatch):
    monkeypatch.setattr(finding, "MOST_CPU_S", -1)
    with pytest.raises(InputError, match="fewer or simpler patterns"):
        values_in(form_with({}), "text")
