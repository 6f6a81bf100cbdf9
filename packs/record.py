#!/usr/bin/env python3
"""Records how the real AWS provider plans the probes, for the simulation's tests to be held against.

Usage: packs/record.py PLUGIN_DIR. It needs `tofu`, but no network and no account.
Each type is planned as a create, and then against a made-up state: once for each listed change,
and once for each argument with that argument unknown.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PROBES = ROOT / "packs/hashicorp/aws.probes.json"
RECORDING = ROOT / "core/sim/tests/sim/recorded/aws.jsonl"
SOURCE = "registry.opentofu.org/hashicorp/aws"
UNKNOWN = "${jsondecode(terraform_data.later.id)}"
PROVIDER = {
    "region": "us-east-1",
    "access_key": "test",
    "secret_key": "test",
    "skip_credentials_validation": True,
    "skip_metadata_api_check": True,
    "skip_requesting_account_id": True,
    "max_retries": 1,
}
OFFLINE = {"AWS_ENDPOINT_URL": "http://127.0.0.1:5991", "AWS_EC2_METADATA_DISABLED": "true", "CHECKPOINT_DISABLE": "1"}

Json = dict[str, Any]


def tofu(folder: Path, *arguments: str, check: bool = True) -> str:
    command = ["tofu", *arguments]
    done = subprocess.run(command, cwd=folder, env=os.environ | OFFLINE, capture_output=True, timeout=300, check=check)
    return done.stdout.decode()


def configure(folder: Path, resources: Json) -> None:
    config = {"provider": {"aws": PROVIDER}, "resource": {"terraform_data": {"later": {}}} | resources}
    (folder / "main.tf.json").write_text(json.dumps(config, indent=1))


def plan(folder: Path, resources: Json) -> Json:
    """The change for each address; None where the provider refuses the configuration."""
    configure(folder, resources)
    lines = tofu(folder, "plan", "-json", "-refresh=false", "-out=plan", check=False).splitlines()
    diagnostics = [json.loads(line).get("diagnostic", {}) for line in lines if line.startswith("{")]
    errors = [each for each in diagnostics if each.get("severity") == "error"]
    if strays := [each for each in errors if "address" not in each]:
        sys.exit(json.dumps(strays, indent=1))
    refused = {each["address"]: None for each in errors}
    if refused:
        rest = {ty: {k: v for k, v in own.items() if f"{ty}.{k}" not in refused} for ty, own in resources.items()}
        return plan(folder, rest) | refused
    shown = json.loads(tofu(folder, "show", "-json", "plan"))
    return {each["address"]: each["change"] for each in shown["resource_changes"]}


def flatten(tree: Any, path: str = "") -> Json:
    """The leaves by path, without nulls and empty collections."""
    if not isinstance(tree, (dict, list)):
        return {} if tree is None else {path: tree}
    parts = tree.items() if isinstance(tree, dict) else enumerate(tree)
    return {below: leaf for key, part in parts for below, leaf in flatten(part, f"{path}/{key}").items()}


def outcome(change: Json | None) -> Json | None:
    if change is None:
        return None
    before, after = flatten(change["before"]), flatten(change["after"])
    found = {"actions": change["actions"], "replace": sorted({path[0] for path in change.get("replace_paths", [])})}
    if len(change["actions"]) > 1:
        return found
    return found | {
        "set": {path: leaf for path, leaf in after.items() if before.get(path) != leaf},
        "unknown": sorted(path for path, is_unknown in flatten(change["after_unknown"]).items() if is_unknown),
    }


def settle(block: Json, planned: Json, unknown: Json) -> Json:
    """A state that the planned object could have become."""
    state = dict(planned)
    for name, attribute in block.get("attributes", {}).items():
        if unknown.get(name) is True:
            kind = attribute["type"] if isinstance(attribute["type"], str) else attribute["type"][0]
            state[name] = {"string": "made-up", "number": 1, "bool": False, "map": {}}.get(kind, [])
    for name, nested in block.get("block_types", {}).items():
        if unknown.get(name) is True:
            state[name] = []
        elif isinstance(planned[name], list):
            state[name] = [settle(nested["block"], *pair) for pair in zip(planned[name], unknown[name])]
    return state


def main() -> None:
    probes = json.loads(PROBES.read_text())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        configure(folder, {})
        tofu(folder, "init", f"-plugin-dir={sys.argv[1]}")
        provider = json.loads(tofu(folder, "providers", "schema", "-json"))["provider_schemas"][SOURCE]
        schemas = provider["resource_schemas"]
        created = plan(folder, {ty: {"new": probe["config"]} for ty, probe in probes.items()})
        resources: Json = {}
        stored = []
        for ty, probe in probes.items():
            block, create = schemas[ty]["block"], created[f"{ty}.new"]
            state = settle(block, create["after"], create["after_unknown"])
            arguments = [key for key, a in block["attributes"].items() if a.get("optional") or a.get("required")]
            probe["changes"] += [{}] + [{key: UNKNOWN} for key in arguments if key not in ("id", "tags_all")]
            merged = [probe["config"] | change for change in probe["changes"]]
            configs = [{key: value for key, value in config.items() if value is not None} for config in merged]
            resources[ty] = {f"p{index}": config for index, config in enumerate(configs)}
            secrets = [[{"type": "get_attr", "value": k}] for k, a in block["attributes"].items() if a.get("sensitive")]
            instance = {"schema_version": schemas[ty]["version"], "attributes": state, "sensitive_attributes": secrets}
            probe["instance"] = instance
            common = {"mode": "managed", "type": ty, "provider": f'provider["{SOURCE}"]', "instances": [instance]}
            stored += [common | {"name": key} for key in resources[ty]]
        statefile = {"version": 4, "serial": 1, "lineage": "probes", "resources": stored}
        (folder / "terraform.tfstate").write_text(json.dumps(statefile))
        changed = plan(folder, resources)
    rows = []
    for ty, probe in probes.items():
        base = {"type": ty, "config": probe["config"], "instance": probe["instance"]}
        rows.append(base | {"plan": outcome(created[f"{ty}.new"])})
        rows += [{"change": each, "plan": outcome(changed[f"{ty}.p{i}"])} for i, each in enumerate(probe["changes"])]
    RECORDING.write_text("".join(json.dumps(row) + "\n" for row in rows))


if __name__ == "__main__":
    main()
