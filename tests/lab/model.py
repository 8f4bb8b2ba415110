"""A Messages endpoint whose replies come from a Python function."""

import itertools
import json
import sys
import threading
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_ids = itertools.count(1)


def say(text):
    return {"type": "text", "text": text}


def use(tool, **arguments):
    return {"type": "tool_use", "id": f"toolu_{next(_ids):06d}", "name": tool, "input": arguments}


def text_of(content):
    """All the text in a message or its content, tool results included."""
    if isinstance(content, str):
        return content
    if isinstance(content, dict):
        return text_of(content.get("text") or content.get("content") or "")
    return "\n".join(text_of(block) for block in content or [])


def _stream(message, blocks, stop):
    events = [{"type": "message_start", "message": message}]
    for index, block in enumerate(blocks):
        if block["type"] == "text":
            empty, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        events += [
            {"type": "content_block_start", "index": index, "content_block": empty},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    events += [{"type": "message_delta", "delta": {"stop_reason": stop}, "usage": message["usage"]}]
    events += [{"type": "message_stop"}]
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, code, body, kind="application/json"):
        data = body.encode()
        self.send_response(code)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(data)))
        self.send_header("x-should-retry", "false")
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self):
        self.reply(404, "{}")

    do_HEAD = do_GET

    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        request = json.loads(body)
        if "count_tokens" in self.path:
            return self.reply(200, '{"input_tokens": 100}')
        if "/v1/messages" not in self.path:
            return self.reply(404, "{}")
        model = self.server.model
        model.bytes_received += len(body)
        blocks = model.brain(request) if request.get("tools") else model.plain(request)
        if isinstance(blocks, int):
            kind = {429: "rate_limit_error", 529: "overloaded_error"}.get(blocks, "invalid_request_error")
            return self.reply(
                blocks, json.dumps({"type": "error", "error": {"type": kind, "message": "scripted fault"}})
            )
        stop = "tool_use" if any(block["type"] == "tool_use" for block in blocks) else "end_turn"
        message = {"id": f"msg_{next(_ids):06d}", "type": "message", "role": "assistant", "model": request["model"]}
        message.update(content=[], usage=model.usage)
        if request.get("stream"):
            return self.reply(200, _stream(message, blocks, stop), "text/event-stream")
        return self.reply(200, json.dumps({**message, "content": blocks, "stop_reason": stop}))


class Model:
    """`brain(request)` returns content blocks, or an HTTP status to fail with."""

    def __init__(self, brain):
        self.brain = brain
        self.plain = lambda request: [say("ok")]  # for a request that offers no tools
        self.errors, self.bytes_received = [], 0
        self.usage = {"input_tokens": 900, "output_tokens": 100, "cache_read_input_tokens": 5000}
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self.server.model = self
        self.server.handle_error = self._note_error
        threading.Thread(target=self.server.serve_forever, args=(0.05,), daemon=True).start()
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def _note_error(self, *_):
        if not isinstance(sys.exc_info()[1], OSError):
            self.errors.append(traceback.format_exc())

    def close(self):
        self.server.shutdown()
        self.server.server_close()
