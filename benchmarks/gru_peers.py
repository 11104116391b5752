"""The attention GRU as others would write it. All start from semrepro's initial weights and take its batches' order."""

import itertools

import numpy as np

from semrepro.eeg.gru.architecture import Architecture
from semrepro.eeg.gru.schedule import Schedule

SEED = 0


def standardize(X, *others):
    """As (trials, times, channels)."""
    mean, deviation = X.mean(axis=(0, 2), keepdims=True), X.std(axis=(0, 2), keepdims=True)
    return [np.ascontiguousarray(((each - mean) / deviation).transpose(0, 2, 1)) for each in (X, *others)]


def iterate_batches(X, y, schedule, settings, steps):
    """Noise is drawn once a batch, and shared by the networks that train on it."""
    random = np.random.default_rng(schedule.seed)
    for indices, _ in itertools.islice(schedule.iterate_batches(), steps):
        signals = X[indices]
        if settings.noise:
            signals += np.float32(settings.noise) * random.standard_normal(signals.shape, np.float32)
        yield signals, y[indices]


def fit_torch(X, y, hidden, augmentation, settings, epochs, seed=SEED):
    """A fitted `nn.GRU` model, as a function from trials to probabilities."""
    import torch

    from semrepro.eeg.gru.torch_model import AttentionGRU

    architecture = Architecture(X.shape[1], hidden, True)
    model, schedule = AttentionGRU(architecture), Schedule(len(X), augmentation, settings.batch_size, seed)
    model.load_state_dict(
        {
            name: torch.tensor(w)
            for name, w in architecture.split_parameters(architecture.initialize_parameters(seed)).items()
        }
    )
    optimiser = torch.optim.Adam(model.parameters(), settings.learning_rate, fused=True)
    mean, deviation = X.mean(axis=(0, 2), keepdims=True), X.std(axis=(0, 2), keepdims=True)
    for signals, labels in iterate_batches(standardize(X)[0], y, schedule, settings, schedule.count_steps(epochs)):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(model(torch.from_numpy(signals)), torch.from_numpy(labels)).backward()
        optimiser.step()

    @torch.inference_mode()
    def predict_proba(new):
        scaled = torch.from_numpy((new - mean) / deviation).transpose(1, 2)
        return torch.cat([model(part).softmax(1) for part in scaled.split(256)]).numpy()

    return predict_proba


def _stack_initial_weights(channels, hidden, seed, copies):
    """The initial weights, with leading axes (copies, direction)."""
    architecture = Architecture(channels, hidden, True)
    start = architecture.split_parameters(architecture.initialize_parameters(seed))
    weights = {
        name: np.stack([start[f"gru.{name}_l0"], start[f"gru.{name}_l0_reverse"]])
        for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
    } | {name: start[name] for name in ("attention.weight", "classifier.weight", "classifier.bias")}
    return {name: np.stack([value] * copies) for name, value in weights.items()}


def _search_grid(make_stack, X, y, X_validation, y_validation, grid, settings, epochs):
    """The last validation loss of each setting. The networks of one hidden size train as one stack over l2."""
    X, X_validation = standardize(X, X_validation)
    losses = {}
    for augmentation in grid["augmentation"]:
        schedule = Schedule(len(X), augmentation, settings.batch_size, SEED)
        stacks = {hidden: make_stack(X.shape[2], hidden, grid["l2"], settings) for hidden in grid["hidden"]}
        checkpoints = {schedule.count_steps(quarter / 4) for quarter in range(1, 4 * epochs + 1)}
        for count, (signals, labels) in enumerate(iterate_batches(X, y, schedule, settings, max(checkpoints)), 1):
            for hidden, (step, validate) in stacks.items():
                step(signals, labels)
                if count in checkpoints:
                    for l2, loss in zip(grid["l2"], validate(X_validation, y_validation), strict=True):
                        losses[hidden, augmentation, l2] = float(loss)
    return np.array([losses[setting] for setting in sorted(losses)])


