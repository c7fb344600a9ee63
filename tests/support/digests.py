"""A short fingerprint of all that a run played."""

import hashlib

import pandas as pd


def digest(results):
    moves = b"".join(pd.read_parquet(results.path / "moves")["moves"])
    scores = repr(results.rounds["score"].tolist()).encode()
    return hashlib.sha256(moves + scores).hexdigest()[:16]
