import http.client
import json
import socket
import time
from contextlib import ExitStack

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from noria_serving import frames
from tests.serving.models import AGE, ROW


@pytest.fixture
def connection(gateway):
    gateway.publish(churn=(1, {1: "classifier"}))
    with socket.create_connection(("127.0.0.1", gateway.port), timeout=30) as opened:
        yield opened


def request(rows, *more, key="key-churn", size=None):
    body = json.dumps({"rows": rows}).encode()
    lines = ["POST /v1/models/churn/predict HTTP/1.1", "Host: x", f"Authorization: Bearer {key}", *more]
    return "\r\n".join([*lines, f"Content-Length: {size or len(body)}", "", ""]).encode() + body


def response(stream):
    status, headers = int(stream.readline().split()[1]), http.client.parse_headers(stream)
    return status, json.loads(stream.read(int(headers["content-length"]))), headers


def test_pipelined_requests_are_answered_in_order(connection):
    sizes = [1, 2000, 2, 3]
    bad = request([ROW], key="wrong")
    connection.sendall(bad + b"".join(request([ROW] * size) for size in sizes) + bad)
    stream = connection.makefile("rb")
    assert response(stream)[0] == 401
    assert [len(response(stream)[1]["predictions"]) for _ in sizes] == sizes
    assert response(stream)[0] == 401


def test_a_request_that_arrives_byte_by_byte_and_one_that_closes_are_answered(connection):
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    for byte in request([ROW]):
        connection.sendall(bytes([byte]))
    stream = connection.makefile("rb")
    status, first, headers = response(stream)
    assert (status, headers["noria-version"]) == (200, "1")
    connection.sendall(request([ROW], "Connection: close"))
    _, second, headers = response(stream)
    assert (second["predictions"], headers["noria-version"], stream.read()) == (
        first["predictions"],
        "1",
        b"",
    )


def test_a_bad_row_spoils_no_call_that_shares_its_batch(gateway, connection):
    with ExitStack() as stack:
        others = [stack.enter_context(socket.create_connection(connection.getpeername())) for _ in range(20)]
        for number, other in enumerate(others):
            other.sendall(request([ROW | {AGE: "old" if number % 5 == 2 else number * 4}]))
        answers = [response(other.makefile("rb"))[1] for other in others]
    for number, answer in enumerate(answers):
        if number % 5 == 2:
            assert answer["detail"].startswith("Row 1,")
        else:
            assert (
                answer["predictions"]
                == gateway.predict("churn", [ROW | {AGE: number * 4}]).json()["predictions"]
            )


def test_headers_without_end_are_cut_off(connection):
    connection.sendall(b"GET / HTTP/1.1\r\nX: ")
    with pytest.raises(ConnectionError):  # noqa: PT012
        for _ in range(1000):
            connection.sendall(b"x" * 65536)


def test_uploads_in_hand_are_bounded_and_one_that_is_given_up_frees_its_place(small_gateway):
    gateway = small_gateway
    gateway.publish(churn=(1, {1: "classifier"}))
    with ExitStack() as stack:
        for _ in range(4):
            upload = stack.enter_context(socket.create_connection(("127.0.0.1", gateway.port)))
            upload.sendall(request([], size=1 << 20))
        gateway.wait_until(lambda: gateway.status().models["churn"].waiting == 4)
        assert gateway.predict("churn").status_code == 503
    gateway.wait_until(lambda: gateway.status().models["churn"].waiting == 0)
    assert gateway.predict("churn").is_success


@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(st.lists(st.tuples(st.binary(max_size=40), st.binary(max_size=90)), max_size=5), st.integers(1, 70))
def test_frames_are_whole_however_their_bytes_are_cut(parts, step):
    sent = [(frames.CALL, 1, 2, number, *part) for number, part in enumerate(parts)]
    data, reader = b"".join(frames.frame(*each) for each in sent), frames.Reader()
    assert [each for at in range(0, len(data), step) for each in reader.feed(data[at : at + step])] == sent


def test_an_offer_of_http_2_is_declined_and_the_call_answered(connection):
    """Java's client makes it by default."""
    offer, stream = ("Connection: Upgrade, HTTP2-Settings", "Upgrade: h2c"), connection.makefile("rb")
    for size in (1, 2000, 2):
        connection.sendall(request([ROW] * size, *offer))
        assert len(response(stream)[1]["predictions"]) == size


def test_models_that_are_full_of_uploads_leave_room_for_the_calls_of_another(small_gateway):
    gateway, names = small_gateway, ["a", "b", "c", "d"]
    gateway.publish(**dict.fromkeys([*names, "churn"], (1, {1: "classifier"})))
    with ExitStack() as stack:
        for name in names * 4:
            upload = stack.enter_context(socket.create_connection(("127.0.0.1", gateway.port)))
            upload.sendall(request([], size=1 << 20).replace(b"churn", name.encode()))
        gateway.wait_until(lambda: sum(it.waiting for it in gateway.status().models.values()) == 16)
        assert [gateway.predict("churn", [ROW] * rows).status_code for rows in (100, 5000)] == [200, 503]


def test_a_call_that_outlasts_its_model_leaves_nothing_loaded(gateway, connection):
    whole = request([ROW] * 2000)
    connection.sendall(whole[:-1])
    gateway.wait_until(lambda: gateway.status().models["churn"].waiting)
    gateway.publish()
    connection.sendall(whole[-1:])
    assert response(connection.makefile("rb"))[0] == 200
    gateway.wait_until(lambda: not any(lane.models for lane in gateway.status().lanes))


def test_a_head_that_was_seen_before_is_no_request_inside_a_body(connection):
    whole, stream = request([ROW]), connection.makefile("rb")
    for parts in (
        [whole],
        [whole],
        [request([], size=len(whole)).partition(b"{")[0], whole],
        [whole + whole],
    ):
        for part in parts:
            connection.sendall(part)
            time.sleep(0.02)
    assert [response(stream)[0] for _ in range(5)] == [200, 200, 400, 200, 200]
