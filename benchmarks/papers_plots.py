"""The plots in docs/classifiers.md.

python benchmarks/papers_plots.py DATA docs/images alpha-beta|chi2
"""

import argparse
from io import BytesIO
from itertools import product
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

from newsfilterd.config import build_classifier
from newsfilterd.evaluation import batches, evaluate, load_tasks

ALPHAS = 0, 0.07, 0.14, 0.2, 0.3
BETAS = 0.1, 0.15, 0.2, 0.25, 0.35
WINDOWS = 2, 5, 10, 100
COLOURS = {"feedback": "#d55e00", "confident": "#0072b2", "self": "#009e73", "static": "#777777"}


def alpha_beta(streams):
    figure = Figure(figsize=(8, 3.2), layout="constrained")
    by_alpha, by_beta = figure.subplots(1, 2, sharey=True)
    for stream in "reuters", "newsgroups", "arxiv":
        tasks = load_tasks(streams / f"{stream}.adaptive.json")
        steps = list(batches(tasks))
        for axes, option, values in (by_alpha, "alpha", ALPHAS), (by_beta, "beta", BETAS):
            classifiers = (build_classifier("alpha-beta", {option: value}) for value in values)
            utility = [evaluate(tasks, c, steps=steps).mean["t11su"] for c in classifiers]
            print(stream, option, *(f"{u:.3f}" for u in utility), flush=True)
            axes.plot(values, utility, "o-", label=stream)
    for axes, label in (by_alpha, "α, with β = 0.2"), (by_beta, "β, with α = 0.14"):
        axes.axhline(1 / 3, color="grey", linestyle=":", label="deliver nothing")
        axes.set_xlabel(label)
    by_alpha.set_ylabel("mean T11SU")
    figure.legend(*by_alpha.get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure


def chi2(streams):
    figure = Figure(figsize=(11, 6.5), layout="constrained")
    grid = figure.subplots(3, 6, sharex=True, sharey=True)
    columns = list(product(("contingencies", "scores"), (50, 100, 200)))
    cells = list(product(("flat", "linear", "exponential"), columns))
    for seeds in 1, 2:
        tasks = load_tasks(streams / f"reuters12.tracking{seeds}.json")
        steps = list(batches(tasks, 50))
        for axes, (decay, (equation, size)) in zip(grid.flat, cells, strict=True):
            for adapt, colour in COLOURS.items():
                options = {"adapt": adapt, "decay": decay, "chi2": equation, "bucket_size": size}
                runs = (build_classifier("chi2-bayes", options | {"window": w}) for w in WINDOWS)
                accuracy = [evaluate(tasks, c, steps=steps).accuracy for c in runs]
                print(seeds, *options.values(), *(f"{a:.3f}" for a in accuracy), flush=True)
                label = f"{adapt}, {'1 seed' if seeds == 1 else '2 seeds'}"
                style = ".--" if seeds == 1 else ".-"
                axes.plot(list(map(str, WINDOWS)), accuracy, style, color=colour, label=label)
            number = 2 if equation == "contingencies" else 3
            axes.set(xlabel="window", ylabel=f"{decay} decay")
            axes.label_outer()
            if decay == "flat":
                axes.set_title(f"eq. {number}, buckets of {size}", fontsize=10)
    figure.supylabel("accuracy")
    lines = sorted(zip(*grid[0, 0].get_legend_handles_labels(), strict=True), key=lambda p: p[1])
    figure.legend(*zip(*lines, strict=True), loc="outside upper center", ncols=4)
    return figure


def save(figure, path):
    """With a small palette, which takes a third of the space."""
    drawn = BytesIO()
    figure.savefig(drawn, dpi=90)
    Image.open(drawn).convert("RGB").quantize(64, Image.Quantize.FASTOCTREE).save(
        path, optimize=True
    )


PLOTS = {"alpha-beta": alpha_beta, "chi2": chi2}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds streams/")
    parser.add_argument("images", type=Path)
    parser.add_argument("plot", choices=PLOTS)
    arguments = parser.parse_args()
    figure = PLOTS[arguments.plot](arguments.data / "streams")
    save(figure, arguments.images / f"{arguments.plot}.png")
