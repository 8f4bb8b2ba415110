"""The plugin in the real client, on the example project, with a scripted model."""

import json
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from lab import bills
from lab.client import CHECKOUT, PATIENCE, Client, until
from lab.model import Model
from lab.script import Script, honest_probe

KINDS = ("in-process", "tmux", "headless")

INLINE = {"skill_injection": "broken", "skill_bridge_method": "inline"}  # as after a probe


class Team:
    """`kind` is one of KINDS, or "flag-off" for a session without teams. With no `driver`, the plugin picks one."""

    def __init__(
        self,
        kind="in-process",
        *,
        driver=None,
        folder="project",
        plugin=CHECKOUT,
        mode="default",
        env=None,
        config=INLINE,
        **more,
    ):
        self.root = Path(tempfile.mkdtemp(prefix="bee", dir="/tmp")).resolve()  # short, for tmux's socket
        self.kind = kind
        self.project = bills.copy_to(self.root / folder)
        if config is not None:
            self.configure(**{"offer_next_steps": False, **config})
        if driver:
            self.configure(driver=driver)
        self.script = Script(bills.investigate)
        self.script.behaviours["probe"] = honest_probe
        self.lead, self.on, self.worker = self.script.lead, self.script.on, self.script.worker
        self.model = Model(self.script)
        arguments = ["--permission-mode", mode, "--teammate-mode", "tmux" if kind == "tmux" else "in-process"]
        arguments += ["--plugin-dir", str(plugin)] if plugin else []
        env = {**({"CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS": None} if kind == "flag-off" else {}), **(env or {})}
        more.setdefault("settings", {"permissions": {"allow": [f"Bash({bills.COMMAND})"]}})
        self.client = Client(self.root / "home", self.project, self.model.url, arguments=arguments, env=env, **more)
        self.exit_code = None
        self.printed, self._open, self.expects_crashes = "", False, False

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.close()
        self.model.close()
        shutil.rmtree(self.root, ignore_errors=True)

    def configure(self, **keys):
        path = self.project / ".bee/config.json"
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps({"agent_teams": {**(self.config() if path.exists() else {}), **keys}}))

    def config(self):
        return json.loads((self.project / ".bee/config.json").read_text())["agent_teams"]

    def consent(self, *, given):
        """As if the project's one question had been answered in an earlier run, with the plugin as a folder."""
        data = self.client.home / ".claude/plugins/data/team-inline"
        save = f"import sys; from beeteam.store import consents; consents.save(sys.argv[1], given={given})"
        subprocess.run([sys.executable, "-c", save, self.project], cwd=CHECKOUT, env={"BEE_DATA": data}, check=True)

    def write(self, path, text):
        (self.project / path).parent.mkdir(parents=True, exist_ok=True)
        (self.project / path).write_text(text, encoding="utf-8")

    def hands_off(self, step, handoff):
        @self.on(step)
        def _(worker):
            yield worker.hand_off(handoff)

    def hold(self, step):
        """The step's first worker waits for the model until the returned event is set."""
        go = threading.Event()

        @self.on(step)
        def _(worker):
            if self.script.steps_run.count(step) == 1:
                go.wait(100)
            yield from bills.investigate(worker)

        return go

    def restart(self, *arguments):
        """Kills the client, and opens a new one."""
        self.client.close()
        self.client.open(*arguments)

    def choose(self, question, option):
        """Picks an option, by its number, of the question on the screen."""
        self.wait(lambda: self.shows(question) and self.shows("nter to select"))
        time.sleep(0.7)
        self.client.press(str(option))
        self.wait(lambda: not (self.shows(question) and self.shows("nter to select")))

    def answer(self, question, text):
        """Types an answer in place of the two options."""
        self.wait(lambda: self.shows(question) and self.shows("nter to select"))
        time.sleep(0.7)
        self.client.press("3")
        time.sleep(0.5)
        self.client.type(text)

    def type(self, line):
        """In a headless session, this also waits for the end."""
        if self.kind == "headless":
            done = self.client.headless(line)
            self.printed += done.stdout + done.stderr
            self.exit_code = done.returncode
            return
        if not self._open:
            self.client.open()
            self._open = True
        self.client.type(line)

    def run(self, line):
        before = len(self.runs())
        self.type(line)
        self.wait_for_end(before + 1)

    def debug(self, symptom=bills.SYMPTOM):
        self.run(f"/team:debug {symptom}")

    def wait_for_end(self, runs=1):
        def has_ended():
            path = self.runs()[-1].name + "/report.md"
            reported = any(path in words for words in self.lead.said) if self.lead.said else self.shows(path)
            # The marker is looked for last, since a run has none for a moment at its start too.
            return reported and not any(self.project.glob(".bee/runs/.open/*.json"))

        self.wait(lambda: len(self.runs()) >= runs and has_ended())

    def wait(self, holds, seconds=PATIENCE):
        assert until(lambda: holds() or self.faults(), seconds) and not self.faults(), self.account()

    def wait_for_screen(self, text):
        self.wait(lambda: self.shows(text))

    def screen(self):
        return self.printed if self.kind == "headless" else self.client.screen()

    def shows(self, text):
        return "".join(text.split()) in "".join(self.screen().replace("│", "").split())

    def faults(self):
        logs = [] if self.expects_crashes else self.client.home.glob(".claude/plugins/data/*/hook-crashes.jsonl")
        return self.model.errors + [json.loads(line)["trace"] for log in logs for line in log.read_text().splitlines()]

    def account(self):
        screen = "\n".join(line.rstrip() for line in self.screen().splitlines() if line.strip())
        events = [
            line[:300] for run in self.runs()[-1:] for line in (run / "events.jsonl").read_text().splitlines()[-12:]
        ]
        return "\n".join([screen, self.cli("status").stdout, *self.faults(), *events])

    def cli(self, *arguments, stdin=""):
        command = [CHECKOUT / "bin/bee-team", *arguments]
        return subprocess.run(
            command, cwd=self.project, env=self.client.env, input=stdin, encoding="utf-8", capture_output=True
        )

    def runs(self):
        logs = sorted(self.project.glob(".bee/runs/*/events.jsonl"), key=lambda log: log.stat().st_mtime)
        return [log.parent for log in logs]

    def status(self):
        return json.loads(self.cli("status", "--json").stdout)

    def states(self):
        return {step: about["state"] for step, about in self.status()["steps"].items()}

    def report(self):
        path = self.runs()[-1] / "report.md"
        assert path.exists(), self.account()
        return path.read_text(encoding="utf-8")

    def section(self, title):
        return self.report().partition(f"\n## {title}\n")[2].partition("\n## ")[0]

    def teammates(self):
        configs = [json.loads(path.read_text()) for path in self.client.home.glob(".claude/teams/*/config.json")]
        return [member["name"] for config in configs for member in config["members"] if member["name"] != "team-lead"]
