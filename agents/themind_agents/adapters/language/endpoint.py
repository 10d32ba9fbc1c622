"""Models behind any OpenAI-compatible endpoint."""

import os
from pathlib import Path
from typing import Any

from themind._plumbing.extras import require
from themind_agents.adapters.language.journal import digest
from themind_agents.adapters.language.model import LanguageModel
from themind_agents.adapters.language.replies import CUT_OFF

PREFIX = "openai:"
RETRIES = 5  # the client backs off between them
SHORTEST_SECRET = 8  # local servers take keys such as "x", which are better left in replies


def openai_agent(
    model: str,
    *,
    base_url: str | None = None,
    api_key: str | None = None,
    name: str | None = None,
    concurrency: int = 8,
    history: int = 500,
    journal: str | Path | None = None,
    **options: Any,
) -> LanguageModel:
    """`base_url` and `api_key` default to OPENAI_BASE_URL and OPENAI_API_KEY. `options`, such as
    `temperature`, go into each request for a chat completion."""
    require("language")
    import openai

    base_url = base_url or os.environ.get("OPENAI_BASE_URL") or None
    key = (api_key or os.environ.get("OPENAI_API_KEY", "")).strip()
    if not model:
        raise ValueError(f"name the model, as in {PREFIX}MODEL")
    if not (key or base_url):
        raise ValueError("set OPENAI_API_KEY, or OPENAI_BASE_URL for a server of your own")
    client = openai.OpenAI(base_url=base_url, api_key=key or "none", max_retries=RETRIES)

    def without_key(text: str) -> str:
        return text.replace(key, "[key]") if len(key) >= SHORTEST_SECRET else text

    def ask(prompt: str) -> str:
        messages: Any = [{"role": "user", "content": prompt}]
        try:
            answer = client.chat.completions.create(model=model, messages=messages, **options)
        except openai.OpenAIError as error:
            raise OSError(f"{agent.name} did not answer: {without_key(str(error))[:300]}") from None
        if not getattr(answer, "choices", None):
            raise OSError(f"{agent.name} sent no chat completion; does its address end in /v1?")
        choice = answer.choices[0]
        reply = without_key(choice.message.content or "")
        return reply + CUT_OFF if choice.finish_reason == "length" else reply

    agent = _Endpoint(
        ask, name or PREFIX + model, concurrency=concurrency, history=history, journal=journal
    )
    sampling = {option: value for option, value in options.items() if option != "extra_headers"}
    agent.identity = agent.asked = digest(str(client.base_url), model, sorted(sampling.items()))
    return agent


class _Endpoint(LanguageModel):
    def _call(self, prompt: str) -> str | None:
        return self.ask(prompt)  # its errors are ours, and need no traceback
