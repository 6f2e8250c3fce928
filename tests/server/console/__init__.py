"""A package, so that Playwright stops with its last test: its event loop would break `asyncio.run`."""
