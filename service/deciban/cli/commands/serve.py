import importlib.util
import ipaddress
import os
import sys

import click

from deciban.server.container import Container, this_container

# Each runner has one core's worth of work. More threads would only contend, and reserve memory.
_ONE_THREAD = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS")


@click.command("serve", context_settings={"auto_envvar_prefix": "DECIBAN", "show_default": True})
@click.option("--host", default="127.0.0.1", show_envvar=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_envvar=True, help="The port to listen on.")
@click.option(
    "--workers",
    type=click.IntRange(1),
    show_envvar=True,
    help="The number of worker processes. The default is one per core.",
)
@click.option(
    "--total-memory",
    type=click.IntRange(100_000_000),
    metavar="BYTES",
    show_envvar=True,
    help="Memory for the whole service, on Linux. The default is all of the container's or the machine's.",
)
@click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, resolve_path=True),
    show_envvar=True,
    help="A folder of the laboratory's data sets, which cases may name. It is only read.",
)
@click.option(
    "--proxy-authenticates",
    is_flag=True,
    show_envvar=True,
    help="Serve other machines without API keys, because something in front checks every caller.",
)
@click.option("--waitress", is_flag=True, help="Use waitress, as on Windows, in place of gunicorn.")
def command(
    host: str,
    port: int,
    workers: int | None,
    total_memory: int | None,
    data: str | None,
    proxy_authenticates: bool,
    waitress: bool,
) -> None:
    """Run the HTTP service, with the workbench for a browser.

    API keys come from DECIBAN_API_KEYS, separated by commas, or from the file that DECIBAN_API_KEYS_FILE
    names, one to a line. If other machines can reach its address, the service does not start without a key.
    """
    for name in _ONE_THREAD:
        os.environ.setdefault(name, "1")
    if data:
        os.environ["DECIBAN_DATA"] = data
    from deciban.api.keys import Keys

    try:
        keys = Keys()
    except (OSError, ValueError) as error:
        raise click.UsageError(f"The API keys cannot be read: {error}.") from None
    if not (keys or proxy_authenticates or _is_loopback(host)):
        raise click.UsageError(
            f"Other machines can reach {host}, and there are no API keys. Set DECIBAN_API_KEYS or "
            "DECIBAN_API_KEYS_FILE, or give --proxy-authenticates if something in front checks every caller."
        )
    if waitress or sys.platform == "win32" or not importlib.util.find_spec("gunicorn"):
        if not importlib.util.find_spec("waitress"):
            raise click.UsageError("waitress is not installed. Run: pip install waitress")
        from deciban.server.waitress_server import serve
    else:
        from deciban.server.gunicorn_server import serve
    container = this_container()
    if total_memory and container.memory:
        container = Container(min(total_memory, container.memory), container.cores)
    serve(host.strip("[]"), port, container, workers)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"
