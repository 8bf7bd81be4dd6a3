"""The real Pi in RPC mode, driven as its user would."""

import json
import subprocess
import threading
from itertools import count
from queue import Queue

from tests.support.waiting import is_gone

SECONDS = 120


class Pi:
    def __init__(self, argv, cwd, env, model):
        self.model = model
        self.events = []
        self.consents = []  # the answers to the next dialogs; without one, no
        self._ids = count()
        self._incoming = Queue()
        self._log = (cwd.parent / f"pi-{id(self)}.log").open("w+")
        self.process = subprocess.Popen(
            argv, cwd=cwd, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log
        )
        threading.Thread(target=self._listen, daemon=True).start()

    def prompt(self, *script, message="Go on."):
        """One prompt, to which the model gives these replies. Returns the last request."""
        self.begin(*script, message=message)
        return self.finish()

    def begin(self, *script, message="Go on."):
        self.model.script.extend(script)
        self._start = len(self.events)
        self.send("prompt", message=message)

    def finish(self):
        self.until(lambda event: event["type"] == "agent_settled", self._start)
        return self.model.requests[-1]

    def use(self, *calls):
        """What the model receives for these tool calls, made one after the other."""
        return self.prompt(*calls).results()[-len(calls) :]

    def command(self, line):
        """What a slash command shows."""
        start = len(self.events)
        self.send("prompt", message=line)
        return "\n".join(self.shown(start))

    def send(self, kind, **fields):
        number, start = str(next(self._ids)), len(self.events)
        self._write({"id": number, "type": kind, **fields})
        reply = self.until(lambda e: e["type"] == "response" and e.get("id") == number, start)
        assert reply["success"], reply
        return reply.get("data")

    def until(self, wanted, start=0):
        for event in self.events[start:]:
            if wanted(event):
                return event
        while True:
            event = self._incoming.get(timeout=SECONDS)
            assert event, f"Pi has gone: {self.stderr()}"
            self.events.append(event)
            assert event["type"] != "extension_error", event
            if event.get("method") == "confirm":
                yes = self.consents.pop(0) if self.consents else False
                self._write({"type": "extension_ui_response", "id": event["id"], "confirmed": yes})
            if wanted(event):
                return event

    def shown(self, start=0):
        """The notices and visible messages that the user has seen."""
        seen = []
        for event in self.events[start:]:
            if event.get("method") == "notify":
                seen.append(event["message"])
            elif event["type"] == "message_end" and event["message"].get("display"):
                seen.append(event["message"]["content"])
        return seen

    def questions(self):
        return [event["message"] for event in self.events if event.get("method") == "confirm"]

    def ended(self):
        """Each tool's last result, as Pi has it."""
        return {e["toolName"]: e for e in self.events if e["type"] == "tool_execution_end"}

    def descendants(self, word=""):
        """The ids of the processes below Pi whose command line holds the word."""
        listing = subprocess.check_output(["ps", "-Awwo", "pid=,ppid=,args="], text=True)
        rows = [line.split(None, 2) for line in listing.splitlines()]
        family = {str(self.process.pid): ""}
        while new := {pid: args for pid, up, args in rows if up in family and pid not in family}:
            family |= new
        return [int(pid) for pid, args in family.items() if args and word in args]

    def stderr(self):
        self._log.seek(0)
        return self._log.read()

    def close(self):
        """Quit, and see that nothing is left running."""
        if self._log.closed:
            return
        family = self.descendants()
        self.process.stdin.close()
        try:
            self.process.wait(SECONDS)
        finally:
            self.process.kill()
            self._log.close()
        assert [pid for pid in family if not is_gone(pid)] == []

    def _write(self, value):
        self.process.stdin.write(json.dumps(value).encode() + b"\n")
        self.process.stdin.flush()

    def _listen(self):
        with self.process.stdout as lines:
            for line in lines:
                self._incoming.put(json.loads(line))
        self._incoming.put(None)
