"""What several test modules share."""

import json
import subprocess
import sys
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import unquote

# A real pretrained BERT that is small enough to be quick.
TINY_ENCODER = "google/bert_uncased_L-2_H-128_A-2"
QUICK = {
    "scorer.encoder": TINY_ENCODER,
    "scorer.hidden": 16,
    "train.epochs": 3,
    "train.ssvm_epochs": 1,
}
FEATURES = {"scorer.without": "syntax", "train.detect_events": False}


def as_flags(settings):
    return [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def read_rows(text):
    return [json.loads(line) for line in text.splitlines()]


def python(*arguments, **options):
    """Runs a new interpreter, which must succeed, and returns what it printed."""
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@contextmanager
def serving(answer):
    """A server on loopback. `answer(path)` gives (body, headers[, status]), or None for a 404."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            found = answer(unquote(self.path))
            body, headers, *status = found or (b"", {}, 404)
            self.send_response(*status or [200])
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
