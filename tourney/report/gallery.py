"""Which plots a run has, and how to read each."""

from collections.abc import Callable

from tourney.analysis.summary import Summary
from tourney.report import plots
from tourney.report.canvas import Plot, colours

CAPTIONS = {
    "standings": "A dot is the mean and a bar its 95% interval. The grey line is an even share. "
    "Whether two bars overlap is no test of their difference: see the pairs for that.",
    "head_to_head": "Blue means that the row beat the column when they met. "
    "Columns are numbered like the rows, and ? marks a pair that the data do not decide.",
    "by_round": (
        "The mean total after each round. A straight line gains as much in late rounds as in "
        "early ones."
    ),
    "distributions": "How single games ended. The dot is the median and the line the middle half. "
    "This spread is why small edges take thousands of games to see.",
    "settling": (
        "The estimate as it stood after each number of games. It should level off towards the "
        "right."
    ),
    "seats": "Left: what each place in playing order is worth. Right: seats, which differ only by "
    "chance, "
    "since the start is drawn anew each round.",
}


def drawers(summary: Summary) -> dict[str, Callable[[], Plot]]:
    """By name, a function that draws each plot."""
    if not summary.games:
        return {}
    config, tints = summary.manifest.config, colours(summary.manifest.labels)
    order = list(summary.standings["strategy"])

    def settling() -> Plot:
        if config.compare and summary.narrowing is not None and len(summary.narrowing):
            return plots.narrowing(summary.narrowing, config.compare.margin)
        return plots.settling(summary.settling, order, tints)

    return {
        "standings": lambda: plots.standings(summary.standings, tints, config.players),
        "head_to_head": lambda: plots.head_to_head(summary.pairs, order),
        "by_round": lambda: plots.by_round(summary.by_round, order, tints),
        "distributions": lambda: plots.distributions(summary.scores, order, tints),
        "settling": settling,
        "seats": lambda: plots.seats(summary.seats),
    }
