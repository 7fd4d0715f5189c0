"""The HTTP API, on a real port."""

import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import httpx2
import pytest

TEXT = "Ines Varga criticized the toll. The port authority said that 4,200 lorries crossed the bridge."
LONG_TEXT = " ".join(f"Boat {number} left the port." for number in range(1100))


def wait_until(condition):
    for _ in range(1500):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("The condition was still false at the timeout.")


def wait_for_queue_length(client, expected):
    wait_until(lambda: client.get("/health").json()["waiting"] == expected)


def open_upload(client, content_length):
    """Connect to the client's server, and send only the headers of a request."""
    connection = socket.create_connection((client.base_url.host, client.base_url.port), timeout=30)
    headers = "POST /extract HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    connection.sendall(f"{headers}Content-Length: {content_length}\r\n\r\n".encode())
    return connection


def test_extract_returns_the_same_record_as_the_library(start_server, extractor):
    client = start_server()
    record = client.post("/extract", json={"text": TEXT}).json()
    assert record == extractor(TEXT).to_dict()
    assert record["opinions"][0]["holder"] == "Ines Varga"
    body = {"text": "😀 \ud800 Fishermen oppose the toll.", "id": 7, "meta": {"date": "2026-03-02"}}
    response = client.post("/extract", content=json.dumps(body), headers={"Content-Type": "application/json"})
    assert response.json() == extractor(body["text"]).to_dict() | {"id": "7", "meta": body["meta"]}


def test_a_failed_text_does_not_stop_the_others(start_server):
    client = start_server()
    texts = [TEXT, {"id": "b", "text": "Unreadable."}, ""]
    documents = client.post("/extract/batch", json={"texts": texts}).json()["documents"]
    outcomes = [(document["id"], bool(document["opinions"]), bool(document["error"])) for document in documents]
    assert outcomes == [("1", True, False), ("b", False, True), ("3", False, False)]
    assert client.post("/extract/batch", json={"texts": []}).json() == {"documents": []}
    assert client.post("/extract", json={"text": "Unreadable."}).status_code == 422
    broken = client.post("/extract", json={"text": "Broken."})
    assert (broken.status_code, broken.json()) == (500, {"detail": "The model is corrupt."})
    assert client.post("/extract", json={"text": TEXT}).status_code == 200


def test_batched_requests_keep_their_own_texts_and_options(start_server, blocking_scorer, extractor):
    client = start_server()
    options = [{}, {"statements": True}, {"min_confidence": 1.0}]
    bodies = [
        {"texts": [f"{TEXT} Boat {number} left."] * (number % 4), **options[number % 3]} for number in range(1, 20)
    ]
    blocking_scorer.unblocked.clear()
    with ThreadPoolExecutor(20) as pool:
        pool.submit(client.post, "/extract", json={"text": TEXT})
        assert blocking_scorer.was_called.wait(30)
        responses = [pool.submit(client.post, "/extract/batch", json=body) for body in bodies]
        wait_for_queue_length(client, len(bodies))
        blocking_scorer.unblocked.set()
    for body, response in zip(bodies, responses, strict=True):
        texts = body.pop("texts")
        assert response.result().json()["documents"] == [
            document.to_dict() for document in replace(extractor, **body).pipe(texts)
        ]


@pytest.mark.parametrize("limits", [{"max_waiting": 2}, {"max_bytes": 2 * len(TEXT) + 50}])
def test_overload_is_rejected_immediately_and_accepted_requests_complete(start_server, blocking_scorer, limits):
    client = start_server(**limits)
    blocking_scorer.unblocked.clear()
    with ThreadPoolExecutor(3) as pool:
        accepted = [pool.submit(client.post, "/extract", json={"text": TEXT})]
        assert blocking_scorer.was_called.wait(30)
        accepted += [pool.submit(client.post, "/extract", json={"text": TEXT}) for _ in range(2)]
        wait_for_queue_length(client, 2)
        rejected = client.post("/extract", json={"text": TEXT})
        blocking_scorer.unblocked.set()
    assert (rejected.status_code, rejected.headers["Retry-After"]) == (503, "1")
    assert "queue is full" in rejected.json()["detail"]
    assert [response.result().status_code for response in accepted] == [200] * 3
    assert client.post("/extract", json={"text": TEXT}).status_code == 200


