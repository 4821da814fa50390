"""Numbers as people write them: with either decimal mark, grouped digits, a currency or a unit."""

import numpy as np
import pandas as pd
import pyarrow as pa

_PLAIN = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"
_COULD_BE_GROUPED = r"[-+]?[1-9][0-9]{0,2}\.[0-9]{3}"
_CURRENCY = "[$€£¥₹]"
_UNIT = r" [A-Za-z°µμ][A-Za-z/0-9]{0,7}$|[元岁天个年]$"


def read_numbers(texts: pd.Series, native: bool = False) -> dict[str, pd.Series]:
    """The values under each decimal mark that is worth trying, with NaN where a text is no number."""
    plain = _floats(texts)
    if not texts.str.contains("[0-9０-９]").any():
        return {".": plain, ",": plain}
    if plain.notna().all():
        points = texts[texts.str.contains(".", regex=False)]
        if native or points.empty:
            return {".": plain, ",": plain}
        if not points.str.fullmatch(_COULD_BE_GROUPED).all():
            return {".": plain}
    bare, scale = _undress(texts)
    readings = {mark: _with_mark(bare, mark) / scale for mark in ".,"}
    return {mark: plain.fillna(values) for mark, values in readings.items()} if native else readings


def _floats(texts: pd.Series) -> pd.Series:
    """Arrow's cast rounds correctly, where pandas' own parser can be off in the last digit."""
    try:
        values = pa.array(texts).cast(pa.float64())
    except pa.ArrowInvalid:
        values = pa.array(texts.where(texts.str.fullmatch(_PLAIN))).cast(pa.float64())
    numbers = pd.Series(values.to_numpy(zero_copy_only=False), index=texts.index)
    return numbers.where(np.isfinite(numbers))


def _undress(texts: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Reduce each text to a sign, digits and marks. Percentages come with a divisor of 100."""
    if not texts.str.isascii().all():
        texts = texts.str.normalize("NFKC").str.replace("[−–]", "-", regex=True)
    for ornament in (_CURRENCY, _UNIT):
        found = texts[texts.str.contains(ornament)]
        # Amounts in different currencies or units cannot be compared, so they stay text.
        if found.str.replace(r"[-+0-9.,'’() ]", "", regex=True).nunique() == 1:
            texts = texts.str.replace(f" ?({ornament}) ?", "", regex=True)
    scale = texts.str.endswith("%") * 99.0 + 1
    texts = texts.str.replace(r" ?%$", "", regex=True).str.replace(r"^\((.+)\)$", r"-\1", regex=True)
    return texts.str.replace(r"^([0-9.,' ]+)-$", r"-\1", regex=True), scale


def _with_mark(texts: pd.Series, mark: str) -> pd.Series:
    group = "[,'’ ]" if mark == "." else "[.'’ ]"
    whole = rf"[1-9][0-9]{{0,2}}({group}[0-9]{{3}})+|[1-9][0-9]?({group}[0-9]{{2}})+{group}[0-9]{{3}}|[0-9]*"
    fits = texts.str.fullmatch(rf"[-+]?({whole})([{mark}][0-9]*)?([eE][-+]?[0-9]+)?")
    return _floats(texts.where(fits).str.replace(group, "", regex=True).str.replace(",", ".", regex=False))
