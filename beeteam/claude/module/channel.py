"""JSON lines to and from the hooks module: orders go out, and reports come in."""

from __future__ import annotations

import itertools
import json
import queue
import threading
from collections.abc import Callable, Iterable
from typing import Any, BinaryIO

Message = dict[str, Any]


class OrderRefused(Exception):
    """The client did not carry out an order. The message is its reason."""


def value_of(done: Message) -> Any:
    """Returns what the client gave for an order that it carried out. Raises OrderRefused if it did not."""
    value = done.get("value", {})
    reason = done.get("error") or value.get("deny")
    if not reason and value.get("isError"):
        reason = value.get("text")
    if reason:
        raise OrderRefused(str(reason))
    return value


class Gone(Exception):
    """The client has ended, or has unloaded the module."""


class Channel:
    def __init__(self, lines: Iterable[bytes], out: BinaryIO) -> None:
        self._out = out
        self._writing = threading.Lock()
        # Not a SimpleQueue: in Python 3.9 its `get` waits for ever if the timeout passes at the wrong moment.
        self._reports: queue.Queue[Message | None] = queue.Queue()
        self._ids = itertools.count(1)
        self._requests: dict[int, queue.Queue[Message | None]] = {}  # by the order's id
        self._is_gone = False
        threading.Thread(target=self._read, args=(lines,), daemon=True).start()

    def _read(self, lines: Iterable[bytes]) -> None:
        try:
            for line in lines:
                report = json.loads(line)
                self._requests.pop(report.get("id"), self._reports).put(report)
        finally:
            self._is_gone = True
            for waiting in (self._reports, *self._requests.copy().values()):
                waiting.put(None)

    def post(self, report: Message) -> None:
        """Adds a report of this process's own to those from the module."""
        self._reports.put(report)

    def receive(self, seconds: float | None = None) -> Message | None:
        """Returns the next report, or None if there is none in that time. Raises Gone."""
        try:
            report = self._reports.get(timeout=seconds)
        except queue.Empty:
            return None
        if report is None:
            raise Gone
        return report

    def new_id(self) -> int:
        return next(self._ids)

    def order(self, do: str, **fields: object) -> None:
        """Sends an order, and does not wait for it."""
        with self._writing:
            self._out.write(json.dumps({"do": do, **fields}).encode() + b"\n")
            self._out.flush()

    def request(self, do: str, **fields: object) -> Message:
        """Gives an order and waits until it is done. Any thread may, and the answer does not pass `receive`."""
        key = self.new_id()
        answer = self._requests[key] = queue.Queue()
        if self._is_gone:
            raise Gone
        self.order(do, id=key, **fields)
        done = answer.get()
        if done is None:
            raise Gone
        return done

    def in_background(self, work: Callable[[], object]) -> None:
        """Does the work in a thread. An error in it is raised again by whoever handles the report that it leaves."""

        def run() -> None:
            try:
                work()
            except Exception as error:
                self.post({"on": "error", "error": error})

        threading.Thread(target=run, daemon=True).start()
