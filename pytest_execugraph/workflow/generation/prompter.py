"""Turns an agent's instruction into a request that fits its model.

Every prompt starts with the same system line and the same brief, so the backend's cache of that
prefix serves all agents and all attempts. On a CPU, reading a stub takes about as long as writing
its body, so a Generator that has only a stub to go on gets it just as the start of its reply.
"""

from dataclasses import replace
from functools import cached_property, partial

from pytest_execugraph.backends import Connection
from pytest_execugraph.backends.batching import DistinctRequest
from pytest_execugraph.backends.sampling import WARM_TEMPERATURE
from pytest_execugraph.base.backend import Request
from pytest_execugraph.base.limits import CHAT_TEMPLATE_TOKENS
from pytest_execugraph.base.problem import Target
from pytest_execugraph.prompts import PromptContext
from pytest_execugraph.replies import FENCE, end_of_code, end_of_fix, names_in
from pytest_execugraph.reports.model import Step
from pytest_execugraph.source.line_gaps import LineGap
from pytest_execugraph.workflow.fixing.suspects import describe_failure
from pytest_execugraph.workflow.generation.allowance import allowance
from pytest_execugraph.workflow.generation.calls import KeptPart, ModelCall
from pytest_execugraph.workflow.generation.repeats import RepeatFilter
from pytest_execugraph.workflow.generation.reply_rules import ReplyRules
from pytest_execugraph.workflow.generation.samples import SampleQueue
from pytest_execugraph.workflow.job import Job

SYSTEM = "You are an expert Python programmer."
# Where sampling cannot be steered, each repeated program raises the temperature, up to a limit.
_WARMER_PER_REPEAT = 0.1
_HOTTEST = 1.2
# For one line: the most that is written, and how much of the project its prompt holds.
_LINE_TOKENS = 96
_TOKENS_FOR_LINES = 200
_FIX_ORDER = (
    "Change the code so that the tests pass. Reply with one block of Python code that has only the"
    " definitions that you change or add, each in full, and no tests."
)
_LABEL_ORDER = " Put a line `# module: NAME` before the code for each module."
# The agents of the other stages ask a model about the task, so it has to be in the shared prompt.
_STAGES_WITHOUT_ADVICE = ("mend", "generate", "check", "audit")


