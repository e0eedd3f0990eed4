# From rows of {name, peaks: [KiB in each way], rounds: [[seconds in each way]]} to two tables.
# The arguments are the ways' headings. The first way is the bare one.
def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;
def geomean: map(log) | add / length | exp;
def ratio: . * 100 | round | "\(. / 100 | floor).\(100 + . % 100 | tostring[1:])";
def line: "| " + join(" | ") + " |";
def heading($title): "", ([$title] + $ARGS.positional | line), "|" + "---|" * (1 + ($ARGS.positional | length));

# For each of the other ways, the median over the rounds of its speed over bare.
def speeds: .rounds | map(.[0] as $bare | .[1:] | map($bare / .)) | transpose | map(median);

heading("Speed over bare"),
(.[] | [.name, "\(.rounds | map(.[0]) | median * 1000 | round) ms"] + (speeds | map(ratio)) | line),
(map(select(.name | startswith("fresh/")) | speeds) | select(length > 1)
    | ["fresh, geomean", ""] + (transpose | map(geomean | ratio)) | line),
heading("Peak memory over bare"),
(.[] | .peaks[0] as $bare
    | [.name, "\($bare / 1024 | round) MiB"] + (.peaks[1:] | map(. / $bare | ratio)) | line)
