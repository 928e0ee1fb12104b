import json
import zipfile

import numpy as np
import openpyxl
import pytest
import xlwt

from sograb_ros.errors import InputError
from sograb_ros.tables import read_blocks, read_table, reader, workbooks

SHEET = "object,gripper,score\nB1,F4,0.764\nT shirt,F6,1.25\nB3,FR,0.5\n"
LOG = "Time (s),Gap (mm),Force (N)\n0,10.85,-0.005\n0.5,10.125,1.5\n1,9.5,2.25E+01\n"


def european(text, separator):
    return text.replace(",", separator).replace(".", ",")


def each_line(text, before="", after=""):
    return "".join(f"{before}{line}{after}\n" for line in text.splitlines())


SAVED_AS = {
    "clean": lambda text: text,
    "byte-order mark and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "no last newline": str.rstrip,
    "tabs": lambda text: text.replace(",", "\t"),
    "pipes": lambda text: text.replace(",", " | "),
    "semicolons and decimal commas": lambda text: european(text, ";"),
    "tabs and decimal commas": lambda text: european(text, "\t"),
    "Excel's hint": lambda text: "sep=;\n" + european(text, ";"),
    "quoted decimal commas": lambda text: each_line(european(text, '","'), '"', '"'),
    "stray spaces": lambda text: each_line(text.replace(",", " ,  "), " ", " "),
    "empty rows": lambda text: "\n,,\n" + text.replace("\n", "\n\n,,\n"),
    "empty columns": lambda text: each_line(text, ",", ",,"),
    "title": lambda text: "Results of lab 2, May,,\nforce,12\nscore\n\n" + text,
    "title with commas": lambda text: "a, b\nc, d\n" + european(text, ";"),
    "comments": lambda text: "# made by hand\n" + text + "# checked, twice\n",
    "Markdown fence": lambda text: f"```csv\n{text}```\n",
    "Markdown table": lambda text: each_line(
        text.replace("\n", "\n---,:---,---\n", 1), ",", ","
    ).replace(",", "|"),
    "header again": lambda text: text + text.splitlines()[0],
    "upper-case header": lambda text: text.splitlines()[0].upper() + text[text.index("\n") :],
}


@pytest.fixture
def read(tmp_path):
    def write_and_read(text, *expect, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return read_table(path, expect, **options)

    return write_and_read


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_sheet_reads_the_same_however_it_is_saved(read, form):
    table = read(SAVED_AS[form](SHEET), "object", "gripper", "score")
    assert table.require("Object").texts() == ["B1", "T shirt", "B3"]
    assert table.require("score").numbers().tolist() == [0.764, 1.25, 0.5]


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_log_needs_no_expected_names(read, form):
    table = read(SAVED_AS[form](LOG))
    assert table.require("gap").numbers().tolist() == [10.85, 10.125, 9.5]
    assert table.require("force").numbers().tolist() == [-0.005, 1.5, 22.5]
    assert table.require("gap").unit.lower() == "mm"


@pytest.mark.parametrize(
    "text",
    [
        'Foam 3\n"Time";"Gap"\n"s";"µm"\n0;1,5\n1;2,5\n',
        "Results\n\n1,Time,Gap\n,(s),(µm)\n,0,1.5\n,1,2.5\n",
        "Time [s]   Gap [µm]\n0   1,5\n1   2,5\n",
        "// rig 2, day 3\n// Time Gap\n(s) (µm)\n0 1.5\n1 2.5\n",
        "Time（s）,Gap（µm）\n0,1.5\n1,2.5\n",
        "Time (s),Gap (µm)\n0,1.5 µm\n1,2.5µm\n",
    ],
)
def test_units_come_from_the_heading_or_their_own_row(read, text):
    table = read(text)
    assert table.require("time").unit == "s"
    assert table.require("gap").unit == "µm"
    assert table.require("gap").numbers().tolist() == [1.5, 2.5]


@pytest.mark.parametrize("top", ["", "// gripper log\n// width and force in turn\n"])
def test_columns_without_a_header_are_numbered(read, top):
    table = read(top + "1 2 3\n4 5 6\n")
    assert table.require("column 2").numbers().tolist() == [2, 5]


@pytest.mark.parametrize(
    ("cell", "value"),
    [("1,234.5", 1234.5), ("1.234,5", 1234.5), ("1 234", 1234), ("1'234", 1234), ("−2", -2)],
)
def test_grouped_thousands_and_a_typeset_minus(read, cell, value):
    assert read(f"a;b\n1;{cell}\n", "a", "b").require("b").numbers().tolist() == [value]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows under the header"),
        ("a,c\n1,2\n", "no column 'b'; the header has a, c"),
        ("a,b,B\n1,2,3\n", "columns 2 and 3 are both 'b'"),
        ("a,b\n1,2\n\n3,x\n", "line 4: b: 'x' is not a number"),
        ("a,b\n1,2\n3\n", "line 3: b: the cell is empty"),
        ("a,b\n1,inf\n", "line 2: b: 'inf' is not a number"),
        ("a,b\n1,1e999\n", "line 2: b: '1e999' is not a number"),
        ("a,b\n1,1_0\n", "line 2: b: '1_0' is not a number"),
        ("a,b\n" + "1," * 1001, "line 2: more than the limit of 1,000 columns"),
        ("a,b\n1,2,5\n", "line 2: 3 cells, but the table has 2"),
        ("a;b\n0.5;1,234\n", "line 2: b: '1,234' is ambiguous; write 1234 or 1.234"),
        ("a;b\n0,5;1.234\n", "line 2: b: '1.234' is ambiguous; write 1234 or 1,234"),
        ('a,b\n1,2\n"3,4\n5,6\n', "line 3: a quotation mark is never closed"),
        (b"a,b\n1,2\n\xe9,3\n", "line 3: not UTF-8"),
    ],
)
def test_a_refusal_names_the_file_the_place_and_the_cause(read, text, message):
    with pytest.raises(InputError, match=r"table\.csv") as caught:
        read(text, "a", "b").require("b").numbers()
    assert message in str(caught.value)


