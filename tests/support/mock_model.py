"""A model behind HTTP on loopback, which is slow, and sometimes wrong or down."""

import json
import random
import threading
import time
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tourney import Turn
from tourney.engine.warmup import ready_engine

ENTRANT = """
import asyncio, json, os, urllib.request
from tourney import Strategy

def ask(prompt):
    body = json.dumps({"prompt": prompt}).encode()
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(os.environ["MODEL_URL"], body) as reply:
        return json.load(reply)["text"]

class Model(Strategy):
    repeatable = False
    flavour: str = ""

    async def play(self, turn):
        return turn.lay(await asyncio.to_thread(ask, repr(turn)))
"""


class Mock(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, latency, illegal, errors):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.latency, self.illegal, self.errors = latency, illegal, errors
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.counts = Counter()
        self.answers = Counter()
        self.under_way = self.most_under_way = 0
        self.lock = threading.Lock()
        self.rng = random.Random(0)

    def answer(self, prompt):
        chance = self.rng.random()
        self.counts["calls"] += 1
        if chance < self.errors:
            self.counts["errors"] += 1
            return None
        if chance < self.errors + self.illegal:
            self.counts["illegal"] += 1
            return self.rng.choice(["r1 r1 r1", "I would rather not"])
        position = next(line for line in prompt.splitlines() if line.startswith("Turn("))
        turn = eval(position, {"Turn": Turn})
        text = str(turn.best_play())
        self.answers[text] += 1
        return text


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        mock = self.server
        prompt = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["prompt"]
        with mock.lock:
            mock.under_way += 1
            mock.most_under_way = max(mock.most_under_way, mock.under_way)
            text = mock.answer(prompt)
        time.sleep(mock.latency)
        with mock.lock:
            mock.under_way -= 1
        body = json.dumps({"text": text}).encode()
        self.send_response(503 if text is None else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def mock_model(latency=0.0, illegal=0.0, errors=0.0):
    ready_engine()
    with Mock(latency, illegal, errors) as mock:
        threading.Thread(target=mock.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield mock
        finally:
            mock.shutdown()
