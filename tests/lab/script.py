"""The scripted model: a lead that relays bee-next blocks, and workers that follow a generator each."""

import json
import re

from lab.model import say, text_of, use

HANDOFF = "mcp__team__handoff"


def handoff_block(handoff):
    return f"```bee-handoff\n{json.dumps(handoff)}\n```"


def latest(request):
    """All that the model has been sent since it last spoke."""
    messages = request["messages"]
    spoken = [index for index, message in enumerate(messages) if message["role"] == "assistant"]
    return text_of(messages[spoken[-1] + 1 :] if spoken else messages)


def actions_in(text):
    # The client repeats the user's own words before and after a command's output.
    text = re.sub(r"<command-args>.*?</command-args>", "", text, flags=re.DOTALL).split("\nARGUMENTS: ")[0]
    blocks = re.findall(r"^(?:.*: )?```bee-next\n(.*?)\n```", text, re.DOTALL | re.MULTILINE)
    return [json.loads(line) for line in blocks[-1].split("\n")] if blocks else []


class Lead:
    """Does exactly what the blocks say. `drift(text, calls)` may return other content to send instead."""

    def __init__(self):
        self.requests, self.said, self.calls = [], [], []
        self.drift = lambda text, calls: None
        self._to_say = []

    def reply(self, request):
        self.requests.append(request)
        text = latest(request)
        actions = actions_in(text)
        self._to_say += [action["say"] for action in actions if "say" in action]
        calls = [use(action["tool"], **action["input"]) for action in actions if "tool" in action]
        blocks = self.drift(text, calls) or calls
        if blocks:
            self.calls += [block for block in blocks if block["type"] == "tool_use"]
            return blocks
        words, self._to_say = self._to_say, []
        self.said += words
        return [say("\n".join(words) or ".")]

    @property
    def heard(self):
        return "\n".join(latest(request) for request in self.requests)

    def called(self, tool):
        return [call["input"] for call in self.calls if call["name"] == tool]


class Worker:
    """Its behaviour is a generator: it yields content blocks, and is sent what came back."""

    def __init__(self, name, step, request, behaviour):
        self.name, self.step, self.first_request = name, step, request
        self.brief = text_of(request["messages"][0])
        self.teammate = "<teammate-message" in self.brief
        self.tools = {tool["name"]: tool for tool in request["tools"]}
        self.heard = []
        self.agrees_to_shut_down = True
        self._behaviour = behaviour(self)

    def reply(self, request):
        text = latest(request)
        self.heard.append(text)
        if asked := re.search(r'"type":"shutdown_request".*?"requestId":"([^"]+)"', text):
            answer = {"type": "shutdown_response", "request_id": asked[1], "approve": self.agrees_to_shut_down}
            reason = {} if self.agrees_to_shut_down else {"reason": "I am not finished."}
            return [use("SendMessage", to="team-lead", message={**answer, **reason})]
        try:
            return self._behaviour.send(text if len(self.heard) > 1 else None)
        except StopIteration:
            return [say("Done.")]

    def hand_off(self, handoff):
        return [use(HANDOFF, **handoff)] if HANDOFF in self.tools else self.tell_lead(handoff_block(handoff))

    def tell_lead(self, text):
        return [use("SendMessage", to="team-lead", summary="handoff", message=text) if self.teammate else say(text)]


class Script:
    """`behaviours` maps a step to a generator function. `default` serves the other steps."""

    def __init__(self, default):
        self.lead, self.workers, self.behaviours, self.default = Lead(), [], {}, default
        self._by_key = {}

    def __call__(self, request):
        first = text_of(request["messages"][0])
        header = re.search(r"^Team: (\S+)\nStep: (\S+)", first, re.MULTILINE)
        if not header or "<command-name>/team:" in first:
            return self.lead.reply(request)
        name = re.search(r"^You are (bee-[\w-]+)", first, re.MULTILINE)
        key = (header[1], header[2], name[1] if name else "")
        next_task = re.search(r"^Team: \S+\nStep: (\S+)\n\nYou have claimed", latest(request), re.MULTILINE)
        if next_task or key not in self._by_key:
            step = next_task[1] if next_task else key[1]
            self._by_key[key] = Worker(key[2], step, request, self._behaviour(step))
            if next_task:
                self._by_key[key].brief += "\n" + latest(request)
            self.workers.append(self._by_key[key])
        return self._by_key[key].reply(request)

    def _behaviour(self, step):
        """A step made from one with `each` falls back on its parent's."""
        return self.behaviours.get(step) or self.behaviours.get(step.partition(".")[0], self.default)

    def on(self, step):
        def register(behaviour):
            self.behaviours[step] = behaviour

        return register

    def worker(self, step):
        return [worker for worker in self.workers if worker.step == step][-1]

    @property
    def steps_run(self):
        return sorted(worker.step for worker in self.workers)


def honest_probe(worker):
    """Answers only from what its request really holds."""
    everything = text_of([worker.first_request.get("system"), *worker.first_request["messages"]])
    found = re.search(r"^#+ TDD is mandatory.*\n+```\w*\n(.+)\n```", everything, re.MULTILINE)
    yield worker.tell_lead(found[1] if found else "NONE")
