"""Writes the same sample workbooks with openpyxl and with xlwt, into the current folder."""
from datetime import date, datetime, time

import openpyxl
import xlwt
from openpyxl.utils.datetime import CALENDAR_MAC_1904

PEOPLE = [["id", "name", "amount"], [1, "Ann", 10.5], [2, "Bob", 20], [3, "Cy", 30]]
DATES = [["id", "at"], [1, (date(2024, 1, 31), "dd/mm/yyyy")], [2, (datetime(1999, 12, 31, 23, 59, 59), "yyyy-mm-dd hh:mm")]]


def save(name, sheets, merged=(), hidden=(), from1904=False):
    """A cell is a value or a pair of value and format. A merge is top, bottom, left, right."""
    new, old = openpyxl.Workbook(), xlwt.Workbook()
    new.remove(new.active)
    if from1904:
        new.epoch, old.dates_1904 = CALENDAR_MAC_1904, True
    for title, rows in sheets.items():
        new_sheet, old_sheet = new.create_sheet(title), old.add_sheet(title)
        if title in hidden:
            new_sheet.sheet_state, old_sheet.visibility = "hidden", 1
        for r, row in enumerate(rows):
            for c, cell in enumerate(row):
                value, pattern = cell if isinstance(cell, tuple) else (cell, "General")
                if value is None:
                    continue
                new_sheet.cell(r + 1, c + 1, value).number_format = pattern
                if value == "#N/A":
                    old_sheet.row(r).set_cell_error(c, "#N/A!")
                else:
                    old_sheet.write(r, c, value, xlwt.easyxf(num_format_str=pattern) if pattern != "General" else xlwt.Style.default_style)
        for top, bottom, left, right in merged:
            new_sheet.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
            old_sheet.merged_ranges.append((top, bottom, left, right))
    new.save(name + ".xlsx")
    old.save(name + ".xls")


save("values", {"Values": [["case", "value"]] + [[case, value] for case, value in {
    "added": 0.1 + 0.2, "third": 1 / 3, "whole": 12.0, "hundredths": -9892.73, "tiny": 1.5e-9, "percent": (0.125, "0%"),
    "rounded": (2.345, "0.0"), "long": 1234567890123456, "postcode": (731, "00000"), "grouped": (1234567, "000\\-0000"),
    "unit": (5, '00" days"'), "yes": True, "noon": (45292.5, "yyyy-mm-dd"), "day": (45292, "d-mmm-yy"),
    "midnight": (45292, "m/d/yy h:mm"), "clock": (time(9, 30), "h:mm AM/PM"), "duration": (1.5, "[h]:mm"),
    "first": (1, "yyyy-mm-dd"), "leap": (60, "yyyy-mm-dd"), "march": (61, "yyyy-mm-dd"), "spaced": " Oslo\u00a0",
    "accent": "Malmo\u0308", "marks": 'a<b & "c"\nd', "wide": "\u6771\u4eac \U0001f600", "empty": None,
}.items()]})
save("dates", {"Dates": DATES})
save("dates1904", {"Dates": DATES}, from1904=True)
save("codes", {"Codes": [["code", "postcode", "at", "day"]] + [[f"A{n}", f"{n}000", (45292.5, "yyyy-mm-dd"), f"2{n}.01.2024"] for n in range(1, 9)] + [[12, "9000", None]]})
save("long_texts", {"Texts": [["id", "text"]] + [[n, ("\u00e9\u0416" if n % 2 else "ab") * (n * 700)] for n in range(1, 20)]})
save("people", {"People": PEOPLE})
save("report", {"Report": [["Sales by person"], [], *[[None, None, *row] for row in PEOPLE[:3]], [], [None, None, *PEOPLE[3]], [None, None, "Total", None, 60.5]]},
     merged=[(0, 0, 0, 4)])
save("wrong_total", {"People": PEOPLE + [["Total", None, 99]]})
save("noted", {"People": [row[1:] for row in PEOPLE] + [[], ["Source: the ledger"]]})
save("stray", {"People": PEOPLE + [[n, "x", 1] for n in range(4, 200)] + [[200, "x", 1, None, "check this"]]})
save("merged", {"Regions": [["region", "city"], ["North", "Oslo"], [None, "Bergen"], [None, "Bodo"], [None, "Rome"], ["West", "Cork"]]}, merged=[(1, 3, 0, 0)])
save("errors", {"People": PEOPLE[:2] + [[2, "Bob", "#N/A"], PEOPLE[3]]})
save("typed_as_text", {"Mixed": [["day", "amount"], ["01/02/2024", "1.234"], [(date(1940, 3, 4), "yyyy-mm-dd"), 1.234], ["12/31/2024", "5"], ["02/02/2024", "2,5"]]})
save("months", {"Empty": [], "Jan": PEOPLE[:2], "Secret": PEOPLE, "Feb": [["Amount", "ID", "Name"], [20, 2, "Bob"]], "2": PEOPLE[::3]}, hidden=["Secret"])
save("cover", {"About": [["Read me"], ["Figures are in euros"]], "People": PEOPLE})
save("two_tables", {"People": PEOPLE, "Cities": [["city", "country"], ["Oslo", "NO"]]})

uncalculated = openpyxl.Workbook()
for row in PEOPLE[:2] + [[2, "Bob", "=C2*2"]]:
    uncalculated.active.append(row)
uncalculated.save("uncalculated.xlsx")
