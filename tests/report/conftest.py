import numpy as np
import pandas as pd
import pytest

from semrepro.evidence import make_evidence_table
from semrepro.report.catalog import StudyClaims
from semrepro.report.claims import decide_claims


@pytest.fixture(scope="session")
def decide():
    """Decides claims, each a pattern on the measure of its name by default, on `(measures, data, ...)` tuples."""

    def decide_study(claims, *runs, cross_validated=None, **study_fields):
        claims = {
            name: {"title": f"Title of {name}", "statement": "", "rule": "pattern", "measure": name} | fields
            for name, fields in claims.items()
        }
        source = StudyClaims(title="A study", source="A source", claims=claims, **study_fields)
        evidence = pd.concat(
            make_evidence_table({name: np.resize(values, 20) for name, values in measures.items()}, *labels)
            for measures, *labels in runs
        )
        if cross_validated is not None:
            evidence = evidence.assign(cross_validated=cross_validated)
        return decide_claims({"study": source}, {"study": evidence})

    return decide_study
