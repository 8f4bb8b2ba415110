"""Plays the hooks module to its Python side, with no client."""

import json
import queue
import threading
import time

from beeteam.claude.module.channel import Channel
from beeteam.claude.module.serving import serve


class Relay:
    """One process of the module. It answers orders as a willing client would, unless `answers` has another way."""

    def __init__(self, desk, opening, agents, **answers):
        self.orders, self.agents, self.errors = [], agents, []
        self.answers = {
            "spawn": self.started,
            "list": lambda _: list(agents.values()),
            "send": lambda _: {"isDelivered": True},
            "stop": lambda _: {},
            "draft": lambda _: "",
            "confine": lambda _: None,
            **answers,
        }
        self._reports = queue.SimpleQueue()
        session = {"session_id": "session", "cwd": str(desk.project), "transcript_path": f"{desk.home}/session.jsonl"}
        self.report(**opening, session=session)
        self._process = threading.Thread(target=self._serve, daemon=True)
        self._process.start()

    def _serve(self):
        try:
            serve(Channel(iter(self._reports.get, None), self))
        except Exception as error:
            self.errors.append(error)

    def write(self, line):
        order = json.loads(line)
        if "id" in order and order["do"] in self.answers:
            self.done(order, self.answers[order["do"]](order))
        self.orders.append(order)

    def flush(self):
        pass

    def started(self, order):
        agent = {"id": f"id-{order['worker']}", "type": order["spawn"]["subagentType"], "status": "running"}
        self.agents[order["worker"]] = agent
        return {"agentId": agent["id"]}

    def report(self, **report):
        self._reports.put(json.dumps(report).encode())

    def done(self, order, value):
        self.report(on="done", id=order["id"], value=value)

    def close(self):
        self._reports.put(None)
        self.wait(lambda: self.has_ended)

    @property
    def has_ended(self):
        return not self._process.is_alive()

    def wait(self, holds):
        deadline = time.monotonic() + 60
        while not (found := holds()):
            assert not self.errors, self.errors
            assert time.monotonic() < deadline, self.orders
            time.sleep(0.01)
        return found

    def given(self, do, **fields):
        return [order for order in self.orders if order["do"] == do and fields.items() <= order.items()]

    def next(self, do, **fields):
        """Waits for such an order, and returns the latest."""
        return self.wait(lambda: self.given(do, **fields))[-1]

    def hand_off(self, worker, fields):
        self.wait(lambda: worker in self.agents)
        call = f"call-{len(self.orders)}"
        self.report(on="handoff", agent=f"id-{worker}", call=call, fields=fields)
        verdict = self.next("judge", call=call)["verdict"]
        if not verdict["isRefused"]:
            self.report(on="turn", agent=f"id-{worker}")
        return verdict

    @property
    def said(self):
        replies = [order["reply"]["text"] for order in self.given("reply")]
        return "\n".join([*replies, *(order["text"] for order in self.given("log"))])
