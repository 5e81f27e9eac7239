"""The results of a fit or an evaluation."""

from __future__ import annotations

import html
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Report:
    """The contents of results.json and report.html. A notebook shows the page."""

    results: dict[str, Any]
    html: str = field(repr=False)

    @classmethod
    def read(cls, folder: str | Path) -> Report:
        return cls(
            json.loads(Path(folder, "results.json").read_bytes()),
            Path(folder, "report.html").read_text(encoding="utf-8"),
        )

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each result, by its name."""
        import pandas as pd

        table = pd.DataFrame(self.results["results"]).set_index("name")
        return table.select_dtypes("number")

    def __repr__(self) -> str:
        return repr(self.scores)

    def _repr_html_(self) -> str:
        # A frame of its own keeps the page's styles out of the notebook.
        page = html.escape(self.html)
        return f'<iframe sandbox width="100%" height="600" srcdoc="{page}"></iframe>'
