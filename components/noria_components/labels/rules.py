"""Rules that users write to vote on rows. They run no code, and their patterns take linear time (RE2)."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from noria_components.tables.wording import quoted, spell
from noria_core.errors import Refusal
from noria_core.records import Input, Name

if TYPE_CHECKING:
    import pandas as pd


class VotingRule(Input):
    column: str
    test: Literal["contains", "matches", "equals", "above", "below"] = Field(
        description="Text is compared in any case. `matches` looks for a regular expression."
    )
    value: str = Field(min_length=1, max_length=1000)
    label: Name = Field(description="The name or the code of the label that it votes for.")

    def __str__(self) -> str:
        return f"{self.column} {self.test} {self.value}"

    def fires(self, frame: "pd.DataFrame") -> list[bool]:
        import pyarrow as pa
        import pyarrow.compute as pc

        cells = frame[self.column]
        try:
            if self.test in ("above", "below"):
                if cells.dtype.kind != "f":
                    raise ValueError("the column does not hold numbers")
                return list(cells > float(self.value) if self.test == "above" else cells < float(self.value))
            if self.test == "equals" and cells.dtype.kind == "f":
                return list(cells == float(self.value))
            texts = cells.map(spell, na_action="ignore").astype("str")
            if self.test == "equals":
                return list(texts.str.casefold() == self.value.strip().casefold())
            find = pc.match_substring if self.test == "contains" else pc.match_substring_regex
            found = find(pa.array(texts, pa.large_string(), from_pandas=True), self.value, ignore_case=True)
        except ValueError as error:
            raise Refusal(f"The rule {quoted(str(self))} cannot run: {error}.") from error
        return list(map(bool, found.to_pylist()))
