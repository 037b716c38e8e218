"""A model on one Ollama server."""

import time
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from typing import Any

from pytest_execugraph import BackendError, BackendOptions, ModelInfo, Reply, Request, Thought
from pytest_execugraph.backends import sampling
from pytest_execugraph.backends.ollama import templates
from pytest_execugraph.backends.ollama.server import OllamaServer
from pytest_execugraph.backends.ollama.stream import Chunk, stream_chat
from pytest_execugraph.backends.prefill import Continuation

_OPEN_SECONDS = 30.0
# The pre-tokenizers that split text as GPT-2 does, with a newline joined to what follows it.
_NEWLINE_STARTS_TOKEN = {"codeshell", "command-r", "gpt-2", "refact", "smollm", "starcoder"}
# These ignore `think: false`, and can only be asked to think less.
_ALWAYS_THINK = {"gptoss", "gpt-oss"}
# An option that a request leaves out comes from the Modelfile. Penalties punish code for using
# a name twice.
_NEUTRAL = {"repeat_penalty": 1.0, "presence_penalty": 0.0, "frequency_penalty": 0.0, "min_p": 0.0}
# Not every release of Ollama knows these, so they are sent only to undo a Modelfile's.
_NEUTRAL_IF_SET = {"typical_p": 1.0, "mirostat": 0}


class OllamaHost:
    """A model on one server. Creating it checks that the model is there, and sets ``info``."""

    def __init__(self, server: OllamaServer, name: str, options: BackendOptions) -> None:
        self._server = server
        self._name = name
        self._timeout = options.timeout
        timeout = min(options.timeout, _OPEN_SECONDS)
        names = {name.lower(), f"{name.lower()}:latest"}
        matches = (model for model in server.models(timeout) if model.name.lower() in names)
        listed = next(matches, None)
        shown = server.request("/api/show", timeout, name)
        if not templates.writes_text(shown):
            raise BackendError(f"{name} cannot write text. Name a chat or coder model.")
        if listed and listed.remote:
            options.say(f"{name} is a cloud model: prompts leave this machine")
        metadata = shown.get("model_info") or {}
        architecture = metadata.get("general.architecture")
        trained_window = metadata.get(f"{architecture}.context_length")
        self.info = ModelInfo(
            context_tokens=min(options.context_tokens, trained_window or options.context_tokens),
            digest=listed.digest if listed else None,
            quantization=(shown.get("details") or {}).get("quantization_level") or None,
        )
        self._think = "low" if architecture in _ALWAYS_THINK and templates.thinks(shown) else False
        in_modelfile = (shown.get("parameters") or "").split()
        self._neutral = _NEUTRAL | {k: v for k, v in _NEUTRAL_IF_SET.items() if k in in_modelfile}
        self._hold_back = metadata.get("tokenizer.ggml.pre") in _NEWLINE_STARTS_TOKEN
        self._client = server.client(options.timeout, streamed=True)
        if templates.must_be_rendered(shown):
            options.status(f"loading {name}")
            rendered = self._render(templates.SAMPLE)
            self._prefills = templates.continues_sample(rendered)
            # Some templates trim a message, and the model then writes the newline again.
            self._hold_back |= not rendered.endswith(templates.SAMPLE.prefill)
        else:
            self._prefills = not templates.closes_last_message(shown)

    def complete(self, request: Request, more: Callable[[str], bool]) -> Reply:
        """Stream one reply, until the server ends it or ``more`` returns False."""
        prefill = request.prefill if self._prefills and request.schema is None else ""
        reply = Continuation(prefill, more, hold_back=self._hold_back)
        tokens, last_token_at = 0, time.monotonic()
        with closing(self._chat(request, reply.sent)) as chunks:
            for chunk in chunks:
                if chunk.text or chunk.thinking:
                    tokens, last_token_at = tokens + 1, time.monotonic()
                elif not chunk.done and time.monotonic() - last_token_at > self._timeout:
                    # The client's timeout is per read, and empty messages would reset it forever.
                    raise self._server.timeout_error(self._timeout)
                wanted = not chunk.thinking or more(Thought(chunk.thinking))
                wanted = wanted and reply.add(chunk.text)
                if chunk.done:
                    return Reply(
                        reply.text,
                        prompt_tokens=chunk.prompt_tokens,
                        completion_tokens=chunk.completion_tokens or tokens,
                        truncated=wanted and chunk.at_limit,
                    )
                if not wanted:
                    return Reply(reply.text, completion_tokens=tokens)
        if not tokens:
            raise self._server.disconnect_error()
        return Reply(reply.text, completion_tokens=tokens, unfinished=True)

    def close(self) -> None:
        self._client.close()

    def _render(self, request: Request) -> str:
        """Return the prompt that the server makes of a request, or "" if it does not tell.

        This loads the model. A fault that is not about the prefill recurs with the first reply.
        """
        chat = self._chat(request, request.prefill, _debug_render_only=True)
        with suppress(BackendError), closing(chat) as chunks:
            return next(chunks, Chunk()).rendered_prompt
        return ""

    def _chat(self, request: Request, prefill: str, **fields: object) -> Generator[Chunk]:
        """Send a request, with any further ``fields``, and yield the chunks of the answer."""
        turns = {"system": request.system, "user": request.prompt, "assistant": prefill}
        body: dict[str, Any] = {
            "model": self._name,
            "messages": [
                {"role": role, "content": text}
                for role, text in turns.items()
                if text or role == "user"
            ],
            "stream": True,
            "think": self._think,
            "options": {
                # Constant, since a change reloads the model.
                "num_ctx": self.info.context_tokens,
                "num_predict": request.max_tokens,
                "seed": sampling.fixed_seed(request.seed),
                "temperature": request.temperature,
                "top_k": sampling.TOP_K,
                "top_p": sampling.TOP_P,
                **self._neutral,
            },
            **fields,
        }
        if request.schema is not None:
            body["format"] = dict(request.schema)
        return stream_chat(self._server, self._client, body, self._timeout)
