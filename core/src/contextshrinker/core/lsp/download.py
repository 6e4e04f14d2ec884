"""Installs packages into the working folder. It is a process of its own, so that it can be stopped.

py-rattler and npm know the platforms, proxies and mirrors, and check the published hashes.
"""

import asyncio
import json
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

_NODE = "nodejs=22"


async def install_conda(specs: list[str], prefix: Path, final_prefix: Path) -> None:
    if find_spec("rattler") is None:
        raise RuntimeError("it needs `pip install py-rattler`")
    import rattler

    config = rattler.Config.load_from_default_locations("pixi")
    client = rattler.Client.from_config(config, max_retries=2)
    alias = os.environ.get("CONDA_CHANNEL_ALIAS")
    channels = rattler.ChannelConfig(alias.rstrip("/") + "/") if alias else config.channel_config
    records = await rattler.solve(
        [rattler.Channel("conda-forge", channels)],
        specs,
        gateway=rattler.Gateway(cache_dir=Path("repodata").resolve(), client=client),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records,
        prefix,
        cache_dir=Path("packages").resolve(),
        alternative_target_prefix=final_prefix,
        client=client,
        execute_link_scripts=False,
        show_progress=False,
    )


def install_npm(name: str, version: str, prefix: Path) -> None:
    if not shutil.which("npm"):
        node = Path("node").resolve()
        asyncio.run(install_conda([_NODE], node, node))
        os.environ["PATH"] = os.pathsep.join([str(node / "bin"), str(node), *os.get_exec_path()])
    prefix.mkdir()
    manifest = json.dumps({"private": True, "dependencies": {name: version}})
    (prefix / "package.json").write_text(manifest, encoding="utf-8")
    options = ["--ignore-scripts", "--include=optional", "--no-audit", "--no-fund", "--no-global"]
    options += ["--no-update-notifier"]
    options += ["--no-bin-links", "--fetch-retries=0", "--json", f"--cache={Path.cwd() / 'npm'}"]
    done = subprocess.run(
        [shutil.which("npm") or "npm", "install", *options],
        cwd=prefix,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    if done.returncode:
        raise RuntimeError(json.loads(done.stdout)["error"]["summary"])


def main(kind: str, final_prefix: str, *packages: str) -> int:
    prefix = Path("tools").resolve()
    try:
        if kind == "conda":
            asyncio.run(install_conda(list(packages), prefix, Path(final_prefix)))
        else:
            install_npm(packages[0], packages[1], prefix)
    except Exception as error:
        root_cause = str(error).rpartition("Caused by:")[2]
        print(*root_cause.split(), file=sys.stderr, flush=True)
        return 1
    return 0


if __name__ == "__main__":
    # py-rattler's threads outlive its calls, and can crash an interpreter that is shutting down.
    os._exit(main(*sys.argv[1:]))