class Prompter:
    """Builds and starts the requests of one part."""

    def __init__(self, job: Job) -> None:
        self._job = job
        # The start of each prompt with its tokens: by model, by whether the reply is opened, and
        # by context, which changes when the part grows.
        self._briefs: dict[tuple[str, bool, PromptContext], tuple[str, int]] = {}
        self._calls = 0
        self._candidates = 0
        self._rules = ReplyRules(job)
        self._line_prompt: str | None = None
        self.samples = SampleQueue(job)

    @cached_property
    def _failure(self) -> str:
        return describe_failure(self._job)

    @property
    def _several_modules(self) -> bool:
        return sum(bool(module.targets) for module in self._job.discovered.problem.modules) > 1

    def ask(self, step: Step, draft: Request) -> ModelCall:
        """Return a finished call for any text. The draft's prompt is the agent's instruction."""
        call = ModelCall(self._job, self._complete(step, draft), lambda text: None)
        self.samples.wait_for(call)
        return call

    def ask_for_code(
        self, step: Step, instruction: str, kept: KeptPart | None, *, afresh: bool
    ) -> ModelCall:
        """Return a finished call for code. One that starts ``afresh`` may be drawn ahead."""
        # A repair's instruction has the whole attempt already.
        working = f"{kept.title}\n{kept.proposal.candidate.markdown}\n\n" if kept and afresh else ""
        draw = partial(self._draw, step, f"{working}{instruction}".strip(), kept)
        is_sample = afresh and self._job.workflow.strategy.samples_ahead
        if is_sample:
            self.samples.offer(step.agent, instruction, draw)
        if is_sample and self._job.history.entries:
            call = self.samples.take()
        else:
            call = draw()
            self.samples.wait_for(call)
        for each in call.filters:
            if isinstance(each, RepeatFilter):
                each.add(call.useful_text)
        return call

    def ask_for_line(self, step: Step, gap: LineGap, head: str, *, greedy: bool) -> ModelCall:
        """Start a call that goes on from the start of a function, for one line after ``head``."""
        job, model = self._job, self._job.model(step.agent)
        if self._line_prompt is None:
            room = model.info().context_tokens // 3
            tokens = job.settings.prompt_tokens
            tokens = _TOKENS_FOR_LINES if tokens is None else tokens
            brief = job.context_of_first_suspect().render_for_lines(
                room, model.count_tokens, tokens
            )
            failure = _shorten(self._failure, _TOKENS_FOR_LINES // 2, model)
            order = "Write the Python function correctly."
            parts = [brief, failure and f"With a bug in it, {failure}", order]
            self._line_prompt = "\n\n".join(filter(None, parts))
        self._calls += 1
        request = Request(
            system=SYSTEM,
            prompt=self._line_prompt,
            prefill=FENCE + gap.before + head,
            max_tokens=_LINE_TOKENS,
            temperature=0.0 if greedy else WARM_TEMPERATURE,
            seed=job.seed + self._calls - 1,
            problem=job.discovered.problem.id,
            agent=step.agent,
        )
        end = partial(gap.end_of_sample, head=head)
        if not model.batches:
            return ModelCall(job, request, end)
        request = DistinctRequest(**vars(request), series=self._rules.series)
        return ModelCall(job, request, end, filters=[] if head else [_prose_above])

    def _draw(self, step: Step, instruction: str, kept: KeptPart | None) -> ModelCall:
        """Start a call for the code of every target that is not kept."""
        job = self._job
        if job.is_fix:
            return self._draw_fix(step, instruction)
        targets = kept.rest if kept else job.discovered.problem.targets
        names = list(dict.fromkeys(target.name for target in targets))
        preamble = job.context.preamble
        # An opened reply starts with the task itself, which the prompt then leaves out.
        opened = (
            preamble is not None
            and job.model(step.agent).info().prefills
            and all(agent.stage in _STAGES_WITHOUT_ADVICE for agent in job.workflow.agents)
        )
        order = f"Write {_listed(names)}. Reply with one block of Python code, and no tests."
        if opened and self._rules.saves_tokens(step):
            order = "Complete the Python function with short, direct code."
        elif opened:
            order = "Complete the Python function."
        elif self._several_modules:
            order += _LABEL_ORDER
        prefill = FENCE + (preamble or "") * opened + self._opening(targets)
        max_tokens = 1024 + 384 * (len(names) - 1)
        prompt = f"{instruction}\n\n{order}".lstrip()
        draft = Request(prompt=prompt, prefill=prefill, max_tokens=max_tokens)
        request = self._complete(step, draft, opened=opened)
        known = names_in(job.discovered.problem.modules)
        end = partial(
            end_of_code,
            prefill,
            targets=[t.name for t in targets],
            known=known,
            importable=job.context.imports,
        )
        return self._rules.start(step, request, end, targets, kept)

    def _draw_fix(self, step: Step, instruction: str) -> ModelCall:
        """Start a call for whatever definitions the model thinks must change."""
        order = _FIX_ORDER + _LABEL_ORDER * (len(self._job.context.modules) > 1)
        prompt = f"{instruction}\n\n{order}".lstrip()
        prefill, openings = FENCE, self._job.context.fix_openings
        # Left to itself, a small model copies the prompt's modules from the top, suspect or not.
        if openings and step.stage == "generate" and self._job.model(step.agent).batches:
            prefill += openings[self._candidates % len(openings)]
        request = self._complete(step, Request(prompt=prompt, prefill=prefill, max_tokens=2048))
        return self._rules.start(step, request, partial(end_of_fix, prefill), (), None)

    def _complete(self, step: Step, draft: Request, *, opened: bool = False) -> Request:
        """Add the brief and the sampling. Reply and instruction each get a third of the window."""
        job, model = self._job, self._job.model(step.agent)
        window = model.info().context_tokens
        max_tokens = min(draft.max_tokens, window // 3)
        instruction = _shorten(draft.prompt, window // 3, model)
        if self._failure:
            instruction = f"As the code is now, {self._failure}\n\n{instruction}"
        # The brief counts the task itself, even when that goes in as the prefill.
        around = (SYSTEM, instruction, "" if opened else draft.prefill)
        taken = sum(map(model.count_tokens, around)) + CHAT_TEMPLATE_TOKENS
        brief = self._brief(model, window - max_tokens - taken, opened)
        self._calls += 1  # Each call has a seed of its own.
        return replace(
            draft,
            system=SYSTEM,
            prompt=f"{brief}\n\n{instruction}".lstrip(),
            max_tokens=max_tokens,
            temperature=self._temperature(step),
            seed=job.seed + self._calls - 1,
            problem=job.discovered.problem.id,
            agent=step.agent,
            tests=job.discovered.problem.tests,
        )

    def _opening(self, targets: tuple[Target, ...]) -> str:
        """Return the first stub's own lines, after which a model goes straight on with the body."""
        openings = self._job.context.openings
        # What has no stub, such as an exception or a constant, is best written first.
        if any(target not in openings and "." not in target.name for target in targets):
            return ""
        label = f"# module: {targets[0].module}\n" if self._several_modules else ""
        return label + openings.get(targets[0], "")

    def _brief(self, model: Connection, room: int, opened: bool) -> str:
        """Return what the prompt says of the problem. It changes only if it no longer fits."""
        key = model.spec, opened, self._job.context
        text, tokens = self._briefs.get(key, ("", room + 1))
        if tokens > room:
            allowed = partial(allowance, self._job.settings, model)
            text = self._job.context.render(room, model.count_tokens, allowed, opened=opened)
            self._briefs[key] = text, model.count_tokens(text)
        return text

    def _temperature(self, step: Step) -> float:
        """Return 0, the best single guess, but for later candidates, which would repeat it."""
        settings = self._job.settings
        self._candidates += step.stage == "generate"
        if settings.temperature is not None:
            return settings.temperature
        if step.stage != "generate":
            return 0.0
        if self._candidates == 1 and settings.trials == 1:
            return 0.0
        if not self._job.workflow.strategy.avoids_repeats or self._job.model(step.agent).batches:
            return WARM_TEMPERATURE
        repeats = sum(entry.repeated for entry in self._job.history.entries)
        return min(round(WARM_TEMPERATURE + _WARMER_PER_REPEAT * repeats, 2), _HOTTEST)


def _prose_above(text: str, finished: bool) -> int | None:
    """Refuse a line that starts with a comment or a docstring, which take longer than the code."""
    return 0 if text.lstrip().startswith(("#", '"', "'")) else None


def _listed(names: list[str]) -> str:
    quoted = [f"`{name}`" for name in names]
    return quoted[0] if len(quoted) == 1 else f"{', '.join(quoted[:-1])} and {quoted[-1]}"


def _shorten(text: str, tokens: int, model: Connection) -> str:
    """Cut out the middle of an instruction that is too long: its end says what to do."""
    keep, short = len(text) // 2, text
    while model.count_tokens(short) > tokens and keep:
        keep = keep * 3 // 4
        short = f"{text[:keep]}\n[...]\n{text[len(text) - keep :]}"
    return short
