"""The import path of each estimator, so that naming a model imports none."""

DECODERS = {
    "lda": "semrepro.eeg.models.lda:ShrinkageLDA",
    "mlp": "semrepro.eeg.models.mlp:MLP",
    "xdawn": "semrepro.eeg.models.xdawn:XdawnTangentSpace",
    "recommended": "semrepro.eeg.models.recommended:Recommended",
    "recommended_aligned": "semrepro.eeg.models.aligned:RecommendedAligned",
    "time_frequency": "semrepro.eeg.models.time_frequency:TimeFrequencyLDA",
    "eegnet": "semrepro.eeg.models.eegnet:EEGNet",
}
"""The classifiers that need no search, by their name in `eeg.models`."""

REGRESSION = "regression"
ESTIMATORS = DECODERS | {
    REGRESSION: "semrepro.eeg.models.regression:GradedRegressor",
    "gru": "semrepro.eeg.gru.classifier:AttentionGRUClassifier",
}
"""Every built-in estimator. Saved models store these keys, which must therefore never change."""

LINEAR_DECODERS = ("lda", "recommended", "recommended_aligned")
"""The decoders whose log odds are mainly linear in the amplitudes, so that an activation pattern describes them."""


def get_module_name(model: str) -> str:
    """The module that defines `model`: a name in `eeg.models`, REGRESSION, or a user's import path."""
    path = ESTIMATORS.get("gru" if model == "attention_gru" else model, model)
    return path.partition(":")[0] if ":" in path else path.rpartition(".")[0]
