import pytest
from grasp import squeezes
from grasp.cloud_files import save


@pytest.fixture(scope="session")
def clouds(tmp_path_factory):
    """A folder with an egg as before.ply, again0..2.ply, soft.ply (3 mm narrower) and flat.ply."""
    folder, egg = tmp_path_factory.mktemp("egg"), squeezes.shape("egg")
    meshes = {"before": egg, "soft": squeezes.squeezed(egg, 0.003)}
    meshes |= {f"again{index}": egg for index in range(3)}
    for seed, (name, mesh) in enumerate(meshes.items()):
        save(folder / f"{name}.ply", squeezes.all_round(mesh, 2500, seed=seed).points)
    save(folder / "flat.ply", squeezes.all_round(egg, 2500).points * [1, 1, 0] + [0, 0, 1])
    return folder
