#!/usr/bin/env python3
"""Times whole programs, bare and under `smartcopy run`, and prints their speed and peak memory.

Each round runs a job in every way, in shuffled order, and each timed run follows a warm-up of the same.
A figure is the median over the rounds of its ratio to the bare run of the same round, and "Bare again"
shows the noise. Rounds add up in --work, so a long measurement can be taken in parts.

On Debian it needs: ffmpeg g++ git graphicsmagick jq libxml2-utils nodejs perl python3-pandas
sqlite3 time zstd
"""
import argparse
import json
import os
import random
import re
import shlex
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path
from statistics import geometric_mean, median

HERE = Path(__file__).resolve().parent

# Ordinary uses of real programs. They were chosen before any was timed: keep those that gain nothing.
# The other groups were made for the purpose, as the best and the worst case of some fix.
JOBS = {
    "real/python": "/usr/bin/python3 src/real/regroup.py",
    "real/pandas": "/usr/bin/python3 src/real/revenue.py",
    "real/node": "node src/real/export.js",
    "real/perl": "perl src/real/index.pl book.txt",
    "real/jq": "jq -sc 'group_by(.city)[] | {city: .[0].city, cents: map(.cents) | add}' orders.ndjson",
    "real/xmllint": "xmllint --xpath '//order[cents > 80000]/city' orders.xml",
    "real/sqlite": "sqlite3 orders.db 'select city, max(sum) from (select city, sum(cents) over"
                   " (partition by customer order by day) sum from orders) group by city'",
    "real/git": "git -C history.git log -p --word-diff",
    "real/g++": "g++ -std=c++17 -O1 -S -o - src/real/tally.cpp",
    "real/zstd": "zstd -6 --long -c orders.csv",
    "real/gm": "gm convert photo.jpg -rotate 90 -resize 50% -quality 85 jpg:-",
    "real/ffmpeg": "ffmpeg -nostdin -v error -i clip.mp4 -s 1280x720 -preset ultrafast -f h264 -",
    "best/fread": "./fread",
    "best/framing": "/usr/bin/python3 src/made/framing.py",
    "best/chunks": "node src/made/chunks.js",
    "worst/warm": "./warm",
    "worst/sparse": "./sparse",
    "worst/overask": "./overask",
    "worst/churn": "./churn",
}

# So that no setting of the caller's, such as LD_PRELOAD or NODE_OPTIONS, changes a job.
ENVIRONMENT = {"PATH": os.environ["PATH"], "LC_ALL": "C", "GIT_CONFIG_NOSYSTEM": "1"}


def prepare():
    if Path("src").exists():
        return
    subprocess.run([sys.executable, HERE / "inputs.py"], check=True)
    for source in HERE.glob("made/*.c"):
        # The compiler would drop or inline the calls that are to be timed.
        subprocess.run(["cc", "-O2", "-fno-builtin", source, "-o", source.stem], check=True)
    Path("src").symlink_to(HERE)


def run(command):
    """Returns the seconds, the peak KiB and a checksum of the output."""
    with open("output", "wb") as output:
        start = time.perf_counter()
        subprocess.run(["time", "-f%M", "-opeak", *shlex.split(command)],
                       stdout=output, env=ENVIRONMENT, check=True)
        seconds = time.perf_counter() - start
    return seconds, int(Path("peak").read_text()), zlib.crc32(Path("output").read_bytes())


def measure(job, ways, rounds, cold):
    """Yields a record of each round."""
    *_, expected = run(JOBS[job])
    for _ in range(rounds):
        seconds, peak = {}, {}
        for way in random.sample(list(ways), len(ways)):
            for _ in range(1 if cold else 2):
                seconds[way], peak[way], checksum = run(f"{ways[way]} {JOBS[job]}")
            if checksum != expected:
                sys.exit(f"{job} prints something else under {way}")
        yield {"job": job, "seconds": seconds, "peak": peak}


def print_row(*cells):
    print("|", " | ".join(f"{cell:.2f}" if isinstance(cell, float) else cell for cell in cells), "|")


def print_table(title, records, ways, key, ratio, label):
    print()
    print_row(title, "Rounds", *ways)
    print("|---" * (2 + len(ways)) + "|")
    real = []
    for job in JOBS:
        rounds = [r[key] for r in records if r["job"] == job and r[key].keys() >= ways.keys()]
        if not rounds:
            continue
        ratios = [median(ratio(r["Bare"], r[way]) for r in rounds) for way in list(ways)[1:]]
        print_row(job, str(len(rounds)), label(median(r["Bare"] for r in rounds)), *ratios)
        if job.startswith("real/"):
            real.append(ratios)
    if real:
        print_row("real, geomean", "", "", *map(geometric_mean, zip(*real)))


def report(records, ways):
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    huge_pages = Path("/sys/kernel/mm/transparent_hugepage/enabled").read_text().strip()
    print(f"{cpu[1] if cpu else os.uname().machine}, Linux {os.uname().release},",
          f"{os.confstr('CS_GNU_LIBC_VERSION')}, huge pages: {huge_pages}")
    print_table("Speed over bare", records, ways, "seconds",
                lambda bare, other: bare / other, lambda seconds: f"{seconds * 1000:.0f} ms")
    print_table("Peak memory over bare", records, ways, "peak",
                lambda bare, other: other / bare, lambda kib: f"{kib / 1024:.0f} MiB")


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("smartcopy", type=Path, help="the command to try")
    parser.add_argument("jobs", nargs="?", default="", help="a regular expression that picks jobs")
    parser.add_argument("--rounds", type=int, default=9, help="how many to add (9); 0 only reports")
    parser.add_argument("--cold", action="store_true",
                        help="no warm-ups: a virtual machine may have handed its huge pages back meanwhile")
    parser.add_argument("--work", type=Path, help="a folder that keeps the input and the rounds")
    parser.add_argument("--way", nargs=2, action="append", metavar=("HEADING", "PREFIX"),
                        help="time the jobs behind PREFIX, in place of the usual ways")
    return parser.parse_args()


def main():
    arguments = parse_arguments()
    smartcopy = shlex.quote(str(arguments.smartcopy.resolve()))
    usual = [(f"`{words}`", f"{smartcopy} {words} --") for words in ("run", "run --prefault", "run --huge-heap")]
    ways = dict([("Bare", ""), ("Bare again", ""), *(arguments.way or usual)])
    jobs = [job for job in JOBS if re.search(arguments.jobs, job)]
    if not jobs:
        sys.exit(f"no job matches '{arguments.jobs}'")
    with tempfile.TemporaryDirectory() as temporary:
        os.makedirs(arguments.work or temporary, exist_ok=True)
        os.chdir(arguments.work or temporary)
        prepare()
        with open("cold.ndjson" if arguments.cold else "warm.ndjson", "a+", buffering=1) as log:
            for job in jobs if arguments.rounds else []:
                print(job, file=sys.stderr)
                for record in measure(job, ways, arguments.rounds, arguments.cold):
                    print(json.dumps(record), file=log)
            log.seek(0)
            report([record for record in map(json.loads, log) if record["job"] in jobs], ways)


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"run.py: {error}\n(--help lists the programs that it needs)")
