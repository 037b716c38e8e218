"""How likely the targets' bodies are to need each of the project's definitions.

Evidence comes from the stubs' own words, their modules and their tests. It then spreads outwards
along types: to base classes, to related models in both directions, to what a function takes,
returns and raises. The weights were set on the tuning half of ``suites/webapps``.
"""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import count

from pytest_execugraph.prompts.facts import ProblemFacts
from pytest_execugraph.prompts.summaries import is_large
from pytest_execugraph.source.headers import annotation_names, is_route
from pytest_execugraph.source.module import Definition, SourceModule, walk
from pytest_execugraph.source.type_graph import TypeGraph
from pytest_execugraph.source.words import stems

# The weight of each kind of evidence that a definition is needed.
_IN_HEADER = 0.95  # in a target's annotations or decorators, or a class around it
_NAMED = 0.9  # a docstring spells its name
_UNUSED = 0.9  # the module imports or defines it, and no finished code uses it
_IMPORTED = 0.4
_ALL_WORDS_MATCH = 0.6  # as `add_comment` does "Add the body as a comment"
_FIELD_MATCHES = 0.3  # the share of a field's evidence that counts for its class
_FIELDS_COUNTED = 4
_IN_TEST = 0.5
_IN_FIXTURE = 0.25
_USED_BY_NEIGHBOUR = 0.3
_REFERENCED = 0.1  # the most that being used all over the project gives
# The share of its score that a definition passes on.
_TO_BASE = 0.8
_TO_VALUE = 0.9  # from a variable or a type alias to its class
_TO_RELATED = 0.5
_TO_MEMBER = 0.7
_TO_USER = 0.2  # from a class to other code that uses it
# What is left of a score if the definition is unlikely to be called from the targets.
_UNLIKELY = 0.3
_FAR = 0.3
_LISTED = 0.6

_IDENTIFIER = re.compile(r"[^\W\d]\w+")
CONSTRUCTORS = ("__init__", "__post_init__")


@lru_cache(maxsize=1)  # Several sections ask about one problem.
def relevance_for(facts: ProblemFacts) -> "Relevance":
    return Relevance(facts)


