"""Cloud files for the tests, written without the product's own code."""

import lzf
import numpy as np

NO_BODY = "--set", "body.fit=false"  # for commands whose tests read no figure of the whole body


def ply(points, colours=None, encoding="binary_little_endian", kind="float"):
    order = ">" if "big" in encoding else "<"
    columns = list(np.asarray(points, order + {"float": "f4", "double": "f8"}[kind]).T)
    properties = [f"property {kind} {axis}" for axis in "xyz"]
    if colours is not None:
        columns += list(np.uint8(colours).T)
        properties += [f"property uchar {name}" for name in ("red", "green", "blue")]
    header = ["ply", f"format {encoding} 1.0", f"element vertex {len(points)}", *properties]
    return _lines([*header, "end_header"]) + _body(columns, encoding == "ascii")


def pcd(points, colours, encoding="binary", colour_type="U"):
    packed = np.uint32(colours) @ np.uint32([1 << 16, 1 << 8, 1])
    columns = [*np.float32(points).T, packed.view("f4") if colour_type == "F" else packed]
    header = ["# a test", "VERSION .7", "FIELDS x y z rgb", "SIZE 4 4 4 4"]
    header += [f"TYPE F F F {colour_type}", "COUNT 1 1 1 1", f"WIDTH {len(points)}", "HEIGHT 1"]
    header = _lines([*header, f"POINTS {len(points)}", f"DATA {encoding}"])
    if encoding != "binary_compressed":
        return header + _body(columns, encoding == "ascii")
    raw = b"".join(column.tobytes() for column in columns)
    block = lzf.compress(raw, 2 * len(raw) + 16)
    return header + np.uint32([len(block), len(raw)]).tobytes() + block


def save(path, points, colours=None):
    path.write_bytes(ply(points, colours))
    return path


def _lines(lines):
    return "".join(line + "\n" for line in lines).encode()


def _body(columns, text):
    rows = np.rec.fromarrays(columns)
    return _lines(" ".join(map(repr, row)) for row in rows.tolist()) if text else rows.tobytes()
