"""The fits that may join the blend. The others are let go, so a long search needs no more memory."""

from pathlib import Path

from noria_components.training.ensemble import Candidate, shortlist
from noria_components.training.trial_files import Finished, load_trial, save_trial


class KeptFits:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # Replaced and never changed, as other threads read it.
        self.candidates: list[Candidate] = []

    def offer(self, number: int, finished: Finished) -> Finished:
        """Save the fit if it makes the shortlist. Else return the trial without it."""
        candidates = self._with(number, finished)
        if all(candidate.number != number for candidate in candidates):
            return Finished(finished.facts, None)
        save_trial(self._file(number), finished)
        self.candidates = candidates
        return finished

    def restore(self, number: int, trial_id: str) -> bool:
        """A checkpoint is copied file by file, so the fit may be missing, partial or another trial's."""
        finished = load_trial(self._file(number))
        if finished is None or finished.facts.id != trial_id:
            return False
        self.candidates = self._with(number, finished)
        return True

    def _with(self, number: int, finished: Finished) -> list[Candidate]:
        facts, fit = finished.facts, finished.fit
        new = [Candidate(number, facts.algorithm, facts.params, facts.loss, fit)] if fit else []
        return shortlist([*self.candidates, *new])

    def _file(self, number: int) -> Path:
        return self._folder / f"trial-{number}.npz"
