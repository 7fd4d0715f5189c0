import re
import signal
import subprocess
import sys

import httpx2
import pytest

from opinor.server.listener import create_listener


def test_the_command_serves_on_loopback_and_stops_cleanly():
    command = [sys.executable, "-m", "opinor", "serve", "--port", "0", "--max-mb", "0.5", "--statements"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            base_url = re.search(r"http://127\.0\.0\.1:\d+", server.stderr.readline())[0]
            with httpx2.Client(base_url=base_url, timeout=60, trust_env=False) as client:
                assert client.get("/health").json()["max_bytes"] == 500_000
                text = "The port authority said that 4,200 lorries crossed the bridge in March."
                [opinion] = client.post("/extract", json={"text": text}).json()["opinions"]
            assert (opinion["expression"]["text"], opinion["kind"]) == ("said", "statement")
            server.send_signal(signal.SIGINT)
            assert (server.wait(30), server.stderr.read()) == (0, "")
        finally:
            server.kill()


def test_a_port_in_use_is_named(run):
    with create_listener("127.0.0.1", 0) as listener:
        port = listener.getsockname()[1]
        result = run("serve", "--port", port)
    assert result.status == 2
    assert f"port {port}" in result.err


@pytest.mark.parametrize("option", [["--max-mb", "0"], ["--max-waiting", "0"], ["--port", "70000"]])
def test_invalid_options_are_rejected(run, option):
    result = run("serve", *option)
    assert result.status == 2
    assert option[0] in result.err
