#!/usr/bin/env python3
"""Compares two plans in JSON: compare-plans.py REAL.json SIMULATED.json. See README.md."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

LEAST_SHARE = 0.98
UNKNOWN = "(known after apply)"


def leaves(path: str, value: Any, unknown: Any) -> Iterator[tuple[str, str]]:
    """Each scalar, empty collection and unknown of a planned value, with its path."""
    if unknown is True:
        yield path, UNKNOWN
    elif isinstance(value, dict) and (value or unknown):
        marks = unknown or {}
        for key in value.keys() | marks.keys():
            yield from leaves(f"{path}.{key}", value.get(key), marks.get(key))
    elif isinstance(value, list) and value:
        for index, item in enumerate(value):
            yield from leaves(f"{path}[{index}]", item, unknown[index] if unknown else None)
    else:
        yield path, json.dumps(value)


def read(file: str) -> tuple[dict[str, list[str]], dict[str, str]]:
    """A plan's actions by address, and its leaves by path."""
    actions, found = {}, dict[str, str]()
    for resource in json.loads(Path(file).read_text()).get("resource_changes", []):
        change = resource["change"]
        actions[resource["address"]] = change["actions"]
        found.update(leaves(resource["address"], change["after"], change["after_unknown"]))
    return actions, found


def differences(real: dict[str, Any], simulated: dict[str, Any]) -> list[str]:
    keys = sorted(key for key in real.keys() | simulated.keys() if real.get(key) != simulated.get(key))
    return [f"{key}: real {real.get(key, 'absent')}, simulated {simulated.get(key, 'absent')}" for key in keys]


def main(real_file: str, simulated_file: str) -> bool:
    (real_actions, real), (simulated_actions, simulated) = read(real_file), read(simulated_file)
    wrong_actions, wrong = differences(real_actions, simulated_actions), differences(real, simulated)
    total = len(real.keys() | simulated.keys())
    share = (total - len(wrong)) / max(total, 1)
    for line in wrong_actions + wrong:
        print(line)
    print(
        f"{len(real_actions)} instances, {len(wrong_actions)} with another action; "
        f"{total - len(wrong)} of {total} attributes agree ({share:.1%})"
    )
    return not wrong_actions and share >= LEAST_SHARE


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit(0 if main(sys.argv[1], sys.argv[2]) else 1)
