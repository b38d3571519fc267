import csv
import io
import random

import openpyxl
import pytest

from knn_desktop import InputError
from knn_desktop.files.tables.read import read

LABELS = ["eel", "sea bass", "cod, salted", 'the "big" one', "a;b", "x|y", "it's"]
CASES = 400


def random_table(draw):
    """Numbers in the first column, so that the header can be told from the rows."""
    rows, columns = draw.choice([2, 3, 5, 9, 40]), {}
    for place in range(draw.randint(1, 5)):
        if place == 0 or draw.random() < 0.6:
            cells = [
                draw.randint(-(10 ** draw.randint(1, 7)), 10**4) + draw.choice([0.5, 0.25])
                for _ in range(rows)
            ]
        else:
            cells = draw.choices(draw.sample(LABELS, 2), k=rows)
        columns[f"v{place}"] = [
            cell if row < 2 or draw.random() < 0.9 else None for row, cell in enumerate(cells)
        ]
    return columns | {"class": [draw.choice(["oak", "elm"]) for _ in range(rows)]}


def in_random_dialect(columns, draw):
    separator = draw.choice(",;\t| ")
    marks = draw.choice([",.", ".,"] if separator == " " else [",.", ".,", " ,", "'."])
    pattern = draw.choice(["{}", "{:,}", "${:,}", "{}%"])
    gap = draw.choice(["?", "n/a", "null", "#N/A"] + [""] * (separator != " "))

    def spell(cell):
        if isinstance(cell, float):
            return pattern.format(cell).translate(str.maketrans(",.", marks))
        return gap if cell is None else cell

    rows = [list(columns), *([*map(spell, row)] for row in zip(*columns.values(), strict=True))]
    if separator != " ":
        before, after = [""] * draw.randint(0, 1), [""] * draw.randint(0, 1)
        rows = [before + row + after for row in rows]
    if draw.random() < 0.3:
        rows.insert(draw.randint(1, len(rows)), [])
    end, text = draw.choice(["\n", "\r\n", "\r"]), io.StringIO()
    text.write(draw.choice(["", "", f"Catch{end}{end}", f"# from the harbor{end}"]))
    quoting = draw.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(text, delimiter=separator, lineterminator=end, quoting=quoting).writerows(rows)
    text.write(draw.choice(["", "", f"{end}Source:harbor"]))
    return text.getvalue().encode(draw.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


def rows_of(columns, gap, spell):
    return [
        [gap if cell is None else spell(cell) for cell in row] for row in zip(*columns.values(), strict=True)
    ]


def as_aligned_text(columns, draw):
    """As a program prints a table: padded to the left or the right, with blanks or a word for gaps."""
    columns = {
        name: [cell.replace('"', "") if isinstance(cell, str) else cell for cell in cells]
        for name, cells in columns.items()
    }
    rows = [list(columns), *rows_of(columns, draw.choice(["", "n/a", "?"]), str)]
    widths, pad = (
        [max(map(len, cells)) for cells in zip(*rows, strict=True)],
        draw.choice([str.ljust, str.rjust]),
    )
    space = " " * draw.randint(2, 4)
    return columns, "\n".join(space.join(map(pad, row, widths)) for row in rows).encode()


def as_arff(columns, draw):
    def spell(cell):
        return "'" + cell.replace("'", "\\'") + "'" if isinstance(cell, str) else str(cell)

    lines = ["% from the harbor", "@relation catch"]
    for name, cells in columns.items():
        states = ", ".join(sorted({spell(cell) for cell in cells if isinstance(cell, str)}))
        kind = f"{{{states}}}" if states else draw.choice(["numeric", "REAL"])
        lines.append(f"{draw.choice(['@attribute', '@ATTRIBUTE'])} {name} {kind}")
    rows, comma = rows_of(columns, "?", spell), draw.choice([",", ", "])
    if draw.random() < 0.5:
        lines += ["@data", *map(comma.join, rows)]
    else:
        lines += [
            "@data",
            *(f"{{{comma.join(f'{n} {cell}' for n, cell in enumerate(row))}}}" for row in rows),
        ]
    return columns, draw.choice(["\n", "\r\n"]).join(lines).encode()


def as_delimited_text(columns, draw):
    return columns, in_random_dialect(columns, draw)


@pytest.mark.parametrize(
    ("write", "cases"), [(as_delimited_text, CASES), (as_aligned_text, 60), (as_arff, 60)]
)
def test_a_table_in_any_dialect_reads_back_the_same(saved, write, cases):
    for seed in range(cases):
        draw = random.Random(seed)
        columns, content = write(random_table(draw), draw)
        data = read(saved(content)).data
        expected = {
            name: ["" if cell is None else str(cell) for cell in cells] for name, cells in columns.items()
        }
        assert {column.name: column.texts() for column in data.columns} == expected, (seed, content)


def originals():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [["x", "c"], [1.5, "a"], [2.5, "b"]]:
        book.active.append(row)
    book.save(file)
    return {
        "workbook": file.getvalue(),
        "arff": b"@relation r\n@attribute x real\n@attribute 'd' date\n@attribute c {a,b}\n"
        b"@data\n1,2031-05-04,a\n{0 2}\n",
        "orange": b"x\tn\tc\nc\ts\ta b\n\tmeta\tclass\n1\tAl\ta\n2\tBo\tb\n",
        "csv": b'Title\nid,when,x,c\n,,cm,\n1,03/04/2031 7:30,"1,5",a\n2,4 May 2031,$2,NA\nTotal,,3,\n',
        "aligned": b'x    y  cD#c\n1.5  2  "a b"\n3       b\n',
    }


@pytest.mark.parametrize("kind", originals())
def test_mangled_bytes_give_a_table_or_a_refusal(saved, kind):
    original = originals()[kind]
    for seed in range(CASES // 2):
        draw, content = random.Random(seed), bytearray(original)
        for _ in range(draw.randint(1, 6)):
            at = draw.randrange(len(content) + 1)
            inserted = draw.choice([b"", draw.randbytes(1), bytes(draw.choices(b"\",;\t\n\r '#{}0-", k=2))])
            content[at : at + draw.choice([0, 1, 1, 3, 30])] = inserted
        try:
            data = read(saved(bytes(content))).data
        except InputError as error:
            assert len(str(error).splitlines()) == 1, (seed, content)
        else:
            assert {len(column.texts()) for column in data.columns} == {len(data)}, (seed, content)


def test_the_size_of_the_blocks_does_not_change_the_table(saved, described, monkeypatch):
    cells = ['"two\nlines"', '"a,b"', "é", " x", "", '"say ""a"""']
    for seed in range(10):
        draw = random.Random(seed)
        lines = [
            f"{draw.choice(['NA', 'oops', *[draw.random()] * 90])},{draw.choice(cells)},a" for _ in range(400)
        ]
        for extra in ("", "\u00a0,,", "# a comment", "x,y,c"):
            lines.insert(draw.randint(50, 300), extra)
        path = saved(draw.choice(["\n", "\r\n", "\r"]).join(["x,y,c", *lines, "", "Source: the harbor"]))
        found = []
        for letters in (2**18, 100):
            monkeypatch.setattr("knn_desktop.files.tables.formats.text.PIECE_CHARACTERS", letters)
            data = read(path).data
            found.append((len(data), described(data), data.notes))
        assert found[0] == found[1] and found[0][0] == 400, seed
