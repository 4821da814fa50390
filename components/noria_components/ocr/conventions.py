"""Learns how the labels are written, from where a reader's texts differ from them."""

from collections import Counter
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from noria_components.runtime.ocr.spelling import Case, Spelling, joint, unspaced

_CASES: tuple[Case, ...] = ("kept", "upper", "lower")
# A rule must mend this many errors more than it makes, and twice as many.
_LEAST_GAIN = 3

Pairs = Sequence[tuple[str, str]]  # What was read, and the truth.


def fit_spelling(pairs: Pairs) -> Spelling:
    spelling = Spelling(case=min(_CASES, key=lambda case: _cost(case, pairs)))
    spelling = spelling.model_copy(update={"swaps": _swaps(_respelt(spelling, pairs))})
    return spelling.model_copy(update={"gaps": _gaps(_respelt(spelling, pairs))})


def _respelt(spelling: Spelling, pairs: Pairs) -> Pairs:
    return [(spelling.apply(read), truth) for read, truth in pairs]


def _cost(case: Case, pairs: Pairs) -> float:
    errors = sum(Levenshtein.distance(*pair) for pair in _respelt(Spelling(case=case), pairs))
    return errors if case == "kept" else errors + _LEAST_GAIN - 0.5


def _is_rule(mended: int, broken: int) -> bool:
    return mended >= max(broken + _LEAST_GAIN, 2 * broken)


def _swaps(pairs: Pairs) -> dict[str, str]:
    """Such as a Chinese comma for a Latin one. A character that any label holds is never swapped."""
    typed = {letter for _, truth in pairs for letter in truth} | {" "}
    swapped = Counter(
        (read[edit.src_pos], truth[edit.dest_pos])
        for read, truth in pairs
        for edit in Levenshtein.editops(read, truth)
        if edit.tag == "replace" and read[edit.src_pos] not in typed
    )
    seen = Counter(letter for read, _ in pairs for letter in read)
    return {old: new for (old, new), count in swapped.items() if _is_rule(count, seen[old] - count)}


def _gaps(pairs: Pairs) -> dict[str, bool]:
    """From the places where the characters on both sides were read right."""
    counts = Counter[tuple[str, bool, bool]]()
    for (read, read_gaps), (truth, true_gaps) in (map(unspaced, pair) for pair in pairs):
        for same in Levenshtein.editops(read, truth).as_matching_blocks():
            for at in range(1, same.size):
                counts[joint(read, same.a + at), same.a + at in read_gaps, same.b + at in true_gaps] += 1
    return {
        where: wanted
        for (where, found, wanted), count in counts.items()
        if found != wanted and _is_rule(count, counts[where, found, found])
    }
