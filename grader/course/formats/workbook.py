"""Reading the sheets of an .xlsx, .xls or .ods workbook."""

import csv
import io
import zipfile
from collections.abc import Iterator
from pathlib import Path

from grader.errors import UserError
from grader.limits import MB

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MAX_UNPACKED_BYTES = 100 * MB
MAX_CELLS = 2_000_000


def sheets_as_csv(path: Path, data: bytes) -> Iterator[str]:
    """Each sheet, with its rows in their places."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if data.startswith(SIGNATURES[0]):
            members = zipfile.ZipFile(io.BytesIO(data)).infolist()
            if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
                limit = f"{MAX_UNPACKED_BYTES // MB} MB"
                raise UserError(f"{path} unpacks to over {limit}, too large for a class list.")
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name)
            height, width = (last + 1 for last in sheet.end or (0, 0))
            if height * width > MAX_CELLS:
                raise UserError(
                    f"{path}: the sheet {name!r} reaches row {height:,} and column {width:,}, too "
                    "large for a class list. Delete any stray cell out there."
                )
            rows = sheet.to_python(skip_empty_area=False)
            csv.writer(buffer := io.StringIO()).writerows(map(_text, row) for row in rows)
            yield buffer.getvalue()
    except (CalamineError, zipfile.BadZipFile) as error:
        raise UserError(
            f"{path} cannot be read as a workbook ({error}). Save the sheet as CSV UTF-8."
        ) from error


def _text(value: object) -> str:
    """A workbook holds an id as a float, whose digits past the fifteenth are lost."""
    if isinstance(value, float) and value.is_integer():
        return f"{value:.0f}" if abs(value) < 1e15 else f"{value:E}"
    return str(value)