def test_disconnected_client_is_removed_from_the_queue(start_server, blocking_scorer):
    client = start_server()
    blocking_scorer.unblocked.clear()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(client.post, "/extract", json={"text": "First."})
        assert blocking_scorer.was_called.wait(30)
        with pytest.raises(httpx2.ReadTimeout):
            client.post("/extract", json={"text": "Abandoned."}, timeout=httpx2.Timeout(30, read=0.3))
        wait_for_queue_length(client, 0)
        blocking_scorer.unblocked.set()
    client.post("/extract", json={"text": "Last."})
    assert blocking_scorer.batches == [["First."], ["Last."]]


@pytest.mark.parametrize("chunked", [False, True])
def test_the_size_limit_is_stated_and_exact(start_server, chunked):
    client = start_server(max_bytes=2000)

    def send_body(size):
        body = b'{"text": "Calm."}'.ljust(size)
        content = (body[offset : offset + 900] for offset in range(0, size, 900)) if chunked else body
        return client.post("/extract", content=content, headers={"Content-Type": "application/json"})

    assert send_body(2000).status_code == 200
    assert send_body(3_000_000).status_code == 413  # an error response, not a connection reset
    rejected = send_body(2001)
    assert ("Content-Length" in rejected.request.headers) != chunked
    assert rejected.status_code == 413
    assert all("2,000 bytes" in response.text for response in (rejected, client.get("/"), client.get("/openapi.json")))
    assert client.get("/health").json()["max_bytes"] == 2000


def test_invalid_request_gets_an_actionable_message(start_server):
    client = start_server()
    json_headers = {"Content-Type": "application/json"}
    for path, request, message in [
        ("/extract", {"json": {"texts": [TEXT]}}, "/extract/batch"),
        ("/extract", {"json": {"text": TEXT, "min_confidence": 80}}, "min_confidence"),
        ("/extract", {"json": {"text": TEXT, "statement": True}}, "body.statement"),
        ("/extract", {"content": '{"text": "Calm."}'}, "Content-Type: application/json"),
        ("/extract", {"content": '{"text": ', "headers": json_headers}, "not JSON"),
        ("/extract", {"content": '{"text": "café"}'.encode("cp1252"), "headers": json_headers}, "Send JSON in UTF-8"),
        ("/extract/batch", {"json": {"texts": [TEXT, None]}}, "texts.1"),
        ("/extract/batch", {"json": {"texts": [""] * 10_001}}, "at most 10000"),
    ]:
        response = client.post(path, **request)
        assert response.status_code == 422
        assert message in response.json()["detail"]
        assert TEXT not in response.text


def test_openapi_describes_the_responses(start_server):
    client = start_server()
    description = client.get("/openapi.json").json()
    assert set(description["paths"]) == {"/extract", "/extract/batch", "/health"}
    assert set(description["paths"]["/extract"]["post"]["responses"]) == {"200", "413", "422", "503"}
    record = client.post("/extract", json={"text": "Fishermen oppose the toll."}).json()
    opinion = record["opinions"][0]
    examples = {"Document": record, "Opinion": opinion, "Span": opinion["expression"], "Target": opinion["targets"][0]}
    for name, example in examples.items():
        properties = description["components"]["schemas"][f"{name}Record"]["properties"]
        assert example.keys() == properties.keys()
        assert all(field["description"] for field in properties.values())


def test_author_option_is_passed_to_the_extractor_in_meta(start_server, extractor):
    client = start_server()
    text = "I strongly oppose the toll."
    record = client.post("/extract", json={"text": text, "author": "Mara Voss"}).json()
    assert (record["opinions"][0]["holder"], record["opinions"][0]["by_author"]) == ("Mara Voss", True)
    texts = [text, {"text": text, "author": "Piers Lund"}, {"text": text, "meta": {"author": "Ines Varga"}}]
    documents = client.post("/extract/batch", json={"texts": texts, "author": "Mara Voss"}).json()["documents"]
    assert [document["meta"]["author"] for document in documents] == ["Mara Voss", "Piers Lund", "Ines Varga"]


@pytest.mark.parametrize(("author_column", "key"), [(None, "byline"), (None, "Author"), ("respondent", "respondent")])
def test_the_author_of_a_batch_applies_only_to_texts_that_name_none(start_server, author_column, key):
    text = "I strongly oppose the toll."
    texts = [text, {"text": text, "meta": {key: "Ines Varga"}}, {"text": text, "author": "Piers Lund"}]
    response = start_server(author_column).post("/extract/batch", json={"texts": texts, "author": "Mara Voss"})
    holders = [document["opinions"][0]["holder"] for document in response.json()["documents"]]
    assert holders == ["Mara Voss", "Ines Varga", "Piers Lund"]


