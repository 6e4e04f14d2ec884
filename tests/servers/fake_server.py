"""A language server that misbehaves as its first argument says. It logs to its second."""

import json
import os
import subprocess
import sys
import time

mode, log = sys.argv[1:3]


def note(**fields):
    with open(log, "a") as file:
        file.write(json.dumps(fields) + "\n")


def send(**message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
    sys.stdout.buffer.flush()


def messages():
    while header := sys.stdin.buffer.readline():
        sys.stdin.buffer.readline()
        yield json.loads(sys.stdin.buffer.read(int(header.split(b":")[1])))


def echo(params):
    """The site itself, so that a test can see the position survive both conversions."""
    position = params["position"]
    return {"uri": params["textDocument"]["uri"], "range": {"start": position, "end": position}}


child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"], stdout=2)
note(pids=[os.getpid(), child.pid], cwd=os.getcwd(), environment=dict(os.environ))
if mode == "deaf":
    time.sleep(120)
if mode == "babbling":
    print("Welcome to the server!", flush=True)
asked = 0
for message in messages():
    if message.get("method") == "initialize":
        if mode == "refusing":
            send(id=message["id"], error={"code": -32603, "message": "no licence"})
        else:
            send(id=message["id"], result={"capabilities": {}})
    elif message.get("method") == "textDocument/definition":
        asked += 1
        if mode == "aliasing":  # each name is defined on the first line, where it cannot be asked
            if message["params"]["position"]["line"] == 0:
                sys.exit("out of cheese")
            start = {"line": 0, "character": 4}
            send(id=message["id"], result=echo(message["params"] | {"position": start}))
        elif mode == "crashing" and asked > 2:
            sys.exit("out of cheese")
        elif mode == "stalling" and asked > 2:
            time.sleep(120)
        elif mode == "nonsense":
            send(id=message["id"], result=[{"uri": 7}])
        elif mode == "erring":
            send(id=message["id"], error={"code": -32603, "message": "no package metadata"})
        elif mode == "unable":
            send(id=message["id"], error={"code": -32601, "message": "no such method"})
        elif mode == "busy" and asked == 1:
            send(id=message["id"], error={"code": -32801, "message": "content modified"})
        else:
            send(id=message["id"], result=echo(message["params"]))
time.sleep(120)  # like the real ones that outlive their input
