"""Runs go or Maven for wrapper.sh, and gives back the output and the exit code that its added options have changed.

relay.py go|maven PROGRAM ARGUMENT...
"""

import json
import os
import re
import subprocess
import sys

FOLDER = os.path.dirname(os.path.abspath(__file__))
ONLY_IF_VERBOSE = re.compile(r"=== (RUN|PAUSE|CONT|NAME) | *--- (PASS|SKIP): |PASS$")
MAVEN_FAILURE = re.compile(rb"ERROR.*(There are test failures|There was a timeout|forked VM terminated without)")


def show(data):
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def go(command):
    """Keeps the events of `go test -json`, and prints the text that they hold."""
    asked = {word.lstrip("-").removesuffix("=true") for word in command if word.startswith("-")}
    command[2:2] = ["-json", "-count=1"]  # A result from go's cache was not seen, and hides a flaky test.
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    with open(os.path.join(FOLDER, "go.jsonl"), "ab", buffering=0) as log:
        for line in process.stdout:
            event = go_event(line)
            log.write(json.dumps(event).encode() + b"\n")
            text = event.get("Output", "")
            if "json" in asked:
                show(line)
            elif "v" in asked or not ONLY_IF_VERBOSE.match(text):
                show(text.encode("utf-8", "replace"))
    return process.wait()


def go_event(line):
    """Returns the event in a line. Before Go 1.24 the compiler's lines are none, so one is made for each."""
    text = line.decode("utf-8", "replace")
    if text.startswith(('{"Time":', '{"ImportPath":', '{"Action":')) and text.endswith("}\n"):
        return json.loads(text)
    return {"Action": "build-output", "Output": text}


def maven(command):
    """Lets Maven go on to the next module after a test that fails, and then fails as it would have."""
    command[1:1] = ["--fail-at-end", "-Dmaven.test.failure.ignore=true"]
    process = subprocess.Popen(command, stdout=subprocess.PIPE)
    failed = False
    for line in process.stdout:
        show(line)
        failed = failed or bool(MAVEN_FAILURE.search(line))
    return process.wait() or int(failed)


if __name__ == "__main__":
    try:
        code = {"go": go, "maven": maven}[sys.argv[1]](sys.argv[2:])
    except OSError as error:
        print(error, file=sys.stderr)
        code = 127
    sys.exit(128 - code if code < 0 else code)
