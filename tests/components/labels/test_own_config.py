import pytest

from noria_components.labels.own_config import label_names, parse_config, with_codes, with_names
from noria_core.errors import Refusal

CONFIG = """\ufeff
<View>
  <!-- Saved by Label Studio. -->
  <Text name="text" value="$text"/>
  <Labels name="spans" toName="text"><Label value="Name" background="#f00"/></Labels>
  <View visibleWhen="region-selected" whenLabelValue="Name">
    <Choices name="mood" toName="text"><Choice value="Glad" alias="mine"/></Choices>
  </View>
  <View visibleWhen="choice-selected" whenChoiceValue="Glad"><Header value="Why?"/></View>
</View>"""


def test_labels_get_their_codes_and_then_follow_their_names():
    assert label_names(CONFIG) == ["Name", "Glad"]
    coded = with_codes(CONFIG, {"Name": "l1", "Glad": "l2"}.__getitem__)
    root = parse_config(with_names(coded, {"l1": "Person", "l2": "<Happy>"}))
    labels = {tag.get("alias"): tag.get("value") for tag in root.iter() if "alias" in tag.attrib}
    assert labels == {"l1": "Person", "l2": "<Happy>"}
    assert (root[2].get("whenLabelValue"), root[3].get("whenChoiceValue")) == ("Person", "l2")


@pytest.mark.parametrize(
    ("inside", "cause"),
    [
        ("<View>", "not plain XML"),
        ('<HyperText name="a" value="$a"/>', "not allowed"),
        ("<Style>a {}</Style>", "not allowed"),
        ('<Choice value="a" HTML="b"/>', "could load or run"),
        ('<Text name="a" value="$a" valueType="url"/>', "could load or run"),
        ('<View onClick="a"/>', "could load or run"),
        ('<View style="background: URL(a)"/>', "could load or run"),
        ('<View style="background: u\\72l(a)"/>', "could load or run"),
        ("""<View style='background: image-set("a" 1x)'/>""", "could load or run"),
        ('<Label value="a" background="url(a)"/>', "could load or run"),
        ('<Image name="a" value="a.png"/>', "a field as its value"),
        ('<Image name="a" value="$a" VALUE="a.png"/>', 'as "value"'),
        ('<Choices Name="noria_verdict"/>', 'as "name"'),
        ('<Choices name="noria_verdict"/>', "reserved"),
        ('<Choices name="a"/><Labels name="a"/>', "its own"),
        ('<Choice value=" "/>', "needs a value"),
        ("<Header>&lt;b&gt;</Header>", "tag of its own"),
        pytest.param("<View/>" * 5000, "5,000 tags", id="wide"),
        pytest.param("<View>" * 2000 + "</View>" * 2000, "deep", id="deep"),
    ],
)
def test_only_plain_tags_pass(inside, cause):
    with pytest.raises(Refusal, match=cause):
        parse_config(f"<View>{inside}</View>")


def test_entities_are_not_expanded():
    with pytest.raises(Refusal, match="not plain XML"):
        parse_config('<!DOCTYPE a [<!ENTITY b "c">]><View><Header value="&b;"/></View>')
