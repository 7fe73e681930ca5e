"""A program that speaks the rule protocol, and does whatever each event says."""

import json
import os
import subprocess
import sys
import time  # noqa: F401 - the events use it


def send(**message):
    print(json.dumps(message), flush=True)


def receive():
    return json.loads(sys.stdin.buffer.readline() or sys.exit())


def say(value):
    send(call=call, commands=[{"type": "Say", "text": json.dumps(value)}])


def ask(question, *args):
    send(call=call, ask=question, args=args)
    return receive()


def linger():
    """Start a process that would stay, and give its id."""
    return subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"]).pid


if __name__ == "__main__":
    send(protocol=1, rules=["obey"])
    while request := receive():
        call, pid = request["call"], os.getpid()
        exec(request["event"]["code"])
