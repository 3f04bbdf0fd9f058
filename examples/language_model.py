"""Seats a language model behind an OpenAI-style endpoint. It needs `pip install aiohttp`.

trickwise match examples/language_model.py,url=http://localhost:8000/v1,model=NAME sayc --boards 20

Any key is read from API_KEY, since a parameter would be stored with the results.
"""

import asyncio
import os
import re

import aiohttp

from trickwise.robots import BridgeRobot

ASKING = "\nThink briefly if you like, and end with your choice alone on the last line."
TRIES = 2
PAUSES = 1, 2  # The seconds to wait after each time that the service is busy.


class LanguageModel(BridgeRobot):
    """Bids by asking a model. Add `play = bid` to have it play the cards too."""

    concurrency = 8  # Or add ,concurrency=N to its name.

    def __init__(self, url: str, model: str) -> None:
        self.url, self.model = f"{url.rstrip('/')}/chat/completions", model

    async def bid(self, view):
        messages = [{"role": "user", "content": view.text() + ASKING}]
        for tries in range(1, TRIES + 1):
            reply = await self.ask(messages)
            view.note(tries=tries, reply=reply[-120:])
            if action := choice_in(reply, view):
                return action
            correction = f"Answer with just one of: {', '.join(view.legal)}"
            messages.append({"role": "assistant", "content": reply})
            messages.append({"role": "user", "content": correction})
        view.note(gave_up=True)  # `why --by gave_up` then says what that cost.
        return view.legal[0]

    async def ask(self, messages):
        key = os.environ.get("API_KEY")
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        request = {"model": self.model, "messages": messages, "temperature": 0}
        pauses = list(PAUSES)
        while True:
            async with aiohttp.request("POST", self.url, json=request, headers=headers) as response:
                if not (pauses and response.status in (429, 503)):
                    response.raise_for_status()
                    return (await response.json())["choices"][0]["message"]["content"] or ""
            await asyncio.sleep(pauses.pop(0))


def choice_in(reply, view):
    """The last legal action on the reply's last line. Earlier ones may be what it ruled out."""
    last_line = re.sub(r"\(.*?\)", "", reply.strip("` \n").rpartition("\n")[2])  # Less any aside.
    words = re.findall(r"\d NT|[\w♠♥♦♣]+", last_line)
    return next((word for word in reversed(words) if word in view.legal), None)
