import re
import tomllib
from pathlib import Path

import mossae_lab as ml

ROOT = Path(__file__).parent.parent


def test_the_package_its_metadata_and_its_citation_agree():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    cited = re.search(r"^version: (.*)", (ROOT / "CITATION.cff").read_text("utf-8"), re.M)[1]
    assert ml.__version__ == project["version"] == cited
