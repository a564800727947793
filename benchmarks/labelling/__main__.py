"""python -m benchmarks.labelling [--full] [--min-confidence X]"""

import click

from benchmarks.labelling import scores, sets


def show(title, figures):
    print(title)
    for name, value in figures.items():
        print(f"  {name:<24}{value:.3f}" if isinstance(value, float) else f"  {name:<24}{value}")


@click.command()
@click.option(
    "--full", is_flag=True, help="Read all of FNC-1, not 500 pairs, and compare searches."
)
@click.option("--min-confidence", "least", default=scores.DEFAULTS.min_confidence)
def main(full, least):
    """Print the quality of labelling. The first run takes some minutes, and later ones seconds."""
    for name, read in scores.verdicts().items():
        show(f"MuMiN, {read.total()} rows of {name}", dict(read.most_common()))
    show("CheckThat! 2020, test", scores.claim_matching())
    for exact, how in ((True, "all claims"), (False, "the search for many claims")) * full:
        show(f"CheckThat! 2020, development, {how}", scores.claim_matching("dev", exact=exact))
    show("Emergent, test", scores.support(sets.emergent("test"), least))
    show(
        "FNC-1, related test pairs",
        scores.support(scores.fnc_related(None if full else 500), least),
    )
    show("MisInfoText, both steps", scores.snopes_links(least))
    show("AVeriTeC, evidence against refuted claims", scores.evidence(least))


main()
