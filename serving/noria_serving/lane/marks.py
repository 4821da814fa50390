"""Which version each thread of a lane works on, in shared memory: a lane that has crashed cannot say."""

import itertools
import mmap
import threading

SLOTS = 64
SIZE = 8 * SLOTS


class Marks:
    """Slot 0 is the main thread's. It holds a version's id, or 0. The id is negative while it loads."""

    def __init__(self, descriptor: int = -1) -> None:
        self.slots = memoryview(mmap.mmap(descriptor, SIZE)).cast("q")
        self._numbers = itertools.count(1)
        self._thread = threading.local()

    def enrol(self) -> None:
        self._thread.slot = next(self._numbers)

    def set(self, mark: int) -> None:
        """From a thread that has enrolled."""
        self.slots[self._thread.slot] = mark

    def busy(self) -> list[int]:
        return [mark for mark in self.slots if mark]
