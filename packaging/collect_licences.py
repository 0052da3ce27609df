"""Copies the licences of the conda packages that own some files: ENVIRONMENT TARGET FILE..."""

import json
import shutil
import sys
from pathlib import Path


def main(environment: Path, target: Path, files: list[Path]) -> None:
    root = environment.resolve()
    wanted = {str(file.resolve().relative_to(root)) for file in files}
    target.mkdir(parents=True, exist_ok=True)
    lines = []
    for record in sorted(environment.glob("conda-meta/*.json")):
        package = json.loads(record.read_text())
        if wanted.isdisjoint(package["files"]):
            continue
        lines.append(f"{package['name']} {package['version']}: {package['license']}\n")
        texts = Path(package["extracted_package_dir"], "info", "licenses")
        if texts.is_dir():
            shutil.copytree(texts, target / package["name"], dirs_exist_ok=True)
    (target / "index.txt").write_text("".join(lines))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), [Path(file) for file in sys.argv[3:]])
