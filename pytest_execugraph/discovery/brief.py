"""Fits the ranked material into a model's context."""

from collections.abc import Callable, Iterable

from pytest_execugraph.base.errors import TooLargeError
from pytest_execugraph.base.problem import Problem
from pytest_execugraph.discovery.material import Material, Piece, Rank

# On a CPU, reading a prompt can take longer than writing the answer, and a small model loses the
# task in a long one. So material that is merely useful stops here, however large the window is.
COMFORTABLE_TOKENS = 1_200
_SECTION_TOKENS = 24
_SHORTEST_EXCERPT_TOKENS = 100


class Brief:
    """The start of every prompt about one problem."""

    def __init__(self, problem: Problem, material: Material) -> None:
        self._problem = problem
        self._pieces = sorted(material.pieces, key=lambda piece: piece.rank)
        self._in_opening = material.in_opening
        self.openings = material.openings
        self.preamble = material.preamble
        self.test_literals = material.test_literals

    @property
    def task(self) -> str:
        return self._join(piece for piece in self._pieces if piece.rank == Rank.TASK)

    def render(self, tokens: int, count: Callable[[str], int], *, opened: bool = False) -> str:
        """The task, and as much of the rest as fits in ``tokens``, best first.

        For a reply that is ``opened`` with the task, that is left out.
        """
        used = count(self.task)
        if used > tokens:
            raise TooLargeError(
                f"the stubs alone take {used:,} tokens, and the model's context has room for"
                f" {max(tokens, 0):,}. Select fewer tests, or raise synth_context_tokens"
            )
        chosen = [piece for piece in self._pieces if piece.rank == Rank.TASK]
        sections = {piece.section for piece in chosen}
        places = {header.place for piece in chosen for header in piece.within}
        texts = {(piece.place, piece.text) for piece in chosen}
        files_left = sum(piece.rank == Rank.ASKED_FOR for piece in self._pieces)
        comfortable = min(tokens, used + COMFORTABLE_TOKENS)
        for piece in self._pieces[len(chosen) :]:
            if (piece.place, piece.text) in texts:
                continue
            headers = [header.text for header in piece.within if header.place not in places]
            frame = (
                count("\n".join(headers)) + 2 + _SECTION_TOKENS * (piece.section not in sections)
            )
            if piece.rank == Rank.ASKED_FOR:
                room = (tokens - used) * 3 // (4 * files_left) - frame
                files_left -= 1
                piece = _excerpt(piece, room, count)
            cost = frame + count(piece.text)
            if piece.rank == Rank.ASKED_FOR:
                comfortable = min(tokens, comfortable + cost)
            if used + cost <= (tokens if piece.rank <= Rank.ASKED_FOR else comfortable):
                used += cost
                chosen.append(piece)
                sections.add(piece.section)
                texts.add((piece.place, piece.text))
                places.update(header.place for header in piece.within)
        return self._join(p for p in chosen if not (opened and p in self._in_opening))

    def _join(self, pieces: Iterable[Piece]) -> str:
        sections: dict[str, dict[tuple[str, int], str]] = {}
        for piece in pieces:
            placed = sections.setdefault(piece.section, {})
            for header in piece.within:
                placed.setdefault(header.place, header.text)
            placed[piece.place] = piece.text
        # The task comes last but for its tests, which is where a small model looks.
        order = sorted(sections, key=lambda title: (title == "Tests", title.startswith("Module")))
        parts = [_block(title, sections[title]) for title in order]
        for module in self._problem.modules:
            if missing := [f"`{t.name}`" for t in module.targets if t.kind == "missing"]:
                parts.append(f"Module `{module.name}` does not define {', '.join(missing)} yet.")
        return "\n\n".join(parts)


def _block(title: str, placed: dict[tuple[str, int], str]) -> str:
    text = ""
    for place in sorted(placed):
        piece = placed[place]
        gap = "\n" in piece or piece.lstrip().startswith(("def ", "class "))
        text += f"\n\n{piece}" if gap and not text.endswith(":") else f"\n{piece}"
    fence = "````" if "```" in text else "```"
    language = "" if title.startswith("File") else "python"
    return f"{title}:\n{fence}{language}\n{text.lstrip(chr(10))}\n{fence}"


def _excerpt(piece: Piece, tokens: int, count: Callable[[str], int]) -> Piece:
    text = piece.text[: max(tokens, 0) * 8]
    while text and count(text) > max(tokens, _SHORTEST_EXCERPT_TOKENS):
        text = text[: len(text) * 9 // 10]
    if len(text) == len(piece.text):
        return piece
    return Piece(piece.section, piece.place, piece.rank, f"{text}\n[the rest is cut]")
