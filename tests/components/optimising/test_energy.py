import pytest

from noria_components.optimising.energy import metered, processor_meters


def zone(root, number, name, energy):
    (folder := root / f"intel-rapl:{number}").mkdir()
    (folder / "name").write_text(f"{name}\n")
    (folder / "max_energy_range_uj").write_text("9999999\n")
    if energy is not None:
        (folder / "energy_uj").write_text(f"{energy}\n")
    return folder / "energy_uj"


def test_packages_and_memory_add_up_also_when_a_counter_goes_round(tmp_path):
    ends = {
        zone(tmp_path, "0", "package-0", 9_000_000): 500_000,
        zone(tmp_path, "0:0", "core", 0): 1_000_000,
        zone(tmp_path, "0:1", "dram", 100): 250_100,
        zone(tmp_path, "1", "psys", 0): 5_000_000,
    }
    with metered(processor_meters(tmp_path), joules := {}):
        for file, energy in ends.items():
            file.write_text(str(energy))
    assert joules == {"RAPL": pytest.approx(1.75)}


def test_a_counter_that_cannot_be_read_is_no_meter(tmp_path):
    zone(tmp_path, "0", "package-0", None)
    assert processor_meters(tmp_path) == processor_meters(tmp_path / "absent") == []
