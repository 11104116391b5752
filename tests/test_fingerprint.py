from semrepro.fingerprint import compute_code_hashes, find_module_files


def test_an_installed_estimator_is_hashed_with_its_helpers_and_without_other_packages(tmp_path, monkeypatch):
    sources = {
        "lab_decoders/__init__.py": "",
        "lab_decoders/model.py": "import numpy, lab_flat_helper, other_package\nfrom . import helper",
        "lab_decoders/helper.py": "SCALE = 1",
        "lab_flat_helper.py": "OFFSET = 1",
        "other_package/__init__.py": "",
    }
    site = tmp_path / "site-packages"
    for name, source in sources.items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_text(source)
    monkeypatch.syspath_prepend(site)
    hashed = compute_code_hashes(find_module_files("lab_decoders.model"))
    assert {file.relative_to(site).as_posix() for file in hashed} == sources.keys() - {"other_package/__init__.py"}
