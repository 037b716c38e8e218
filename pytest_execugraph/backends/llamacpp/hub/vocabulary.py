"""Converts a Hugging Face tokenizer to the metadata of a GGUF file."""

import json
import re
from pathlib import Path
from typing import Any

import gguf

_BYTE = re.compile(r"<0x[0-9A-F]{2}>")
_LLAMA_3_PATTERN = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


class TokenVocabulary:
    """The tokenizer in a checkpoint's folder. ``config`` is the content of its config.json.

    Raises ``ValueError`` for a tokenizer that llama.cpp would split differently.
    """

    def __init__(self, folder: Path, config: dict[str, Any]) -> None:
        self._config = config
        self._tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
        settings = folder / "tokenizer_config.json"
        self._settings = json.loads(settings.read_bytes()) if settings.exists() else {}
        template = folder / "chat_template.jinja"
        self._template = self._settings.get("chat_template")
        if template.exists():
            self._template = template.read_text("utf-8")
        self._kind, self._splitter = _recognize(self._tokenizer)
        model = self._tokenizer["model"]
        # A merge is written as "a b" or as ["a", "b"].
        self._merges = [m if isinstance(m, str) else " ".join(m) for m in model["merges"]]
        self._added = {token["content"]: token for token in self._tokenizer.get("added_tokens", [])}
        self._ids = model["vocab"] | {text: token["id"] for text, token in self._added.items()}

    def write(self, writer: gguf.GGUFWriter) -> None:
        """Add the tokens, their merges, the special tokens and the chat template to a GGUF file."""
        texts = {number: text for text, number in self._ids.items()}
        tokens = [texts.get(n, f"[PAD{n}]") for n in range(self._config["vocab_size"])]
        writer.add_tokenizer_model(self._kind)
        writer.add_tokenizer_pre(self._splitter)
        writer.add_token_list(tokens)
        writer.add_token_types([self._type(token) for token in tokens])
        if self._kind == "gpt2":
            writer.add_token_merges(self._merges)
        else:
            # llama.cpp merges the pair with the best score first, so ranks become scores.
            ranks: dict[str, int] = {}
            for rank, merge in enumerate(self._merges):
                ranks.setdefault(merge.replace(" ", ""), rank)
            unranked = len(self._merges)
            writer.add_token_scores([-float(ranks.get(token, unranked)) for token in tokens])
        for role in ("bos", "eos", "unk", "pad"):
            if (number := self._special_id(role)) is not None:
                getattr(writer, f"add_{role}_token_id")(number)
        writer.add_add_bos_token(self._settings.get("add_bos_token", self._template_adds_bos()))
        if self._template:
            writer.add_chat_template(self._template)

    def _type(self, token: str) -> gguf.TokenType:
        """Return how llama.cpp is to treat a token."""
        if token not in self._ids:
            return gguf.TokenType.UNUSED
        if token in self._added:
            special = self._added[token].get("special")
            return gguf.TokenType.CONTROL if special else gguf.TokenType.USER_DEFINED
        if self._kind == "llama" and _BYTE.fullmatch(token):
            return gguf.TokenType.BYTE
        return gguf.TokenType.NORMAL

    def _special_id(self, role: str) -> int | None:
        """Return the id of the token with a role such as "bos", or None if there is none."""
        token = self._settings.get(f"{role}_token")
        text = token["content"] if isinstance(token, dict) else token
        number = self._ids.get(text, self._config.get(f"{role}_token_id"))
        return number if isinstance(number, int) and number >= 0 else None

    def _template_adds_bos(self) -> bool:
        """Return True if the tokenizer's post-processor puts a special token before each text."""
        steps = _steps(self._tokenizer.get("post_processor"), "processors")
        return any("SpecialToken" in step["single"][0] for step in steps if step.get("single"))


def _recognize(tokenizer: dict[str, Any]) -> tuple[str, str]:
    """Return llama.cpp's names for the tokenizer's kind, and for how it splits text beforehand."""
    if tokenizer["model"].get("type", "BPE") == "BPE":
        match _steps(tokenizer.get("pre_tokenizer"), "pretokenizers"):
            case [{"type": "Digits", "individual_digits": True}, {"type": "ByteLevel"}]:
                return "gpt2", "smollm"
            case [{"type": "ByteLevel"}]:
                return "gpt2", "gpt-2"
            case [{"pattern": {"Regex": pattern}}, {"type": "ByteLevel"}]:
                if pattern == _LLAMA_3_PATTERN:
                    return "gpt2", "llama-bpe"
            case [] | [{"type": "Metaspace"}] if tokenizer["model"].get("byte_fallback"):
                return "llama", "default"
    raise ValueError("its tokenizer is not that of SmolLM, GPT-2, Llama 2 or Llama 3")


def _steps(stage: dict[str, Any] | None, key: str) -> list[dict[str, Any]]:
    """Return the steps of a tokenizer's stage: it is None, one step, or a list under ``key``."""
    return list(stage.get(key, [stage])) if stage else []
