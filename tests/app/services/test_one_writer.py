import asyncio

from noria_plugins.airflow.one_writer import OneWriter


def test_writers_take_turns_and_neither_a_reader_nor_a_slow_sender_waits_or_blocks():
    events = []

    async def app(scope, receive, send):
        events.append(f"+{(await receive())['body']}")
        await asyncio.sleep(0)
        events.append(f"-{scope['method']}")

    async def ask(guarded, method, body):
        async def receive():
            return {"body": body or await asyncio.Future()}

        await guarded({"type": "http", "method": method}, receive, None)

    async def crowd():
        guarded = OneWriter(app)
        slow = asyncio.create_task(ask(guarded, "POST", None))
        await asyncio.gather(ask(guarded, "PUT", "a"), ask(guarded, "PATCH", "b"), ask(guarded, "GET", "c"))
        slow.cancel()

    asyncio.run(asyncio.wait_for(crowd(), 60))
    assert events == ["+a", "+c", "-PUT", "-GET", "+b", "-PATCH"]