def _make_torch_stack(channels, hidden, l2s, settings):
    import torch

    start = _stack_initial_weights(channels, hidden, SEED, len(l2s))
    w = {name: torch.tensor(value, requires_grad=True) for name, value in start.items()}
    optimiser, penalty = torch.optim.Adam(w.values(), settings.learning_rate, fused=True), torch.tensor(l2s)

    def losses(signals, labels):
        x, models = torch.from_numpy(signals), len(l2s)
        trials, times = x.shape[:2]
        directions = [
            torch.nn.functional.linear(signal, w["weight_ih"][:, d].flatten(0, 1), w["bias_ih"][:, d].flatten())
            for d, signal in enumerate((x, x.flip(1)))
        ]
        inputs = torch.stack(directions).unflatten(3, (models, -1)).permute(2, 3, 0, 4, 1).flatten(1, 2).contiguous()
        recurrent, bias = w["weight_hh"].flatten(0, 1), w["bias_hh"].flatten(0, 1)[..., None]
        h, states = torch.zeros(2 * models, hidden, trials), []
        for projected in inputs.unbind():
            (x_gates, x_new), (h_gates, h_new) = (
                part.split(2 * hidden, 1) for part in (projected, torch.baddbmm(bias, recurrent, h))
            )
            r, z = (x_gates + h_gates).sigmoid().chunk(2, 1)
            h = torch.lerp(torch.addcmul(x_new, r, h_new).tanh(), h, z)
            states.append(h)
        forward, backward = torch.stack(states).view(times, models, 2, hidden, trials).unbind(2)
        both = torch.cat([forward, backward.flip(0)], 2)
        attention = (both * w["attention.weight"].transpose(1, 2)).sum(2, keepdim=True).softmax(0)
        logits = torch.baddbmm(w["classifier.bias"][..., None], w["classifier.weight"], (attention * both).sum(0))
        targets = torch.from_numpy(labels).expand(models, -1)
        return torch.nn.functional.cross_entropy(logits, targets, reduction="none").mean(1)

    def step(signals, labels):
        optimiser.zero_grad()
        squares = sum(value.square().flatten(1).sum(1) for name, value in w.items() if "weight" in name)
        (losses(signals, labels) + penalty * squares).sum().backward()
        optimiser.step()

    return step, torch.no_grad()(losses)


def _make_jax_functions():
    import jax
    import jax.numpy as jnp

    def run_direction(x, w, direction):
        def cell(h, projected):
            x_r, x_z, x_n = jnp.split(projected, 3)
            h_r, h_z, h_n = jnp.split(w["weight_hh"][direction] @ h + w["bias_hh"][direction][:, None], 3)
            n = jnp.tanh(x_n + jax.nn.sigmoid(x_r + h_r) * h_n)
            h = n + jax.nn.sigmoid(x_z + h_z) * (h - n)
            return h, h

        inputs = jnp.einsum("btc,gc->tgb", x, w["weight_ih"][direction]) + w["bias_ih"][direction][:, None]
        return jax.lax.scan(cell, jnp.zeros((w["weight_hh"].shape[-1], len(x))), inputs, reverse=bool(direction))[1]

    def loss(w, x, labels):
        states = jnp.concatenate([run_direction(x, w, 0), run_direction(x, w, 1)], 1)
        attention = jax.nn.softmax((states * w["attention.weight"].T).sum(1, keepdims=True), axis=0)
        logits = w["classifier.weight"] @ (attention * states).sum(0) + w["classifier.bias"][:, None]
        return jax.nn.softplus((logits[1] - logits[0]) * (1 - 2 * labels)).mean()

    def adam(w, mean, square, l2, x, labels, count, rate):
        gradients = jax.grad(loss)(w, x, labels)
        gradients = {name: gradient + 2 * l2 * w[name] * ("weight" in name) for name, gradient in gradients.items()}
        mean = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, mean, gradients)
        square = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, square, gradients)
        size, unbias = rate / (1 - 0.9**count), 1 - 0.999**count
        w = jax.tree.map(lambda p, m, v: p - size * m / (jnp.sqrt(v / unbias) + 1e-8), w, mean, square)
        return w, mean, square

    return jax.jit(jax.vmap(adam, (0, 0, 0, 0, None, None, None, None))), jax.jit(jax.vmap(loss, (0, None, None)))


_JAX = []


def _make_jax_stack(channels, hidden, l2s, settings):
    if not _JAX:
        _JAX.extend(_make_jax_functions())
    adam, losses = _JAX
    start = _stack_initial_weights(channels, hidden, SEED, len(l2s))
    zeros = {name: np.zeros_like(value) for name, value in start.items()}
    state, counts = [start, zeros, zeros], itertools.count(1.0)

    def step(signals, labels):
        state[:] = adam(*state, np.float32(l2s), signals, labels, next(counts), settings.learning_rate)

    return step, lambda signals, labels: np.asarray(losses(state[0], signals, labels))


def search_torch(*arguments):
    return _search_grid(_make_torch_stack, *arguments)


def search_jax(*arguments):
    return _search_grid(_make_jax_stack, *arguments)
