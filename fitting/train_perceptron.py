"""Training a `Perceptron` by AdamW."""

import numpy as np

STEPS, BATCH, RATE, DECAY = 10_000, 256, 6e-3, 0.12


def train_perceptron(features, verdicts, weights, hidden, seed=0):
    """The two layers, with the standardisation of the (features, n) input folded into the first."""
    random = np.random.default_rng(seed)
    mean, spread = features.mean(axis=1), features.std(axis=1) + 1e-3
    inputs = np.c_[(features.T - mean) / spread, np.ones(len(verdicts))]
    layers = [
        random.normal(size=shape) / np.sqrt(shape[0])
        for shape in ((inputs.shape[1], hidden), (hidden + 1, 3))
    ]
    momenta, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    for step, rows in enumerate(random.choice(len(inputs), (STEPS, BATCH), p=weights / weights.sum())):
        batch = inputs[rows]
        active = np.c_[np.maximum(batch @ layers[0], 0), np.ones(BATCH)]
        logits = active @ layers[1]
        error = np.exp(logits - logits.max(axis=1, keepdims=True))
        error /= error.sum(axis=1, keepdims=True)
        error[np.arange(BATCH), verdicts[rows]] -= 1
        gradients = batch.T @ (error @ layers[1][:-1].T * (active[:, :-1] > 0)), active.T @ error
        rate = RATE * min((step + 1) / 200, 1 - step / STEPS)
        for layer, gradient, momentum, square in zip(layers, gradients, momenta, squares):
            momentum += 0.1 * (gradient - momentum)
            square += 0.01 * (gradient**2 - square)
            layer -= rate * momentum / (np.sqrt(square) + 1e-5)
            layer[:-1] *= 1 - rate * DECAY
    scaled = layers[0][:-1] / spread[:, None]
    first = np.vstack([scaled, layers[0][-1] - mean @ scaled])
    return {"hidden": first.round(4).tolist(), "output": layers[1].round(4).tolist()}
