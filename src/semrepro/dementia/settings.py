"""The `dementia` section of the config."""

from typing import Annotated, Literal, Self

from pydantic import Field, JsonValue, model_validator

from semrepro.config.base import Settings, UserPath
from semrepro.dementia.limits import MAX_EPOCHS, MAX_HIDDEN, MAX_SEED_COUNT

Activation = Literal["linear", "relu"]
Deletion = Literal["random", "strongest", "weakest"]
Frequency = Literal["uniform", "skewed"]


class NormsSettings(Settings):
    """Feature norms to learn in place of a tree."""

    path: UserPath | None = None
    """A table of feature norms, wide or long, as delimited text or xlsx; null is the tree."""
    threshold: float = Field(default=1, gt=0)
    """The minimum cell value that counts as "has the feature"."""
    item_column: str | None = None
    """The column of item names; null recognises concept, item, exemplar, word, cue and name."""
    feature_column: str | None = None
    """A long table's column of feature names; null recognises feature, property and attribute."""
    count_column: str | None = None
    """A long table's column of counts; null recognises Prod_Freq, pf and count, or else counts rows."""
    items: UserPath | None = None
    """A second table with one row per item, if frequencies or categories are not in the norms themselves."""
    frequency_column: str | None = None
    """The column of item frequencies, for skewed relearning; null recognises frequency."""
    category_column: str | None = None
    """The column of item categories, which define the types of naming error; null recognises category and domain."""
    bands: list[Annotated[int, Field(ge=2)]] | None = Field(default=None, min_length=1, max_length=7)
    """The fewest items that share a feature of each band but the last, such as [65, 16, 3]; null follows the data."""

    @model_validator(mode="after")
    def _check_path(self) -> Self:
        given = [name for name, value in self if value is not None and name != "threshold"]
        if given and self.path is None:
            raise ValueError(f"{given[0]} describes a table of norms. Set path too.")
        return self


class TreeSettings(Settings):
    """The tree that is learnt when there are no norms. The default is the paper's."""

    depth: int = Field(default=3, ge=1, le=12)
    """Splits from the root to an item. There is one more level of features than this."""
    branching: Annotated[int, Field(ge=2)] | list[Annotated[int, Field(ge=2)]] = 2
    """Children per node, or a list with a number for each split, from the root down."""

    @model_validator(mode="after")
    def _check_split_count(self) -> Self:
        if isinstance(self.branching, list) and len(self.branching) != self.depth:
            raise ValueError(
                f"branching lists {len(self.branching)} splits, but depth is {self.depth}. Make them agree."
            )
        return self

    @property
    def splits(self) -> list[int]:
        return self.branching if isinstance(self.branching, list) else [self.branching] * self.depth


class TherapySettings(Settings):
    """One block of extra training on some items."""

    items: list[str] = Field(min_length=1)
    """The names of the treated items."""
    neurons_left: int = Field(ge=1, le=MAX_HIDDEN)
    """The stage of atrophy at which the therapy is given."""
    epochs: int = Field(default=200, ge=0, le=MAX_EPOCHS)
    """Epochs of training on the treated items alone."""


class NetworkSettings(Settings):
    """How a network is built and first trained."""

    hidden: int | None = Field(default=None, ge=1, le=MAX_HIDDEN)
    """Hidden neurons; null is 2.5 per item and at most 64, so 20 for the paper's tree."""
    rate: float | None = Field(default=None, gt=0)
    """The learning rate; null is 0.05 for the paper's tree, and falls with the data's largest singular value."""
    epochs: int | None = Field(default=None, ge=1, le=MAX_EPOCHS)
    """Epochs of initial training; null is 2,000, or more where the rate and the data require it."""
    initial_scale: float = Field(default=0.001, ge=1e-8, le=1)
    """The standard deviation of the initial weights."""
    relu_bias: bool = False
    """Whether the ReLU network's hidden neurons learn a bias."""
    relu_leak: float = Field(default=0, ge=0, lt=1)
    """The ReLU's slope below zero."""


class ModelSettings(NetworkSettings):
    """A network, its atrophy and its naming rule."""

    relearn_epochs: int = Field(default=200, ge=0, le=MAX_EPOCHS)
    """Epochs of relearning after each deletion. It is compared with 0, and may itself be 0."""
    deletion: Deletion = "random"
    """Which neuron is deleted next: a random one, or the one that contributes most or least to the output."""
    naming_threshold: float = Field(default=0.4, gt=0, lt=1)
    """The output that a name must exceed. Below it, the response is a more general name or an omission."""


class DementiaSettings(ModelSettings):
    """A two-layer network learns the features of items, then loses its hidden neurons one by one."""

    data: NormsSettings = NormsSettings()
    """Your own feature norms."""
    tree: TreeSettings = TreeSettings()
    """The generated tree."""
    seeds: int = Field(default=200, ge=1, le=MAX_SEED_COUNT)
    """Networks per condition."""
    check_seeds: int = Field(default=5, ge=1, le=MAX_SEED_COUNT)
    """On norms and on trees of over 100 items, the seed limit of each robustness variation and relearning dose."""
    therapy: TherapySettings | None = None
    """Naming therapy, as {items: [Dog, Oak], neurons_left: 4, epochs: 200}: with that many neurons left, the linear
    network gets that many epochs of training on those items alone. null runs none."""

    def dump_model_settings(self) -> dict[str, JsonValue]:
        """The fields of `ModelSettings`, as a rule's params."""
        return self.model_dump(include=set(ModelSettings.model_fields))

    def dump_dataset_settings(self) -> dict[str, JsonValue]:
        """The fields that `check.load_dataset` reads, without the paths, as a rule's params."""
        names = {*NetworkSettings.model_fields, "relearn_epochs", "tree", "data"}
        return self.model_dump(include=names, exclude={"data": {"path", "items"}})
