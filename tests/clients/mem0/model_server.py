"""OpenAI's chat and embedding routes on loopback, for mem0 to call."""

import json
import re
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_VERBS = {"I live": "User lives", "I am": "User is", "I own": "User owns"}


class ModelServer(ThreadingHTTPServer):
    """It extracts what is put in `answers`, or else the user's sentences in the third person."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.prompts, self.answers = [], []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def will_extract(self, *texts, by="user"):
        self.answers.append(json.dumps({"memory": [{"text": text, "attributed_to": by} for text in texts]}))

    def answer(self, messages):
        self.prompts.append(messages)
        if not self.answers:
            new = messages[-1]["content"].partition("## New Messages")[2]
            said = re.findall(f"({'|'.join(_VERBS)})([^.]*)", " ".join(re.findall("^user: .*", new, re.M)))
            self.will_extract(*(_VERBS[verb] + rest for verb, rest in said))
        return self.answers.pop(0)


def _vector(text):
    vector = [0.0] * 1536
    for word in re.findall(r"\w+", text.lower()):
        vector[zlib.crc32(word[:4].encode()) % len(vector)] += 1
    return vector


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if self.path.endswith("/embeddings"):
            reply = {"data": [{"index": at, "embedding": _vector(t)} for at, t in enumerate(asked["input"])]}
        else:
            message = {"role": "assistant", "content": self.server.answer(asked["messages"])}
            reply = {"choices": [{"index": 0, "message": message}]}
        body = json.dumps(reply).encode()
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
