"""Whether this machine can have a sandbox."""

from tourney.children.sandbox import why_unavailable

ISOLATIONS = ["none", "process", *["sandbox"] * (not why_unavailable())]
