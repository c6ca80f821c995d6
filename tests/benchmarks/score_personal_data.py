"""False alarms of the `personal_data` tripwire, on random numbers and the texts of JSON-lines files.

python -m tests.benchmarks.score_personal_data [FILE...]
"""

import json
import random
import sys
from pathlib import Path

from governance.rules.tripwires import find_personal_data

EACH = 2000
# "#" is a random digit, "x" a hex digit and "A" a capital.
SHAPES = {
    "phone numbers": [
        "+1 ### ### ####",
        "(###) ###-####",
        "###-###-####",
        "+44 7### ######",
        "+49##########",
        "0049 ### ########",
        "+86 1## #### ####",
        "0# ## ## ## ##",
        "55119########",
    ],
    "times and dates": ["17########", "17###########", "17##############", "20##-0#-1#", "20##0#1#0#3#2#"],
    "ids": [
        "xxxxxxxx-xxxx-4xxx-axxx-xxxxxxxxxxxx",
        "x" * 16,
        "x" * 40,
        "INV-####-######",
        "order ###-#######-#######",
        "order " + "#" * 16,
        "1Z" + "A" * 3 + "#" * 13,
        "978-#-##-######-#",
        "IMEI 35#############",
        "#" * 9,
        "#" * 12,
        "#" * 18,
    ],
    "bare numbers of 16 digits": ["#" * 16],
}
ALPHABETS = {"#": "0123456789", "x": "0123456789abcdef", "A": "ABCDEFGHJKLMNPRSTUVWXYZ"}


def texts_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts_in(each)


def report(name, texts):
    print(f"{name}: {sum(find_personal_data(text) is not None for text in texts)} of {len(texts):,}")


def main(files):
    draw = random.Random(0)

    def filled(shape):
        return "".join(draw.choice(ALPHABETS.get(each, each)) for each in shape)

    for name, shapes in SHAPES.items():
        report(name, [f"Noted {filled(shape)} today." for shape in shapes for _ in range(EACH)])
    if files:
        rows = [
            json.loads(line) for file in files for line in Path(file).read_text("utf-8").split("\n") if line
        ]
        report("distinct texts in the files", {text for text in texts_in(rows) if " " in text})


if __name__ == "__main__":
    main(sys.argv[1:])