class Relevance:
    """Scores from 0 to 1 for the definitions around one problem.

    Attributes:
        scores: By definition. One that nothing connects to the problem is left out.
        uses: How many of the near modules use each definition. Tests do not count.
        gained: The attributes that each model gains from other models' relations.
    """

    def __init__(self, facts: ProblemFacts) -> None:
        self._facts = facts
        self._names = facts.scan.names
        modules = facts.neighbourhood
        self._homes, self._near = set(modules.homes), set(modules.near)
        self._targets = list(facts.definitions.values())
        self._task = " ".join([*(t.name for t in facts.problem.targets), *self._task_texts()])
        self._task_stems = stems(self._task)
        self._task_names = set(_IDENTIFIER.findall(self._task))
        self._tests = self._visible_test_code()
        self._test_names = self._names_in_tests()

        self._graph = TypeGraph(self._names, modules)
        self.gained = self._graph.gained
        self.uses = Counter(each for m in modules.near for each in self._used_by(m.definitions))
        self.scores = self._spread(self._evidence())
        for owner in [each for each in self.scores if each.kind == "class" and not each.parent]:
            self._score_members(owner)

    def of_name(self, name: str) -> float:
        """Return how strongly the task and the tests suggest a name, whatever it stands for."""
        own = stems(name)
        share = len(own & self._task_stems) / len(own) if own else 0.0
        # "the refund" in a docstring is a word like any other, but `MAX_LOANS` is a name.
        is_named = name in self._task_names and not (name.isalpha() and name.islower())
        in_tests = name in self._test_names
        return _either(_ALL_WORDS_MATCH * share**1.5, _NAMED * is_named, _IN_TEST * in_tests)

    def _task_texts(self) -> Iterator[str]:
        for target in self._targets:
            yield target.text.replace("NotImplementedError", "")
            yield target.outline.name.rpartition(".")[2]

    def _visible_test_code(self) -> dict[Definition, float]:
        """Return the examples' functions and helpers, each with the weight of what it uses."""
        facts = self._facts
        if not facts.shows_tests:
            return {}
        found = {
            each: _IN_FIXTURE for each in facts.reached if each.outline in facts.scan.test_code
        }
        for case in facts.examples:
            found |= dict.fromkeys(facts.scan.seeds(case)[:1], _IN_TEST)
        return found

    def _names_in_tests(self) -> set[str]:
        """Return the attributes that the tests read, and their strings, such as a job's name."""
        found = set()
        for test, weight in self._tests.items():
            if weight == _IN_TEST:
                found |= self._names.links(test).attributes
                found.update(text for text in test.references.strings if "_" in text)
        return found

    def _evidence(self) -> dict[Definition, float]:
        """Return the score that each top-level definition has before any is passed on."""
        scores: dict[Definition, float] = defaultdict(float)

        def add(weight: float, definitions: Iterable[Definition]) -> None:
            for each in {each.top_level for each in definitions}:
                scores[each] = _either(scores[each], weight)

        for each in self._graph.definitions:
            if each.name and (weight := _either(self.of_name(each.name), self._of_fields(each))):
                add(weight if each.outline in self._near else weight * _FAR, [each])
        add(_IN_HEADER, self._in_headers())
        for home in self._homes:
            used = {chain[0] for each in home.definitions for chain in each.references.chains}
            for name in home.aliases:
                value = self._names.lookup(home, name)
                if isinstance(value, Definition):
                    add(_IMPORTED if name in used else _UNUSED, [value])
                elif isinstance(value, SourceModule):
                    add(_IMPORTED / 2 if name in used else _IMPORTED, value.top)
            # Nothing else uses a module's constant or private helper, so it waits for a target.
            own = (each for each in home.top if each.kind == "variable" or each.name[:1] == "_")
            add(_UNUSED, (each for each in own if each.name not in used))
            add(_USED_BY_NEIGHBOUR, [*home.top, *self._used_by(home.definitions)])
        for weight in (_IN_TEST, _IN_FIXTURE):
            add(weight, self._used_by(t for t, own in self._tests.items() if own == weight))

        # As in a map of the repository: what much code uses, new code is likely to use too.
        for module in self._facts.neighbourhood.near:
            for each in module.top:
                add(_REFERENCED * (1 + self.uses[each]) / (4 + self.uses[each]), [each])
        return scores

    def _of_fields(self, each: Definition) -> float:
        """Return how strongly the task suggests a class by speaking of its fields."""
        fields = each.references.bound | each.members.keys() if each.kind == "class" else ()
        best = heapq.nlargest(_FIELDS_COUNTED, map(self.of_name, fields))
        return _either(*(_FIELD_MATCHES * weight for weight in best))

    def _in_headers(self) -> Iterator[Definition]:
        for stub in self._targets:
            yield stub
            yield from self._names.links(stub).definitions
            yield from self._graph.types_in(stub)
        for target in self._facts.problem.targets:
            if target.kind == "missing" and "." in target.name:
                yield from self._facts.scan.definition(target.module, target.name.split(".")[0])

    def _spread(self, evidence: dict[Definition, float]) -> dict[Definition, float]:
        """Pass each score on to the neighbouring types, the highest first, and each only once."""
        scores, done = dict(evidence), {}
        tie = count()  # Definitions cannot be compared.
        in_order = sorted(scores, key=lambda each: (each.outline.name, each.node.lineno))
        queue = [(-scores[each], next(tie), each) for each in in_order]
        heapq.heapify(queue)
        while queue:
            _, _, each = heapq.heappop(queue)
            if each in done or each.outline in self._facts.scan.test_code:
                continue
            done[each] = score = scores[each] * self._usability(each)
            for other, share in self._neighbours(each):
                if other not in done:
                    own = evidence.get(other, 0.0)
                    scores[other] = max(scores.get(other, 0.0), _either(own, score * share))
                    heapq.heappush(queue, (-scores[other], next(tie), other))
        return done

    def _neighbours(self, each: Definition) -> Iterator[tuple[Definition, float]]:
        """Yield the top-level definitions that one leads to, each with its share of the score."""
        if each.kind == "class":
            bases = self._names.lineage(each)[1:]
            # An exception is raised by its own name, and inherits little but its constructor.
            adds_little = _is_exception(each) and not any("__init__" in b.members for b in bases)
            yield from ((b.top_level, _UNLIKELY if adds_little else _TO_BASE) for b in bases)
            yield from ((relation.source, _TO_RELATED) for relation in self.gained.get(each, ()))
            for user in self._graph.users.get(each, ()):
                has_field = user.kind == "class" and each.name in annotation_names(user.node)
                yield user, _TO_RELATED if has_field else _TO_USER
            for member in each.children():
                # A constructor's parameters are the types of the attributes.
                share = _TO_RELATED if member.name in CONSTRUCTORS else _TO_USER
                yield from ((kind, share) for kind in self._graph.types_in(member))
        share = _TO_VALUE if each.kind == "variable" else _TO_RELATED
        yield from ((kind, share) for kind in self._graph.types_in(each))

    def _usability(self, each: Definition) -> float:
        """Return 1, or less for what code in the targets' modules would seldom use."""
        if each.outline in self._homes:
            return 1.0
        # Each module has its own `logger` or `router`.
        is_taken = any(each.name in home.members for home in self._homes)
        is_private = each.name.startswith("_") or is_taken
        return _UNLIKELY if is_private or self._is_caller(each) or is_route(each.node) else 1.0

    def _is_caller(self, each: Definition) -> bool:
        """Return True for code in a layer above, which uses a target or its class."""
        used = self._names.links(each).definitions
        if each.kind == "function":
            return not used.isdisjoint(self._targets)
        for owner in used.intersection(stub.top_level for stub in self._targets):
            sources = [relation.source for relation in self.gained.get(owner, ())]
            if each not in (*sources, *self._graph.types_in(owner)):
                return True
        return False

    def _score_members(self, owner: Definition) -> None:
        score = self.scores[owner]
        own_classes = [t.parent for t in self._targets if t.parent and t.parent.kind == "class"]
        is_own = any(owner in self._names.lineage(each) for each in own_classes)
        is_listed = is_large(owner) and not is_own
        for member in walk(owner.children()):
            share = _either(_TO_MEMBER, self.of_name(member.name))
            is_hidden = member.name.startswith("_") and member.name not in CONSTRUCTORS
            if member.kind == "class" and member.name not in ("Meta", "Config"):
                share = 0.95  # the choices of a field
            elif member.kind == "class" or member.name in ("__str__", "__repr__"):
                share *= _UNLIKELY / 2
            elif is_hidden and not is_own:
                share *= _UNLIKELY
            # A large class's summary has the names of its methods already.
            self.scores[member] = score * share * (_LISTED if is_listed else 1)

    def _used_by(self, users: Iterable[Definition]) -> set[Definition]:
        return {each for user in users for each in self._names.links(user).definitions}


def _either(*chances: float) -> float:
    """Return the chance that at least one of several independent things holds."""
    return 1 - math.prod(1 - chance for chance in chances)


def _is_exception(definition: Definition) -> bool:
    return any(base[-1].endswith(("Error", "Exception")) for base in definition.bases)
