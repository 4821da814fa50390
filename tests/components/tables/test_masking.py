import pytest

from noria_components.runtime.rows import bad_cell
from noria_components.tables.masking import MASK, redact


@pytest.mark.parametrize("cell", ["078-05-1120", 'it\'s "x"', 78051120, ["a"]])
def test_a_sensitive_cell_that_the_runtime_refuses_is_hidden(cell):
    refusal = str(bad_cell({"ssn": cell}, 3, "ssn", ValueError("is not a date")))
    assert redact(refusal, ["ssn"]) == f'Row 3, column "ssn": {MASK} cannot be read.'
    assert redact(refusal, ["age"]) == refusal
