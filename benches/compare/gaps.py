"""Every public call beside its peer, on generated inputs, with the worst gap first."""

from argparse import Namespace

from calls import CALLS, Comparison
from harness import Arena, duration, median_seconds, print_row
from libraries import OURS


def gaps(options: Namespace) -> None:
    chosen = [own for own in CALLS if own.name.startswith(tuple(options.calls or [""]))]
    lines = sorted(_measure(own, options.repeats) for own in chosen)
    names = "call", "input", OURS, "against", "its time", "lead", "target", "our SSE over its"
    print_row(*names, header=True)
    for _, cells in lines:
        print_row(*cells)


def _measure(call: Comparison, seeds: int) -> tuple[float, list[str]]:
    """The share of its target that a call reaches, and its line of the table."""
    X = call.rows()
    with Arena({OURS: call.ours, call.peer: call.theirs}) as arena:
        # The first turn pays for imports.
        ours, theirs = (runs[1:] for runs in arena.race(X, call.k, range(seeds + 1)).values())
    lead, excess = median_seconds(theirs) / median_seconds(ours), ""
    if call.error is not None:
        own, other = (sum(call.error(X, run.centers) for run in runs) for runs in (ours, theirs))
        excess = f"{own / other - 1:+.2%}"
    times = duration(median_seconds(ours)), call.peer, duration(median_seconds(theirs))
    return lead / call.target, [
        call.name,
        call.input,
        *times,
        f"{lead:.2f}",
        f"{call.target:g}",
        excess,
    ]
