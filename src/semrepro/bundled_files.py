"""Where the Snakefile, `workflow/` and `config/` are: inside the package when installed, else in the checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parents[1]
CONFIG = ROOT / "config"
SCRIPTS = ROOT / "workflow" / "scripts"
PROFILES = ROOT / "workflow" / "profiles"
TEMPLATES = _PACKAGE / "report" / "templates"
