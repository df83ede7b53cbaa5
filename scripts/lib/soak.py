"""Keeps a compiled HTTP server under a steady mix of good and bad clients, and watches its memory and descriptors."""

import http.client
import itertools
import json
import os
import re
import socket
import statistics
import struct
import subprocess
import time
from pathlib import Path

import project

SERVER = project.TEST_FILES / "limits" / "programs" / "server.mjs"
HOST = "127.0.0.1"
ROUNDS_PER_SECOND = 20
# The median of the last third may exceed that of the middle third by this much. The first third warms up.
MAX_GROWTH_MEGABYTES = 2
# Each connection that is left to time out is given this long.
SETTLING_SECONDS = 5

# What a client sends before it resets the connection.
ABANDONED = [
    b"",
    b"GET / HT",
    b"POST /sum HTTP/1.1\r\nHost: h\r\nContent-Length: 100\r\n\r\n[1,",
    b"GET /file HTTP/1.1\r\nHost: h\r\n\r\n",
    b"GET /later HTTP/1.1\r\nHost: h\r\n\r\n",
    b"GET / HTTP/1.1\r\nBig: " + b"x" * 70000,
    b"\0\0\0",
]


def one_round(port: int, number: int, stalled: list[socket.socket]) -> int:
    """Returns the number of requests that were answered."""
    connection = http.client.HTTPConnection(HOST, port, timeout=30)
    exchanges = [("GET", "/file", None, SERVER.read_bytes()), ("GET", "/later", None, b"later")]
    for index in range(10):
        # Keys and headers that never repeat would fill any table that keeps them.
        key = f"k{number}x{index}"
        exchanges.append(("POST", "/sum", json.dumps({key: [number, index]}), f"{key}={number + index}".encode()))
        exchanges.append(("GET", f"/{key}", None, f"GET /{key}".encode()))
    for method, path, body, expected in exchanges:
        connection.request(method, path, body, {f"x-round-{number}": path})
        if (answer := connection.getresponse().read()) != expected:
            raise project.ProgramError(f"{method} {path} was answered with {answer[:200]}")
    connection.close()

    with socket.create_connection((HOST, port)) as rude:
        rude.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        rude.sendall(ABANDONED[number % len(ABANDONED)])
    if number % ROUNDS_PER_SECOND == 0:
        stalled.append(socket.create_connection((HOST, port)))
        stalled[-1].sendall(b"GET / HTTP/1.1\r\nHost:")
        # The server has given up on this one by now.
        if len(stalled) > SETTLING_SECONDS:
            stalled.pop(0).close()
    return len(exchanges)


def resident_megabytes(pid: int) -> float:
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def descriptors(pid: int) -> int:
    return len(os.listdir(f"/proc/{pid}/fd"))


def run(seconds: int, scratch: Path) -> tuple[str, list[str]]:
    """Returns the figures, and what is wrong with them."""
    executable = project.compile_program(os.environ["INGOT"], SERVER, scratch / "server")
    stalled: list[socket.socket] = []
    with subprocess.Popen([executable, SERVER], stdout=subprocess.PIPE, env=project.program_environment()) as server:
        try:
            port = int(server.stdout.readline())
            before, start, answered, samples = descriptors(server.pid), time.monotonic(), 0, []
            for number in itertools.takewhile(lambda _: time.monotonic() - start < seconds, itertools.count()):
                time.sleep(max(0, start + number / ROUNDS_PER_SECOND - time.monotonic()))
                answered += one_round(port, number, stalled)
                samples.append(resident_megabytes(server.pid))
            # The stalled clients stay, so it is the server that must close their connections.
            time.sleep(SETTLING_SECONDS)
            after = descriptors(server.pid)
        finally:
            server.kill()
            for client in stalled:
                client.close()
    third = len(samples) // 3
    early, middle, late = (statistics.median(samples[third * index :][:third]) for index in range(3))
    figures = f"{answered} requests; {early:.1f}, {middle:.1f}, {late:.1f} MiB; {before} descriptors, then {after}"
    return figures, ["memory grows"] * (late > middle + MAX_GROWTH_MEGABYTES) + ["descriptors leak"] * (after > before)
