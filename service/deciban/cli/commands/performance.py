import click

import deciban
from deciban.cli import inputs, options, printing


@click.command("performance")
@click.argument("file", type=options.FILE, default="-")
@options.JSON
def command(file: str, as_json: bool) -> None:
    """Measure how well a system's likelihood ratios perform.

    FILE has the system's ratios for comparisons whose truth is known. It is JSON, or a table with the columns log10_lr
    (or lr) and label. The label is 1 where the proposition (H1) was true, and 0 where the alternative (H2) was.
    With --json you also get the points of the Tippett, PAV and cross-entropy plots.
    """
    with printing.refusals(file, as_json):
        measures = deciban.performance(inputs.read(file))
    if as_json:
        printing.print_json(measures)
        return
    printing.print_diagnostics(file, measures.get("diagnostics", ()))
    lines = {
        "Ratios": f"{measures['n_h1']:,} with H1 true, {measures['n_h2']:,} with H2 true",
        "Cllr": f"{float(measures['cllr']):.4g}",
        "Cllr at best": f"{measures['cllr_min']:.4g}",
        "Equal error rate": f"{measures['eer']:.2%}",
        "Misleading": f"{measures['misleading_rate_h1']:.2%} with H1 true, "
        f"{measures['misleading_rate_h2']:.2%} with H2 true",
        "Supported range": "log10 LR from {:g} to {:g}".format(*measures["elub_log10"]),
    }
    click.echo("\n".join(f"{name:<18}{text}" for name, text in lines.items()))
