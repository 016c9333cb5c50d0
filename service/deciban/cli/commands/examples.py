import click

from deciban.basics.diagnostics import shown, suggestion
from deciban.case import standard
from deciban.case.document import Json
from deciban.cli import options, printing


@click.command("examples")
@click.argument("name", required=False)
@options.JSON
def command(name: str | None, as_json: bool) -> None:
    """List the example cases and the idioms, or describe one.

    An idiom is a ready-made piece of reasoning, such as a witness or an alibi, that needs only your figures.
    """
    library = {folder: standard.documents(folder) for folder in ("examples", "idioms")}
    documents = library["examples"] | library["idioms"]
    if name is not None and name not in documents:
        raise click.UsageError(f"There is no example or idiom {shown(name)}. {suggestion(name, documents)}")
    titles = {folder: [(key, item["title"]) for key, item in items.items()] for folder, items in library.items()}
    if as_json:
        listing = {folder: [{"name": key, "title": title} for key, title in rows] for folder, rows in titles.items()}
        printing.print_json(documents[name] if name else listing)
        return
    page = click.HelpFormatter(width=110)
    if name:
        _describe(documents[name], page)
    else:
        with page.section("Examples (start from one with: deciban new NAME FILE)"):
            page.write_dl(titles["examples"])
        with page.section("Idioms (read about one with: deciban examples NAME)"):
            page.write_dl(titles["idioms"])
    click.echo(page.getvalue(), nl=False)


def _describe(document: Json, page: click.HelpFormatter) -> None:
    page.write_text(document["title"])
    for field in ("description", "background", "assumptions", "source"):
        if prose := document.get(field):
            with page.section(field.capitalize()):
                for paragraph in [prose] if isinstance(prose, str) else prose:
                    page.write_text(paragraph)
    for field in ("inputs", "parameters", "nodes"):
        if items := document.get(field):
            with page.section(field.capitalize()):
                page.write_dl([(item["id"], _meaning(item)) for item in items])


def _meaning(item: Json) -> str:
    return str(item.get("label", "")) + (f" ({', '.join(item['states'])})" if "states" in item else "")
