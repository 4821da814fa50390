"""A package index that is a local folder."""

import os
import zipfile


def local_index(tmp_path, monkeypatch):
    """The operator's pip configuration, which names a folder with one wheel that needs numpy."""
    (folder := tmp_path / "wheels").mkdir()
    add_wheel(folder, "acorn", 1, "KIND = 'oak'", "numpy")
    (tmp_path / "pip.conf").write_text(f"[install]\nno-index = true\nfind-links = {folder}\n")
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    return folder


def add_wheel(folder, name, release, source, *needs):
    about = f"Metadata-Version: 2.1\nName: {name}\nVersion: {release}"
    with zipfile.ZipFile(folder / f"{name}-{release}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", source)
        details = f"{name}-{release}.dist-info"
        wheel.writestr(f"{details}/METADATA", about + "".join(f"\nRequires-Dist: {one}" for one in needs))
        wheel.writestr(f"{details}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any")
        wheel.writestr(f"{details}/RECORD", "")
