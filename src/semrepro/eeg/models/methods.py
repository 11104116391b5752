"""Each model's description and references, for the methods section of a report."""

from typing import NamedTuple


class Method(NamedTuple):
    """One sentence with author-year citations, and the references that it cites."""

    sentence: str
    references: tuple[str, ...]


_LEDOIT = (
    "Ledoit, O., & Wolf, M. (2004). A well-conditioned estimator for large-dimensional covariance matrices. "
    "Journal of Multivariate Analysis, 88(2), 365–411."
)
_BLANKERTZ = (
    "Blankertz, B., Lemm, S., Treder, M., Haufe, S., & Müller, K.-R. (2011). Single-trial analysis and classification "
    "of ERP components: A tutorial. NeuroImage, 56(2), 814–825."
)
_RIVET = (
    "Rivet, B., Souloumiac, A., Attina, V., & Gibert, G. (2009). xDAWN algorithm to enhance evoked potentials: "
    "Application to brain–computer interface. IEEE Transactions on Biomedical Engineering, 56(8), 2035–2043."
)
_BARACHANT = (
    "Barachant, A., Bonnet, S., Congedo, M., & Jutten, C. (2012). Multiclass brain–computer interface classification "
    "by Riemannian geometry. IEEE Transactions on Biomedical Engineering, 59(4), 920–928."
)
_GAVISH = (
    "Gavish, M., & Donoho, D. L. (2017). Optimal shrinkage of singular values. IEEE Transactions on Information "
    "Theory, 63(4), 2137–2152."
)
_WILLIAMS = (
    "Williams, C. K. I., & Seeger, M. (2001). Using the Nyström method to speed up kernel machines. Advances in Neural "
    "Information Processing Systems, 13, 682–688."
)
_KINGMA = (
    "Kingma, D. P., & Ba, J. (2015). Adam: A method for stochastic optimization. International Conference on Learning "
    "Representations."
)
_LAWHERN = (
    "Lawhern, V. J., Solon, A. J., Waytowich, N. R., Gordon, S. M., Hung, C. P., & Lance, B. J. (2018). EEGNet: A "
    "compact convolutional neural network for EEG-based brain–computer interfaces. Journal of Neural Engineering, "
    "15(5), 056013."
)
_CHO = (
    "Cho, K., van Merriënboer, B., Gulcehre, C., Bahdanau, D., Bougares, F., Schwenk, H., & Bengio, Y. (2014). "
    "Learning phrase representations using RNN encoder–decoder for statistical machine translation. Proceedings of "
    "EMNLP, 1724–1734."
)
_GRU = (
    "A one-layer bidirectional GRU (Cho et al., 2014) {pooling}, after Motomura et al., was trained with Adam "
    "(Kingma & Ba, 2015) on standardised amplitudes augmented with Gaussian noise."
)
_MATCHED_FILTER = (
    "whitened the trials in time and across channels, matched them to {effect} with and without denoising by singular "
    "value shrinkage (Gavish & Donoho, 2017), applied kernel ridge regression (Williams & Seeger, 2001) to its "
    "strongest sources, and combined these scores with weights fitted on held-out training participants"
)
_CLASSIFIER = _MATCHED_FILTER.format(effect="the class difference")
_FILTER_REFERENCES = (_GAVISH, _WILLIAMS)

METHODS = {
    "attention_gru": Method(_GRU.format(pooling="with attention over time"), (_CHO, _KINGMA)),
    "gru": Method(_GRU.format(pooling="whose two final states fed the classifier"), (_CHO, _KINGMA)),
    "lda": Method(
        "Linear discriminant analysis was fitted to each channel's mean amplitudes in bins of about 60 ms (Blankertz "
        "et al., 2011), with the covariance shrunk by the rule of Ledoit and Wolf (2004).",
        (_BLANKERTZ, _LEDOIT),
    ),
    "mlp": Method(
        "A multilayer perceptron with 32 rectified hidden units was trained for 20 epochs with Adam (Kingma & Ba, "
        "2015) on standardised mean amplitudes in bins of about 60 ms.",
        (_KINGMA,),
    ),
    "xdawn": Method(
        "Trials were projected on up to four xDAWN filters per class (Rivet et al., 2009), and their covariances with "
        "the class averages were classified by logistic regression in the Riemannian tangent space (Barachant et al., "
        "2012).",
        (_BARACHANT, _RIVET),
    ),
    "time_frequency": Method(
        "Linear discriminant analysis with shrinkage (Ledoit & Wolf, 2004) was fitted to the magnitudes of each "
        "channel's Morlet wavelet transform at 4, 6, 9, 13 and 18 Hz.",
        (_LEDOIT,),
    ),
    "eegnet": Method(
        "EEGNet-8,2 (Lawhern et al., 2018), with its kernels and pooling scaled to the sampling rate, was trained "
        "with Adam (Kingma & Ba, 2015) for a fixed number of steps.",
        (_KINGMA, _LAWHERN),
    ),
    "recommended": Method(f"The recommended decoder {_CLASSIFIER}.", _FILTER_REFERENCES),
    "recommended_aligned": Method(
        f"The aligned decoder {_CLASSIFIER}; it adapted its noise covariance and offset to each test participant's "
        "unlabelled trials.",
        _FILTER_REFERENCES,
    ),
    "regression": Method(
        f"The regressor {_MATCHED_FILTER.format(effect='their slope on the target')}.",
        _FILTER_REFERENCES,
    ),
}
"""By the name in `eeg.models`. A user's own estimator has no entry."""
