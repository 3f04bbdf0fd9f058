"""An app on the table: South's choices arrive from elsewhere, and the table waits for them."""

import asyncio

import trickwise


class Remote:
    """Stands for a person at the far end of a connection."""

    def __init__(self) -> None:
        self.questions: asyncio.Queue = asyncio.Queue()
        self.answers: asyncio.Queue = asyncio.Queue()

    async def bid(self, view):
        await self.questions.put(view)
        return await self.answers.get()

    play = bid


async def person(line: Remote) -> None:
    while True:
        view = await line.questions.get()
        await line.answers.put(view.legal[0])


async def main() -> None:
    table, line = trickwise.Table("bridge", seed="lobby"), Remote()
    table.seat("NEW", "sayc+heuristic")
    table.seat("S", line)
    far_end = asyncio.create_task(person(line))
    await table.play_out_async()
    far_end.cancel()
    print(table)


if __name__ == "__main__":
    asyncio.run(main())
