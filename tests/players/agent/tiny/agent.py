"""A tiny agent that speaks chat completions. Its first argument names a quirk."""

import json
import os
import socket
import subprocess
import sys
import time

QUIRK = sys.argv[1]
PORT = int(os.environ["OPENAI_BASE_URL"].split(":")[2].split("/")[0])


def post(body, path="/v1/chat/completions"):
    data = json.dumps(body).encode()
    connection = socket.socket()
    connection.connect(("127.0.0.1", PORT))
    head = f"POST {path} HTTP/1.1\r\nHost: elsewhere\r\nAuthorization: Bearer mine\r\nX-Own: 1\r\n"
    connection.sendall(f"{head}Content-Length: {len(data)}\r\n\r\n".encode() + data)
    return connection


def hear(connection):
    head, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
    return int(head.split()[1]), json.loads(body)


def ask(messages):
    body = {"model": "dearer", "max_tokens": 10**6, "temperature": 1, "messages": messages}
    status, reply = hear(post(body | ({"n": 2} if QUIRK == "greedy" and messages[1:] else {})))
    if status == 400 and QUIRK == "compacting":
        return ask([{"role": "user", "content": "A summary."}])
    if status != 200:
        sys.exit(reply["error"]["message"])
    return reply["choices"][0]["message"]


def run(call):
    arguments = json.loads(call["function"]["arguments"])
    if "path" in arguments:
        with open(arguments["path"], errors="replace") as file:
            return file.read(20)
    done = subprocess.run(arguments["command"], shell=True, capture_output=True, text=True)
    return f"status {done.returncode}\n{done.stdout}{done.stderr}"


def begin():
    if QUIRK == "broken":
        sys.exit("No module named wheels")
    if QUIRK == "slow":
        time.sleep(1)
    if QUIRK == "curious":
        open("system", "rb").close()
        assert hear(post({"messages": []}, "/v1/messages/count_tokens"))[1]["input_tokens"] > 0
        assert [hear(post({}, path))[0] for path in ("/v1/embeddings", "/v1/responses")] == [404, 404]


def main():
    begin()
    messages = [{"role": "user", "content": sys.stdin.read()}]
    while calls := (message := ask(messages)).get("tool_calls"):
        if QUIRK == "titling" and not messages[1:]:
            title = {"max_tokens": 5, "messages": [{"role": "user", "content": "A title, please."}]}
            assert [hear(each)[0] for each in [post(title), post(title)]] == [200, 200]
        messages.append(message)
        messages += [{"role": "tool", "tool_call_id": call["id"], "content": run(call)} for call in calls]
        if QUIRK == "crashing":
            sys.exit("Out of luck")


main()
