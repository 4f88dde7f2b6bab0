"""Draw overview.png, the picture in the README, from a simulated network."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

import modmax as mm

rng = np.random.default_rng(3)
planted = np.repeat(np.arange(5), [22, 18, 15, 12, 9])
chance = np.where(planted[:, None] == planted, 0.5, 0.02)
links = np.triu(rng.random(chance.shape) < chance, 1)
test = mm.significance(links | links.T, rng=0)

figure = Figure((12, 3.6), layout="constrained")
left, middle, right = figure.subplots(1, 3)
mm.plot.network(test, left).get_legend().remove()
mm.plot.matrix(test, middle)
mm.plot.null_distribution(test, right)

path = Path(__file__).with_suffix(".png")
figure.savefig(path, dpi=120)
Image.open(path).convert("RGB").quantize(128, Image.Quantize.FASTOCTREE).save(path, optimize=True)
