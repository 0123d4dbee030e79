"""Writing a self-contained page from a template, in which users' text stays text."""

from importlib import resources

from centroidal._common.extras import require

require("cli", "The report", "jinja2", "matplotlib")

import jinja2

from centroidal._common.atomic import Target, writing
from centroidal.plot._style import COLOURS


def write(target: Target, template: str, **values: object) -> None:
    folder = resources.files(__package__)
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: folder.joinpath(name).read_text("utf-8")),
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    page = environment.get_template(template).render(colours=COLOURS, **values)
    with writing(target) as stream:
        stream.write(page.encode(errors="replace"))
