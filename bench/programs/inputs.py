"""Writes the jobs' input into the current folder: a shop's orders in several formats, and more."""
import csv
import json
import random
import sqlite3
import subprocess
from pathlib import Path

rng = random.Random(1)
WORDS = ["".join(rng.choices("etaoinshrdlucmfw", k=rng.randint(2, 10))) for _ in range(60_000)]
CITIES = WORDS[:300]


def sentence(length):
    return " ".join(WORDS[int(len(WORDS) * rng.random() ** 3)] for _ in range(length))


def order(number):
    return {"id": number, "customer": rng.randrange(40_000), "city": rng.choice(CITIES),
            "day": f"2024-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}",
            "cents": rng.randrange(100, 90_000), "note": sentence(8)}


def write_orders():
    orders = [order(number) for number in range(170_000)]
    with open("orders.csv", "w", newline="") as file:
        writer = csv.DictWriter(file, orders[0].keys())
        writer.writeheader()
        writer.writerows(orders)
    Path("orders.json").write_text(json.dumps(orders[:70_000]))
    Path("orders.ndjson").write_text("".join(json.dumps(row) + "\n" for row in orders[:35_000]))
    with open("orders.xml", "w") as file:
        print("<orders>", file=file)
        for row in orders[:100_000]:
            print("<order>", *(f"<{k}>{v}</{k}>" for k, v in row.items()), "</order>", sep="", file=file)
        print("</orders>", file=file)
    with sqlite3.connect("orders.db") as database:
        database.execute("create table orders(id integer primary key, customer, city, day, cents, note)")
        database.executemany("insert into orders values(?,?,?,?,?,?)", (list(o.values()) for o in orders))


def write_repository():
    """200 commits, each of which edits five of 100 text files."""
    files = [[sentence(8) for _ in range(400)] for _ in range(100)]
    stream = []
    for commit in range(200):
        stream.append(f"commit refs/heads/main\ncommitter B <b@localhost> {commit} +0000\ndata 0\n")
        for index in rng.sample(range(len(files)), 5 if commit else len(files)):
            files[index].insert(rng.randrange(400), sentence(8))
            text = "\n".join(files[index]) + "\n"
            stream.append(f"M 644 inline {index}.txt\ndata {len(text)}\n{text}")
    subprocess.run("git init -q --bare -b main history.git".split(), check=True)
    subprocess.run("git -C history.git fast-import --quiet".split(), input="".join(stream).encode(), check=True)


def write_pictures():
    ffmpeg = "ffmpeg -nostdin -v error -f lavfi -i".split()
    subprocess.run([*ffmpeg, "mandelbrot=s=4000x3000:maxiter=100", "-frames:v", "1", "photo.jpg"], check=True)
    subprocess.run([*ffmpeg, "testsrc2=s=1920x1080:d=2", "-preset", "ultrafast", "clip.mp4"], check=True)


write_orders()
write_repository()
write_pictures()
Path("book.txt").write_text("".join(sentence(12) + "\n" for _ in range(20_000)))
Path("blob").write_bytes(rng.randbytes(64 << 20))
