"""A small editor that speaks to `symrules lsp` over its standard input and output."""

import json
import queue
import re
import subprocess
import sys
import threading
from itertools import count
from pathlib import Path

PATIENCE = 90  # seconds; only a server that hangs takes so long


class Client:
    def __init__(self):
        command = [sys.executable, "-m", "symrules", "lsp"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.numbers, self.inbox, self.published = count(1), queue.Queue(), []
        self.uri = self.text = self.version = None
        threading.Thread(target=self._read, daemon=True).start()
        self.request("initialize", capabilities={}, processId=None, rootUri=None)
        self.notify("initialized")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self.process:
            try:
                self._send(id=next(self.numbers), method="shutdown")
                self._send(method="exit")
                assert self.process.wait(PATIENCE) == 0
            finally:
                self.process.kill()

    def _read(self):
        """Anything but the protocol's frames ends the reading, and so fails the next wait."""
        output = self.process.stdout
        while length := re.fullmatch(rb"Content-Length: (\d+)\r\n", output.readline()):
            while output.readline().strip():
                pass
            self.inbox.put(json.loads(output.read(int(length[1]))))
        self.inbox.put(None)

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def _receive(self):
        message = self.inbox.get(timeout=PATIENCE)
        if message.get("method") == "textDocument/publishDiagnostics":
            self.published.append(message["params"])
        return message

    def notify(self, method, **params):
        self._send(method=method, params=params)

    def request(self, method, **params):
        self._send(id=(number := next(self.numbers)), method=method, params=params)
        while (message := self._receive()).get("id") != number:
            pass
        assert "error" not in message, message
        return message["result"]

    def open(self, path, text):
        """Open a file, in the place of the last one."""
        if self.uri:
            self.notify("textDocument/didClose", textDocument={"uri": self.uri})
        self.uri, self.text, self.version = Path(path).resolve().as_uri(), text, next(self.numbers)
        item = {"uri": self.uri, "languageId": "symrules", "version": self.version, "text": text}
        self.notify("textDocument/didOpen", textDocument=item)

    def change(self, text):
        self.text, self.version = text, next(self.numbers)
        item = {"uri": self.uri, "version": self.version}
        self.notify("textDocument/didChange", textDocument=item, contentChanges=[{"text": text}])

    def diagnostics(self, at_least=0):
        """The first list for the present text that is so long."""
        while True:
            for each in self.published:
                if each.get("version") == self.version and len(each["diagnostics"]) >= at_least:
                    return each["diagnostics"]
            self._receive()

    def ask(self, feature, **params):
        return self.request(f"textDocument/{feature}", textDocument={"uri": self.uri}, **params)

    def after(self, words):
        """The position just after some words, in the units of UTF-16."""
        lines = self.text[: self.text.index(words) + len(words)].split("\n")
        return {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le")) // 2}

    def fixes(self, diagnostic):
        context = {"diagnostics": [diagnostic]}
        actions = self.ask("codeAction", range=diagnostic["range"], context=context)
        mending = (action for action in actions if action["diagnostics"] == [diagnostic])
        return [self.edited(*action["edit"]["changes"][self.uri]) for action in mending]

    def edited(self, edit):
        start, end = (self._offset(**edit["range"][side]) for side in ("start", "end"))
        return self.text[:start] + edit["newText"] + self.text[end:]

    def _offset(self, line, character):
        lines = self.text.split("\n")
        part = lines[line].encode("utf-16-le")[: 2 * character].decode("utf-16-le")
        return sum(len(each) + 1 for each in lines[:line]) + len(part)
