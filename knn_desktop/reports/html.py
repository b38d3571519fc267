"""A report as one HTML file that loads nothing and runs nothing."""

from base64 import b64encode

from jinja2 import Environment, StrictUndefined

from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.figures.export import Rendered, render_figure
from knn_desktop.figures.export.fonts import left_to_right
from knn_desktop.reports.parts import TEXT_WIDTH, Report, ReportCommand, ReportFigure, ReportLead, ReportTable

TEMPLATE = """\
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{ report.title }}</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; background: #fff; max-width: 46rem;
       margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word; }
h1 { font-size: 1.7rem; line-height: 1.25; }
h2 { font-size: 1.2rem; margin: 2rem 0 .5rem; break-after: avoid; }
table { border-collapse: collapse; margin: 1rem 0; font-size: .92rem; font-variant-numeric: tabular-nums; }
th, td { padding: .2rem .7rem; text-align: left; border-bottom: 1px solid #ddd; }
th { border-bottom-color: #1a1a1a; }
.ruled td { border-bottom: 3px solid #1a1a1a; }
.blank { min-width: 5rem; border-left: 1px solid #ddd; }
.number { text-align: right; }
.lead { font-size: 1.1rem; font-weight: 600; border-left: 4px solid #0072b2; padding-left: .8rem; }
img { margin: .5rem 0; vertical-align: top; }
pre { background: #f3f3f3; padding: .8rem; white-space: pre-wrap; font-size: .85rem; }
</style>
</head>
<body>
<h1 dir="auto">{{ report.title }}</h1>
{% for heading, parts in report.sections.items() %}
<h2>{{ heading }}</h2>
{% for part in parts %}
{% if part is kind(ReportTable) %}
{% set numeric, blank = part.numeric, part.blank %}
<table>
{% for row in part.rows %}
{% set tag = "th" if loop.first else "td" %}
<tr{% if loop.index0 == part.rule_after %} class="ruled"{% endif %}>
{%- for cell in row %}
<{{ tag }}{% if blank[loop.index0] %} class="blank"{% elif numeric[loop.index0] %} class="number"
{%- else %} dir="auto"{% endif %}>{{ cell }}</{{ tag }}>
{%- endfor %}
</tr>
{% endfor %}
</table>
{% elif part is kind(ReportFigure) %}
<img alt="{{ part.description }}" style="width: {{ percent(part) }}%"
     src="data:image/svg+xml;base64,{{ svg(part) }}">
{%- elif part is kind(ReportLead) %}
<p class="lead">{{ part.text | left_to_right }}</p>
{% elif part is kind(ReportCommand) %}
<pre>{{ part.line }}</pre>
{% else %}
<p>{{ part | left_to_right }}</p>
{% endif %}
{% endfor %}
{% endfor %}
</body>
</html>
"""


def render(report: Report, progress: Progress) -> Rendered:
    def svg(figure: ReportFigure) -> str:
        return b64encode(
            render_figure(figure.picture, "svg", figure.options, progress, report.source).content
        ).decode()

    environment = Environment(autoescape=True, trim_blocks=True, undefined=StrictUndefined)
    environment.tests["kind"] = isinstance
    environment.globals |= {
        kind.__name__: kind for kind in (ReportLead, ReportTable, ReportFigure, ReportCommand)
    }
    environment.filters["left_to_right"] = left_to_right
    template = environment.from_string(TEMPLATE)
    page = template.render(
        report=report, svg=svg, percent=lambda figure: 100 * figure.options.width // TEXT_WIDTH
    )
    return Rendered(page.encode("utf-8", "replace"))