def test_judgments_option_overrides_the_servers_default(start_server, blocking_scorer):
    def propose_judgments(sentences):
        return [
            replace(candidates, expressions=[span._replace(kind="judgment") for span in candidates.expressions])
            for candidates in blocking_scorer.scorer.propose_candidates(sentences)
        ]

    blocking_scorer.propose_candidates = propose_judgments
    client = start_server()
    for options, expected in [({}, {"judgment"}), ({"judgments": False}, set())]:
        rows = client.post("/extract", json={"text": "Fishermen oppose the toll.", **options}).json()["opinions"]
        assert {row["kind"] for row in rows} == expected


@pytest.mark.parametrize("texts", [[LONG_TEXT], LONG_TEXT.split("Boat")[1:]], ids=["one long text", "many texts"])
def test_long_requests_are_interleaved_by_batch(start_server, blocking_scorer, extractor, texts):
    client = start_server()
    blocking_scorer.unblocked.clear()
    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(client.post, "/extract/batch", json={"texts": [*texts, TEXT]})
        assert blocking_scorer.was_called.wait(30)
        second = pool.submit(client.post, "/extract", json={"text": "Second.".ljust(11_000)})
        wait_for_queue_length(client, 1)
        blocking_scorer.unblocked.set()
    assert second.result().status_code == 200
    assert blocking_scorer.batches.index(["Second."]) == 1 < len(blocking_scorer.batches) - 1
    assert first.result().json()["documents"] == [document.to_dict() for document in extractor.pipe([*texts, TEXT])]


def test_short_request_completes_during_a_step_of_a_long_one(start_server, blocking_scorer, extractor):
    client = start_server()
    blocking_scorer.unblocked.clear()
    with ThreadPoolExecutor(1) as pool:
        long_request = pool.submit(client.post, "/extract", json={"text": LONG_TEXT})
        assert blocking_scorer.was_called.wait(30)
        # Only the call in progress stays blocked.
        blocking_scorer.propose_candidates = extractor.scorer.propose_candidates
        assert client.post("/extract", json={"text": TEXT}).json() == extractor(TEXT).to_dict()
        assert not long_request.done()
        blocking_scorer.unblocked.set()
    assert long_request.result().status_code == 200


def test_started_job_is_dropped_when_its_client_disconnects(start_server, blocking_scorer):
    client = start_server()
    blocking_scorer.unblocked.clear()
    body = json.dumps({"text": LONG_TEXT}).encode()
    with open_upload(client, len(body)) as connection:
        connection.sendall(body)
        assert blocking_scorer.was_called.wait(30)
    wait_until(lambda: not client.server.server_state.tasks)
    blocking_scorer.unblocked.set()
    for _ in range(2):
        client.post("/extract", json={"text": "Next.".ljust(11_000)})  # long enough to share the dropped job's thread
    assert blocking_scorer.batches[1:] == [["Next."], ["Next."]]


def test_failure_in_a_long_text_is_reported_as_in_a_short_one(start_server):
    client = start_server()
    texts = [f"Unreadable. {LONG_TEXT}", "Unreadable.", "Calm."]
    errors = [record["error"] for record in client.post("/extract/batch", json={"texts": texts}).json()["documents"]]
    assert errors == ["ValueError: simulated scoring failure"] * 2 + [None]
    assert client.post("/extract", json={"text": f"Broken. {LONG_TEXT}"}).status_code == 500


def test_shutdown_aborts_a_stalled_upload_and_completes_an_accepted_request(start_server, blocking_scorer):
    client = start_server()
    blocking_scorer.unblocked.clear()
    with ThreadPoolExecutor(1) as pool, open_upload(client, 1000) as stalled:
        stalled.sendall(b'{"text": "')
        accepted = pool.submit(client.post, "/extract", json={"text": TEXT})
        assert blocking_scorer.was_called.wait(30)
        wait_until(lambda: len(client.server.server_state.tasks) == 2)
        client.server.should_exit = True
        assert stalled.recv(1) == b""
        blocking_scorer.unblocked.set()
        assert accepted.result().status_code == 200
        client.server_future.result(30)
