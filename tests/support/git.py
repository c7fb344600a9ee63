"""A scratch repository in the working folder."""

import subprocess

WHO = ["-c", "user.name=Author", "-c", "user.email=author@example.invalid"]


def git(*words):
    done = subprocess.run(
        ["git", *WHO, *map(str, words)], capture_output=True, text=True, check=True
    )
    return done.stdout.strip()


def commit():
    """Commits all that is there, and gives the commit's id."""
    git("init", "-q")
    git("add", "-A")
    git("commit", "-q", "--allow-empty", "-m", "Edit")
    return git("rev-parse", "HEAD")
