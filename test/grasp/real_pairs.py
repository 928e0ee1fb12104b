"""The twelve pairs of real depth frames, each written again as views files with its masks."""

import csv

import yaml


def pairs(folder):
    with (folder / "pairs.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def with_masks(folder, name, thing, out):
    """Write the views file `name` into `out`, with the masks of `thing`. Return its path."""
    listed = yaml.safe_load((folder / name).read_text())
    for view in listed["views"]:
        view["mask"] = str(folder / "masks" / view["file"].replace(".png", f"_{thing}.png"))
        view["pose"][0][3] += 0.5  # m; on a rig, no camera can sit in the robot's base
        view.update({key: str(folder / view[key]) for key in ("file", "colour")})
    (path := out / f"{thing}_{name}").write_text(yaml.safe_dump(listed))
    return path
