"""The README's chart: what each tracer adds to the 1,000-add chain."""

from .results import Results

BARS = {
    "etdumpgen": "ETDumpGen",
    "etfast_pal": "etfast, runtime's clock",
    "etfast": "etfast",
    "counter_only": "two counter reads alone",
    "etfast_kernels": "etfast, --detail kernels",
}


def draw(results: Results) -> str:
    medians = {
        row[""]: float(str(row["median"]))
        for row in results.tables["The 1,000-add chain: latency in us"]
    }
    per_span = {name: (medians[name] - medians["none"]) * 1000 / 2001 for name in BARS}
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" width="680" height="188" '
        'font-family="sans-serif" font-size="14" fill="#1b2230">',
        '<rect width="680" height="188" rx="8" fill="#fff"/>',
        '<text x="16" y="26" font-weight="bold">'
        "Latency added a span, on 1,000 tiny operators (median)</text>",
    ]
    for row, (name, title) in enumerate(BARS.items()):
        y, width = 42 + 28 * row, 380 * per_span[name] / max(per_span.values())
        colour = "#2f6fdb" if name.startswith("etfast") else "#9aa5b7"
        parts += [
            f'<text x="218" y="{y + 15}" text-anchor="end">{title}</text>',
            f'<rect x="226" y="{y}" width="{width:.0f}" height="20" rx="2" fill="{colour}"/>',
            f'<text x="{232 + width:.0f}" y="{y + 15}">{per_span[name]:.0f} ns</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