def test_a_slip_in_a_logs_first_row_is_not_taken_for_its_header(read):
    with pytest.raises(InputError, match="line 2: gap: '1o' is not a number"):
        read("time,gap\n0,1o\n1,9\n2,8\n3,7\n").require("gap").numbers()


def test_missing_values_on_request(read):
    values = read("a,b\n1,\n2,NaN\n3,n/a\n4,7\n", "a", "b").require("b").numbers(missing=True)
    np.testing.assert_array_equal(values, [np.nan, np.nan, np.nan, 7])


def test_a_name_may_start_like_a_comment(read):
    assert read("a,b\n#1,2\n", "a", "b").require("a").texts() == ["#1"]


def test_a_workbook_is_read_from_the_sheet_with_the_expected_names(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes"])
    workbook.active.append(["none"])
    sheet = workbook.create_sheet()
    for row in (["Title"], [], ["Object", "Score"], ["B1", 1.047], [7, "0,5"]):
        sheet.append(row)
    workbook.save(tmp_path / "book.xlsx")
    table = read_table(tmp_path / "book.xlsx", ["object", "score"])
    assert table.require("object").texts() == ["B1", "7"]
    assert table.require("score").numbers().tolist() == [1.047, 0.5]
    assert table.lines == [4, 5]


def save_workbook(path, sheets, number_format="General"):
    """Write rows by sheet name, as XLSX or XLS, with the last column in `number_format`."""
    if path.suffix == ".xls":
        book, style = xlwt.Workbook(), xlwt.easyxf(num_format_str=number_format)
        for name, rows in sheets.items():
            sheet = book.add_sheet(name)
            for line, row in enumerate(rows):
                for index, value in enumerate(row):
                    sheet.write(line, index, value, *[style] * (index == len(row) - 1))
    else:
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for line, row in enumerate(rows, start=1):
                sheet.append(row)
                sheet.cell(line, len(row)).number_format = number_format
    book.save(path)
    return path


@pytest.mark.parametrize("suffix", ["xlsx", "xls"])
@pytest.mark.parametrize(
    ("heading", "shown", "values"),
    [("b (%)", "0%", [4, 120]), ("b", "0.0%", [0.04, 1.2]), ("b (%)", '0.00"%"', [0.04, 1.2])],
)
def test_a_cell_shown_as_a_percentage_is_read_as_shown(tmp_path, suffix, heading, shown, values):
    rows = [["a", heading], ["x", 0.04], ["y", 1.2]]
    path = save_workbook(tmp_path / f"book.{suffix}", {"one": rows}, shown)
    assert read_table(path, ["a", "b"]).require("b").numbers().tolist() == values


@pytest.mark.parametrize("suffix", ["xlsx", "xls"])
def test_each_sheet_with_readings_is_a_block(tmp_path, suffix):
    rows = [["Gap", "Force"], ["mm", "N"], [2, 0.5], [1, 1.5]]
    sheets = {"Details": [["Operator", "AB"]], "Step 1": rows, "Step 2": [*rows, [0.5, 3]]}
    blocks = read_blocks(save_workbook(tmp_path / f"book.{suffix}", sheets))
    assert [(block.sheet, len(block)) for block in blocks] == [("Step 1", 2), ("Step 2", 3)]
    assert blocks[1].require("force").numbers().tolist() == [0.5, 1.5, 3]


def test_text_named_xls_is_text_and_a_damaged_xls_is_refused(tmp_path):
    (tmp_path / "text.xls").write_text(LOG.replace(",", "\t"))
    assert len(read_table(tmp_path / "text.xls")) == 3
    path = save_workbook(tmp_path / "cut.xls", {"one": [["a"], [1]]})
    path.write_bytes(path.read_bytes()[:700])
    with pytest.raises(InputError, match="not a readable"):
        read_table(path)


@pytest.mark.parametrize("form", SAVED_AS)
@pytest.mark.parametrize("note", ["<divider>", "Cycle,2", "Mean,1.5,2.5", "End of test\nRows,3"])
def test_dividers_and_footers_are_no_readings(tmp_path, form, note):
    text = f"{LOG}{note}\n2,9,30\n{note}\n3,8,40\n4,7,50\n5,6,60\n{note}\n"
    (tmp_path / "log.csv").write_bytes(SAVED_AS[form](text).encode())
    (block,) = read_blocks(tmp_path / "log.csv")
    assert block.require("force").numbers().tolist() == [-0.005, 1.5, 22.5, 30, 40, 50, 60]


def test_a_new_header_starts_a_block(tmp_path):
    other = "Peaks\nLoad,Travel\nkN,mm\n1,2\n3,4\n"
    (tmp_path / "log.csv").write_text(f"Results\n{other}Specimen 1\n{LOG}Specimen 2\n{LOG}{other}")
    blocks = read_blocks(tmp_path / "log.csv")
    assert [(block.columns[0].unit, len(block)) for block in blocks] == [
        ("kN", 2),
        ("s", 3),
        ("s", 3),
        ("kN", 2),
    ]
    assert blocks[2].preamble == [["Specimen 2"]]


@pytest.mark.parametrize("encoding", ["cp1252", "gbk", "utf-16"])
def test_a_named_encoding_is_used_for_that_table(tmp_path, encoding):
    (path := tmp_path / "a.csv").write_bytes("a,b\nPrüfer,2\n".encode(encoding))
    assert read_table(path, ["a", "b"], encoding=encoding).require("a").texts() == ["Prüfer"]
    with pytest.raises(InputError, match="--encoding"):
        read_table(path)
    with pytest.raises(InputError, match="not the name of an encoding"):
        read_table(path, encoding="hex")


def test_the_encoding_option_reaches_a_commands_table(sograb, tmp_path):
    (tmp_path / "set.csv").write_bytes("name,size\nTüll,30x50\n".encode("cp1252"))
    command = "cloth", "sets", tmp_path / "set.csv", "--json", "--out", tmp_path / "sets.html"
    assert "--encoding" in sograb(*command)[2]
    assert "Tüll" in str(json.loads(sograb(*command, "--encoding", "cp1252")[1]))


def test_an_endless_row_is_refused_before_the_workbook_is_parsed(tmp_path, monkeypatch):
    monkeypatch.delattr(openpyxl, "load_workbook")
    with zipfile.ZipFile(tmp_path / "wide.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", "<row>" + "<c/>" * 1_000_000)
    with pytest.raises(InputError, match="limit of 1,000 columns"):
        read_table(tmp_path / "wide.xlsx")


def test_input_past_a_limit_is_refused(read, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="limit of 2 rows"):
        read(SHEET, max_rows=2)
    with pytest.raises(InputError, match="limit of 2,000,000 rows"):
        read(b"1\n" * 2_100_000)
    with (tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(10**10)
    with pytest.raises(InputError, match="larger than the limit"):
        read_table(tmp_path / "huge.csv")
    monkeypatch.setattr(reader, "MAX_CELLS", 10)
    with pytest.raises(InputError, match="limit of 10 cells"):
        read(SHEET)
    monkeypatch.setattr(workbooks, "MAX_TABLE_BYTES", 5000)
    with zipfile.ZipFile(tmp_path / "packed.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 10_000)
    with pytest.raises(InputError, match="larger than the limit"):
        read_table(tmp_path / "packed.xlsx")


def test_a_real_log_agrees_with_numpy(shared_data):
    path = shared_data / "foam_shoe" / "leap-comp-2.txt"
    columns = [column.numbers() for column in read_table(path).columns]
    np.testing.assert_array_equal(np.transpose(columns), np.loadtxt(path, skiprows=1))


@pytest.mark.parametrize(
    ("name", "rows"),
    [("1BAT-DIR1-1_first14rows.TRA", 14), ("instron_bluehill_leap-tension-2_1.csv", 1043)],
)
def test_real_machine_exports(shared_data, name, rows):
    table = read_table(shared_data / "machine_exports" / name)
    assert [column.unit for column in table.columns[-3:]] == ["s", "mm", "N"]
    assert len(table.columns[-1].numbers()) == rows
