"""What the architecture report holds. Tests and generated code are in none of it."""

from attrs import frozen

from contextshrinker.core.model import Impact, Symbol


@frozen
class Metrics:
    """The five figures, or their thresholds. Ratios run from 0 to 1."""

    scr: float  # structural clone ratio
    dcr: float  # dead code ratio
    bvi: float  # boundary violations index
    aoi: float  # abstraction overkill index
    cdi: float  # call-chain depth index


THRESHOLDS = Metrics(scr=0.10, dcr=0.05, bvi=0, aoi=0.50, cdi=10)


@frozen
class GodObject:
    symbol: Symbol
    methods: int
    fields: int
    lines: int
    coupling: int  # the types and top-level functions that it uses


@frozen
class BlackHole:
    symbol: Symbol
    callers: int
    files: int


@frozen
class Violation:
    """A dependency that a rule in `boundaries.json` forbids."""

    from_pattern: str
    to_pattern: str
    kind: str  # of the edge
    file: str
    line: int
    target: str  # an ID


@frozen
class ChainStep:
    symbol: Symbol
    dispatched: bool  # it overrides the step before, which adds no depth
    cycle: int  # how many functions that call each other it stands for; 1 outside a cycle


@frozen
class DeepChain:
    depth: int  # in calls
    steps: tuple[ChainStep, ...]


@frozen
class CandidateModule:
    """Files that use each other more than they use the rest."""

    folders: tuple[str, ...]  # those that hold most of it first
    files: tuple[str, ...]  # the most connected first
    cohesion: float  # the share of its edges that stay inside it
    boundary: tuple[Symbol, ...]  # the functions that the rest calls most


@frozen
class Guideline:
    """Advice that some findings call for, and the same as an order for a coding agent."""

    topic: str  # the field of the report that holds the findings
    principle: str
    directive: str


@frozen(kw_only=True)
class ArchitectureReport:
    """Each list has its worst finding first."""

    files: int
    functions: int
    abstractions: int
    concrete_types: int
    entry_points: int
    rules: int
    metrics: Metrics
    thresholds: Metrics
    crossed: tuple[str, ...]  # the names of the metrics that are above their thresholds
    violations: tuple[Violation, ...]
    cycles: tuple[tuple[str, ...], ...]  # each file imports the next, and the last the first
    god_objects: tuple[GodObject, ...]
    black_holes: tuple[BlackHole, ...]
    dead_code: tuple[Symbol, ...]
    clones: tuple[tuple[Symbol, ...], ...]
    deepest_chains: tuple[DeepChain, ...]
    modules: tuple[CandidateModule, ...]
    guidelines: tuple[Guideline, ...] = ()
    notes: tuple[str, ...] = ()  # what could make the figures incomplete


@frozen
class Review:
    """A change's impact, and those findings of the report that the change brings."""

    impact: Impact
    cycles: tuple[tuple[str, ...], ...]
    dead_code: tuple[Symbol, ...]
    violations: tuple[Violation, ...]
