import pytest
import torch
from torch import nn

from semrepro.eeg import EEGNet
from semrepro.eeg.models.eegnet import EEGNetModule


def make_published_network(module, channel_count):
    """The layers of Lawhern et al.'s EEGNet-8,2 at 128 Hz in their own order, with the weights of `module`."""
    weights = [
        module.temporal[:, None, None],
        module.spatial[:, None, :, None],
        module.depthwise[:, None, None],
        module.pointwise[..., None, None],
        module.classifier,
    ]
    network = nn.Sequential(
        nn.Conv2d(1, 8, (1, 64), padding="same", bias=False),
        nn.BatchNorm2d(8),
        nn.Conv2d(8, 16, (channel_count, 1), groups=8, bias=False),
        nn.BatchNorm2d(16),
        nn.ELU(),
        nn.AvgPool2d((1, 4)),
        nn.Conv2d(16, 16, (1, 16), padding="same", groups=16, bias=False),
        nn.Conv2d(16, 16, 1, bias=False),
        nn.BatchNorm2d(16, eps=1e-3),
        nn.ELU(),
        nn.AvgPool2d((1, 8)),
        nn.Flatten(),
        nn.Linear(64, 2, bias=False),
    )
    for layer, weight in zip([m for m in network if isinstance(m, nn.Conv2d | nn.Linear)], weights, strict=True):
        layer.load_state_dict({"weight": weight})
    nn.init.uniform_(network[1].weight, 0.5, 2)
    nn.init.normal_(network[1].bias)
    return network


@pytest.mark.filterwarnings("ignore:Using padding='same'")
def test_computes_the_published_network(monkeypatch):
    monkeypatch.setattr("semrepro.eeg.models.eegnet.DROPOUT", 0)
    torch.manual_seed(0)
    module, X = EEGNetModule(channel_count=5, sample_count=128, rate=128), 10 * torch.randn(12, 5, 128)
    torch.testing.assert_close(module(X), make_published_network(module, 5)(X[:, None]), atol=1e-3, rtol=0)


def test_training_keeps_the_norm_constraints_and_the_global_generator(make_cohort):
    generator_state = torch.get_rng_state()
    module = EEGNet(step_count=5, learning_rate=0.1).fit(*make_cohort()).module_
    assert module.spatial.norm(dim=1).max().item() == pytest.approx(1, abs=1e-5)
    assert module.classifier.norm(dim=1).max().item() == pytest.approx(0.25, abs=1e-5)
    assert torch.equal(torch.get_rng_state(), generator_state)
