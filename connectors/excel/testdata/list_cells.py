"""Prints a workbook as openpyxl or xlrd reads it: each sheet's name, then a line for each row."""
import sys


def show(kind, value, pattern):
    if value is None or value == "":
        return "-"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    text = ascii(value)[1:-1] if isinstance(value, str) else str(value)
    return f"{kind}:{text}" + (f" [{pattern}]" if "--formats" in sys.argv and pattern != "General" else "")


def list_xlsx(path):
    import openpyxl
    from openpyxl.utils.escape import unescape

    kinds = {"s": "text", "n": "number", "d": "time", "b": "boolean", "f": "formula"}
    for sheet in openpyxl.load_workbook(path):
        widths = [sheet.column_dimensions[cell.column_letter].width for cell in sheet[1]]
        rows = [[(kinds[c.data_type], unescape(c.value) if c.data_type == "s" else c.value, c.number_format) for c in row] for row in sheet.rows]
        yield sheet.title, widths, rows


def list_xls(path):
    import xlrd

    book = xlrd.open_workbook(path, formatting_info=True, logfile=sys.stdout)  # a warning fails the test

    def read(cell):
        pattern = book.format_map[book.xf_list[cell.xf_index].format_key].format_str
        if cell.ctype == xlrd.XL_CELL_DATE:
            return "time", xlrd.xldate_as_datetime(cell.value, book.datemode), pattern
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return "boolean", bool(cell.value), pattern
        return "number" if cell.ctype == xlrd.XL_CELL_NUMBER else "text", cell.value, pattern

    for sheet in book.sheets():
        widths = [sheet.computed_column_width(i) / 256 for i in range(sheet.ncols)]
        yield sheet.name, widths, [[read(cell) for cell in row] for row in sheet.get_rows()]


for path in (arg for arg in sys.argv[1:] if not arg.startswith("--")):
    for name, widths, rows in (list_xls if path.endswith(".xls") else list_xlsx)(path):
        print("#", name, *([int(width) for width in widths] if "--widths" in sys.argv else []))
        for row in rows:
            print(" | ".join(show(*cell) for cell in row))
