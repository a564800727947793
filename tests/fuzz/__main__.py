"""python -m tests.fuzz NAME --seconds N: fuzz one target with atheris, with no network."""

import os
import random
import socket
import sys
import tempfile
import time
import traceback
from pathlib import Path

import atheris
import click

MEMORY_MB = 2048


def no_network(*_):
    raise AssertionError("a parser used the network")


@click.command(help=__doc__)
@click.argument("name")
@click.option("--seconds", default=60, help="CPU seconds to spend.")
@click.option("--out", type=Path, default=Path(tempfile.gettempdir()) / "rumorgraph-fuzz")
@click.option("--replay", type=Path, help="Run this saved input once, with its traceback.")
def main(name, seconds, out, replay):
    socket.socket.connect = socket.getaddrinfo = no_network
    from tests.fuzz import targets

    if replay:
        targets()[name].check(replay.read_bytes())
        return
    with atheris.instrument_imports(include=["rumorgraph"]):
        known = targets()
        if name not in known:
            raise click.BadParameter(f"choose from {', '.join(known)}", param_hint="NAME")
        fuzz(known[name], seconds, out / name)


def fuzz(target, seconds, folder):
    """Goes on after a finding, and keeps one input for each place that raises."""
    from tests.fuzz import TooSlow
    from tests.fuzz.mutation import MAX_BYTES, mutate

    corpus = folder / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.seeds()):
        (corpus / f"seed-{number}").write_bytes(seed)
    findings, runs, deadline = set(), 0, time.process_time() + seconds

    def run(data):
        nonlocal runs
        runs += 1
        try:
            target.check(data)
        except (Exception, TooSlow) as error:
            frames = traceback.extract_tb(error.__traceback__)
            ours = [frame for frame in frames if f"rumorgraph{os.sep}" in frame.filename]
            last = (ours or frames)[-1]
            place = f"{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}"
            if place not in findings:
                findings.add(place)
                (folder / place).write_bytes(data)
                print(f"FOUND {folder / place}: {ascii(str(error))[:200]}", flush=True)
        if time.process_time() > deadline:
            print(f"DONE {runs:,} inputs, {len(findings)} findings", flush=True)
            os._exit(bool(findings))  # libFuzzer never returns

    def change(data, most, seed):
        rng = random.Random(seed)
        return mutate(data, rng, target.words, lambda old: atheris.Mutate(old, most))[:most]

    options = {
        "max_len": MAX_BYTES,
        "len_control": 0,
        "rss_limit_mb": MEMORY_MB,
        "artifact_prefix": f"{folder}/",
        "verbosity": 0,
    }
    arguments = [sys.argv[0], str(corpus), *(f"-{key}={value}" for key, value in options.items())]
    atheris.Setup(arguments, run, custom_mutator=change)
    atheris.Fuzz()


main()
