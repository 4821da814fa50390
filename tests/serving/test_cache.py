import asyncio

from noria_serving.cache import MAX_SPARE_VERSIONS, VersionCache
from noria_serving.versions import Address
from tests.serving.models import write_model


def test_callers_share_one_load_and_the_least_used_version_leaves(tmp_path):
    folder = write_model(tmp_path)
    addresses = [Address("price", number, folder) for number in range(MAX_SPARE_VERSIONS + 1)]

    async def scenario():
        cache = VersionCache()
        first, twin = await asyncio.gather(cache.get(addresses[0]), cache.get(addresses[0]))
        second = await cache.get(addresses[1])
        for address in (addresses[0], *addresses[2:]):
            await cache.get(address)
        assert first is twin is await cache.get(addresses[0])
        assert second is not await cache.get(addresses[1])

    asyncio.run(scenario())
