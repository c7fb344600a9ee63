"""Programs and pickles that name the modules of an earlier release."""

from importlib import import_module

import pytest

from tourney.moved import MODULES, NAMES


@pytest.mark.parametrize("old", MODULES)
def test_an_earlier_module_path_gives_the_same_things(old):
    former, present = (
        import_module(f"tourney.{old}"),
        vars(import_module(f"tourney.{MODULES[old]}")),
    )
    names = [name for name in present if not name.startswith("_")]
    assert names
    assert all(getattr(former, name) is present[name] for name in names)


@pytest.mark.parametrize("old", NAMES)
def test_an_earlier_name_gives_the_same_thing(old):
    (module, name), (home, now) = (f"tourney.{path}".rsplit(".", 1) for path in (old, NAMES[old]))
    assert getattr(import_module(module), name) is getattr(import_module(home), now)
