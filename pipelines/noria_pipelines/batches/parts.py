"""A job's answers, in files named for the rows that they hold. They are its checkpoint too.

A part appears whole or not at all, and only an unbroken run of them from row 0 counts. So however the
job is cut off, no row is lost or doubled.
"""

from pathlib import Path

from noria_core.files import write_atomically


class Parts:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.header, self.survey = folder / "header", folder / "survey.json"
        self.files: list[Path] = []
        self.rows = 0
        for file in sorted(folder.glob("rows-*")):
            start, end = map(int, file.name.split("-")[1:])
            if start == self.rows:
                self.files.append(file)
                self.rows = end

    def add(self, rows: int, text: str) -> None:
        write_atomically(file := self._folder / f"rows-{self.rows:012}-{self.rows + rows:012}", text)
        self.files.append(file)
        self.rows += rows
